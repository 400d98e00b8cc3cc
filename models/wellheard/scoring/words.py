"""The report's words: when each was said, how well, and whether it would be understood."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from wellheard.alignment.added_sounds import Sound, added_sounds
from wellheard.alignment.forced import AlignedWord
from wellheard.alignment.insertions import Insertion, sounds_of
from wellheard.alignment.utterance import AlignedUtterance
from wellheard.networks.listener import HeardWord
from wellheard.report import Accent, Phone, Stress, Word
from wellheard.scoring.analysis import Analysis
from wellheard.scoring.intelligibility import MISHEARD_BELOW, MISSED_BELOW
from wellheard.scoring.phones import PhoneWriter, ScoredWord
from wellheard.scoring.scorer import percent
from wellheard.text.functional_load import FunctionalLoad
from wellheard.text.ipa import phone_ipa, word_ipa
from wellheard.text.lexicon import is_listed
from wellheard.text.phones import main_stress, vowel_places, without_stress
from wellheard.text.readings import plain
from wellheard.text.words import TextWord

# Scores agree with the verdict: a mispronounced word gets at most this, and any other at least.
MISPRONOUNCED_AT_MOST = 84
PASSING_AT_LEAST = 50
UNSAID_WORD_BELOW = 70
UNSAID_WORD_POSTERIOR = 0.05
CLEAR_TEXT_MATCH = 0.7
# In log odds: how much more stressed another syllable must sound before it is reported.
STRESS_MARGIN = 3.0


def describe_words(
    analysis: Analysis, functional_load: FunctionalLoad, accent: Accent
) -> list[Word]:
    """The text's words, with any other speech straight after the spoken word that it follows."""
    utterance = analysis.utterance
    writer = PhoneWriter(utterance.features, functional_load, accent)
    spoken = zip(_scored_words(analysis), analysis.heard, strict=True)
    words = [
        _describe_word(utterance, written, *next(spoken), writer)
        if aligned.edges
        else _omitted(written.text, aligned, accent)
        for written, aligned in zip(utterance.text, utterance.alignment.words, strict=True)
    ]
    for place, insertions in sorted(analysis.insertions.items(), reverse=True):
        words[place:place] = [_inserted_word(utterance, each, accent) for each in insertions]
    return words


def _scored_words(analysis: Analysis) -> Iterator[ScoredWord]:
    utterance = analysis.utterance
    spoken = utterance.alignment.spoken
    rows = pairwise([0, *np.cumsum([len(word.phones) for word in spoken])])
    for number, (start, end) in enumerate(rows):
        yield ScoredWord(
            utterance.spoken_text[number].text,
            spoken[number],
            analysis.predictions.of_rows(start, end),
            analysis.detection.of_rows(start, end),
            float(analysis.understood[number]),
        )


def _describe_word(
    utterance: AlignedUtterance,
    written: TextWord,
    word: ScoredWord,
    heard: HeardWord,
    writer: PhoneWriter,
) -> Word:
    if utterance.is_filler(written):
        return _inserted_word(utterance, (word.text, sounds_of(word.aligned), False), writer.accent)
    score = percent(word.predictions.word.mean())
    if heard.is_doubted and _was_squeezed_in(utterance, word.aligned, score):
        return _omitted(word.text, word.aligned, writer.accent)

    phones = _with_added_sounds(utterance, word, heard, writer)
    is_misheard = heard.rival and word.understood < MISHEARD_BELOW and is_listed(plain(heard.rival))
    is_serious = any(phone.severity == "serious" for phone in phones)
    is_wrong = is_misheard or is_serious or word.understood < MISSED_BELOW
    return Word(
        text=word.text,
        start_s=phones[0].start_s,
        end_s=phones[-1].end_s,
        score=min(score, MISPRONOUNCED_AT_MOST) if is_wrong else max(score, PASSING_AT_LEAST),
        error="mispronounced" if is_wrong else None,
        understood=round(word.understood),
        heard_as=_as_written(heard.rival) if heard.rival and is_misheard else None,
        stress=_stress(utterance, word.aligned),
        phones=phones,
    )


def _as_written(rival: str) -> str:
    """Whisper gives the first word of a recording a capital, whatever it is."""
    return rival if rival.partition("'")[0] == "I" else rival.lower()


def _with_added_sounds(
    utterance: AlignedUtterance, word: ScoredWord, heard: HeardWord, writer: PhoneWriter
) -> list[Phone]:
    phones = writer.phones(word)
    allowance = float(word.detection.allowance[0])
    added = (
        added_sounds(utterance, word.aligned, heard, allowance) if word.aligned.recognised else {}
    )
    for place, sound in sorted(added.items(), reverse=True):
        new = _inserted_phone(utterance, sound, writer.accent)
        new = new.model_copy(update={"severity": writer.severity(word, place, place, sound.phone)})
        # The neighbours give up the time that it took.
        if place < len(phones):
            phones[place] = phones[place].model_copy(update={"start_s": new.end_s})
        if place:
            phones[place - 1] = phones[place - 1].model_copy(update={"end_s": new.start_s})
        phones.insert(place, new)
    return phones


def _was_squeezed_in(utterance: AlignedUtterance, word: AlignedWord, score: int) -> bool:
    """The aligner can fit a short word that was never said between its neighbours."""
    # In unclear speech, a word that cannot be found may still have been said.
    in_doubt = utterance.text_match < CLEAR_TEXT_MATCH and score >= UNSAID_WORD_BELOW
    if in_doubt or not utterance.scripted:
        return False
    start, end = word.edges[0], word.edges[-1]
    frames = np.arange(start, end)
    # A sound that it shares with a neighbour is no sign of the word.
    beside = utterance.expected[
        [at for at in (start - 1, end) if 0 <= at < len(utterance.expected)]
    ]
    own = frames[~np.isin(utterance.expected[frames], beside)]
    fits = utterance.posteriorgram.posteriors[own, utterance.expected[own]]
    return 0 < len(own) <= len(word.phones) + 1 and bool(fits.mean() < UNSAID_WORD_POSTERIOR)


def _omitted(text: str, aligned: AlignedWord, accent: Accent) -> Word:
    phones = [
        Phone(
            phone=without_stress(phone),
            ipa=ipa,
            start_s=None,
            end_s=None,
            score=0,
            error="deleted",
            severity="serious",
        )
        for phone, ipa in zip(aligned.phones, word_ipa(text, aligned.phones, accent), strict=True)
    ]
    return Word(text=text, start_s=None, end_s=None, score=0, error="omitted", phones=phones)


def _stress(utterance: AlignedUtterance, word: AlignedWord) -> Stress | None:
    expected = main_stress(word.phones)
    if expected is None:
        return None
    odds = np.array(
        [
            utterance.posteriorgram.stress[word.edges[place] : word.edges[place + 1]].mean()
            for place in vowel_places(word.phones)
        ]
    )
    odds[expected] += STRESS_MARGIN
    return Stress(expected=expected + 1, heard=int(odds.argmax()) + 1)


def _inserted_word(utterance: AlignedUtterance, insertion: Insertion, accent: Accent) -> Word:
    text, sounds, repeated = insertion
    phones = [_inserted_phone(utterance, sound, accent) for sound in sounds]
    return Word(
        text=text or f"/{''.join(phone.ipa for phone in phones)}/",
        start_s=phones[0].start_s,
        end_s=phones[-1].end_s,
        score=0,
        error="inserted",
        repeated=repeated,
        phones=phones,
    )


def _inserted_phone(utterance: AlignedUtterance, sound: Sound, accent: Accent) -> Phone:
    return Phone(
        phone=sound.phone,
        ipa=phone_ipa(sound.phone, accent),
        start_s=utterance.features.start_s(sound.start),
        end_s=utterance.features.end_s(sound.end),
        score=0,
        error="inserted",
        heard=sound.phone,
        heard_ipa=phone_ipa(sound.phone, accent),
        severity="slight",
    )
