"""The report: one set of types for the library, the CLI, the API and the dashboard.

Times are seconds from the start of the recording.
"""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

Percent = Annotated[int, Field(ge=0, le=100)]
Accent = Literal["american", "british"]
Severity = Literal["slight", "serious"]
MeasureGroup = Literal["temporal", "phonological", "melodic"]
SyllableStress = Literal["primary", "secondary", "unstressed"]
TopicVerdict = Literal["on_topic", "off_topic", "repeats_prompt", "repeats_itself"]


class FrozenModel(BaseModel):
    model_config = ConfigDict(frozen=True, json_schema_serialization_defaults_required=True)


class Feature(FrozenModel):
    """One measure, and the points that it added to the baseline or took away."""

    name: str
    group: MeasureGroup
    value: float
    unit: str
    native_range: tuple[float, float] = Field(description="Where 80% of native speakers fall")
    contribution: float


class Comprehensibility(FrozenModel):
    """The baseline plus the contributions, limited to 1 (hard to understand) to 9 (easy)."""

    score: float
    interval: tuple[float, float] = Field(description="Holds about 90% of human ratings")
    model: str
    baseline: float
    features: list[Feature]


class Scores(FrozenModel):
    overall: Percent
    accuracy: Percent
    fluency: Percent
    prosody: Percent
    completeness: Percent = Field(description="The share of the text's words that were said")


class Alternative(FrozenModel):
    phone: str = Field(description="ARPAbet, without stress")
    probability: float


class Phone(FrozenModel):
    """An expected phone or, with the error `inserted`, one that the speaker added."""

    phone: str = Field(description="ARPAbet, without stress")
    ipa: str
    start_s: float | None = Field(description="Null in an omitted word")
    end_s: float | None
    score: Percent
    error: Literal["substituted", "deleted", "inserted"] | None = None
    heard: str | None = Field(None, description="What was said instead, in ARPAbet")
    heard_ipa: str | None = None
    severity: Severity | None = Field(
        None, description="How far the error would trouble a listener; null with no error"
    )
    alternatives: list[Alternative] | None = Field(
        None, description="The sounds that it may have been, likeliest first"
    )
    letters: str | None = Field(
        None, description="Those of the word that spell it; null in a number, or if it was added"
    )
    letter_span: tuple[int, int] | None = Field(
        None, description="Where `letters` start and end in the word's `text`, from 0"
    )


class Syllable(FrozenModel):
    ipa: str
    letters: str | None = Field(description="Null in a number or an abbreviation")
    stress: SyllableStress | None = Field(description="As it should be said, if that is known")
    start_s: float | None = Field(description="Null in an omitted word")
    end_s: float | None
    score: Percent
    phones: list[int] = Field(description="As positions in the word's `phones`")


class Stress(FrozenModel):
    """Which syllable of a word carries the main stress, counted from 1."""

    expected: int
    heard: int


class Word(FrozenModel):
    """A word of the text as typed or, with the error `inserted`, speech that is not in it."""

    text: str
    start_s: float | None = Field(description="Null if the word was omitted")
    end_s: float | None
    score: Percent
    error: Literal["mispronounced", "omitted", "inserted"] | None = None
    understood: Percent | None = Field(
        None, description="The chance that a listener would catch it; null if omitted or inserted"
    )
    heard_as: str | None = Field(None, description="Another word that was clearly heard instead")
    repeated: bool = Field(False, description="An inserted word that says a neighbour again")
    stress: Stress | None = Field(None, description="Null for words of one syllable")
    phones: list[Phone]
    syllables: list[Syllable] | None = None


class Pause(FrozenModel):
    start_s: float
    end_s: float


class PitchTrack(FrozenModel):
    step_s: float
    hertz: list[int | None] = Field(description="One value a step; null where there is no voice")


class Advice(FrozenModel):
    """One thing to work on."""

    code: str
    message: str
    phone: str | None = Field(None, description="The sound to practise, in ARPAbet")
    words: list[int] = Field([], description="Examples, as positions in the report's `words`")
    headline: str | None = Field(None, description="What to do, in one sentence of easy English")
    tip: str | None = Field(None, description="How to do it, in easy English")
    heard: str | None = Field(None, description="The sound said in place of `phone`, in ARPAbet")
    heard_as: str | None = Field(None, description="The word heard in place of the first example")
    severity: Severity | None = None
    habit: bool | None = Field(
        None, description="For a sound: whether it went wrong in most of several chances"
    )


class Option(FrozenModel):
    text: str
    probability: float


class Choice(FrozenModel):
    """Which of the request's `choices` was said."""

    heard: str | None = Field(description="The option as typed, or null if it was none of them")
    options: list[Option] = Field(description="In the order given; what is left of 1 is for none")


class Topic(FrozenModel):
    """How free speech answers the request's `prompt`."""

    verdict: TopicVerdict
    relevance: Percent = Field(description="How close it is in meaning; under 18 is off topic")
    from_prompt: Percent = Field(description="The share of its words that copy the prompt")
    repeated: Percent = Field(description="The share that repeat an earlier part of the answer")


class FrequencyBands(FrozenModel):
    """The percentage of the words said that are among the commonest in English."""

    first_1000: float
    second_1000: float
    third_1000: float
    up_to_10000: float
    rarer: float


class Vocabulary(FrozenModel):
    words: int
    different_words: int
    type_token_ratio: float
    mattr: float | None = Field(description="The same in a moving 50 words; null for fewer")
    mtld: float | None = Field(description="Measure of textual lexical diversity; likewise")
    repeated: Percent = Field(description="The share of words that repeat an earlier passage")
    bands: FrequencyBands


class PhonePair(FrozenModel):
    """One step of an alignment. A null stands opposite a dropped or an added phone."""

    expected: str | None
    heard: str | None


class Listener(FrozenModel):
    """What a speech recogniser with no language model made of a reading."""

    model: str
    transcript: str
    word_error_rate: float = Field(description="Percent of the text's words")
    word_count: int = Field(description="The text's words, with numbers spelt out")
    word_errors: int = Field(description="Words substituted, dropped or added")
    alignment: list[PhonePair]


class Report(FrozenModel):
    status: Literal["scored", "unscorable"]
    reason: str | None = Field(
        None,
        description="Why it is unscorable, such as `no_speech`, `too_noisy`, `not_english` "
        "or `off_script`",
    )
    message: str | None = Field(None, description="The reason, in a sentence for the learner")
    duration_s: float
    transcript: str | None = Field(None, description="The text given, or else what was heard")
    words_guessed: bool = Field(
        False,
        description="There was no text, and the speech was too unclear to transcribe reliably. "
        "The overall scores hold, but a flagged word may not be the one that was meant",
    )
    comprehensibility: Comprehensibility | None = Field(
        None, description="Null for one or two words"
    )
    scores: Scores | None = None
    words: list[Word] = []
    pauses: list[Pause] = []
    pitch: PitchTrack | None = None
    advice: list[Advice] = []
    choice: Choice | None = None
    topic: Topic | None = Field(None, description="With a `prompt`. No part of the score")
    vocabulary: Vocabulary | None = Field(None, description="Of free speech. No part of the score")
    listener: Listener | None = None
    measures: dict[str, float] = Field({}, description="Every raw measure, by name")
    extractor: str | None = Field(None, description="The version of what made the measures")

    @classmethod
    def unscorable(cls, reason: str, message: str, duration_s: float = 0.0) -> Report:
        return cls(status="unscorable", reason=reason, message=message, duration_s=duration_s)
