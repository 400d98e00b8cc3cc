"""How a text will be read, before there is any audio."""

from pydantic import Field

from wellheard.report import Accent, FrozenModel, SyllableStress
from wellheard.text.ipa import aiming_at, word_ipa
from wellheard.text.lexicon import is_listed
from wellheard.text.phones import without_stress
from wellheard.text.word_parts.letters import letter_spans
from wellheard.text.word_parts.syllables import stress_of, syllabify, syllable_letters
from wellheard.text.words import TextWord, read_text

STRESS_MARKS: dict[SyllableStress | None, str] = {"primary": "ˈ", "secondary": "ˌ"}


class ExpectedPhone(FrozenModel):
    phone: str = Field(description="ARPAbet, without stress")
    ipa: str
    letters: str | None
    letter_span: tuple[int, int] | None


class ExpectedSyllable(FrozenModel):
    ipa: str
    letters: str | None
    stress: SyllableStress | None
    phones: list[int] = Field(description="As positions in the word's `phones`")


class ExpectedWord(FrozenModel):
    """One word, in its most usual pronunciation."""

    text: str
    ipa: str = Field(description="With stress marks, if it has several syllables")
    guessed: bool = Field(description="No dictionary lists it, so its phones may be wrong")
    ends_sentence: bool
    readings: list[str] = Field(description="Each accepted way to read it, spelt out")
    pronunciations: list[str] = Field(description="Each accepted one, in ARPAbet with stress")
    phones: list[ExpectedPhone]
    syllables: list[ExpectedSyllable]


class TextPreview(FrozenModel):
    words: list[ExpectedWord]


def preview_text(text: str, accent: Accent = "american") -> TextPreview:
    """Raises TextError for a text that an assessment would refuse."""
    words = read_text(text)
    described = {word: _describe(aiming_at(accent, word), accent) for word in set(words)}
    return TextPreview(words=[described[word] for word in words])


def _describe(word: TextWord, accent: Accent) -> ExpectedWord:
    usual = word.pronunciations[0]
    spans = letter_spans(word.text, tuple(map(without_stress, usual)))
    ipa = word_ipa(word.text, usual, accent)
    parts = syllabify(usual)
    syllables = [
        ExpectedSyllable(
            ipa="".join(ipa[part.start : part.stop]),
            letters=letters,
            stress=stress_of(usual[part.start : part.stop]),
            phones=list(part),
        )
        for part, letters in zip(parts, syllable_letters(word.text, parts, spans), strict=True)
    ]
    marked = (STRESS_MARKS.get(syllable.stress, "") + syllable.ipa for syllable in syllables)
    return ExpectedWord(
        text=word.text,
        ipa="".join(marked if len(syllables) > 1 else ipa),
        guessed=not (word.overridden or all(map(is_listed, word.readings[0].split()))),
        ends_sentence=word.ends_sentence,
        readings=list(word.readings),
        pronunciations=[" ".join(phones) for phones in word.pronunciations],
        phones=[
            ExpectedPhone(
                phone=without_stress(phone),
                ipa=symbol,
                letters=word.text[slice(*span)] if span else None,
                letter_span=span,
            )
            for phone, symbol, span in zip(usual, ipa, spans, strict=True)
        ],
        syllables=syllables,
    )
