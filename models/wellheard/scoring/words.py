"""The report's words and phones: when each was said, how well, and what was heard instead."""

from bisect import bisect
from collections.abc import Iterator

import numpy as np

from wellheard.phones.alignment import AlignedWord
from wellheard.phones.inventory import (
    PHONES,
    SILENCE,
    main_stress,
    phone_index,
    to_ipa,
    vowel_places,
    without_stress,
)
from wellheard.reading import Reading
from wellheard.report import Phone, Stress, Word
from wellheard.scoring.insertions import added_phones, added_words
from wellheard.scoring.scorer import Judgement, percent

FLAGGED_PHONE_AT_MOST = 60
MISPRONOUNCED_WORD_AT_MOST = 75
LONGEST_DELETION_FRAMES = 2
# In log odds: how much more stressed another syllable must sound before it is reported.
STRESS_MARGIN = 4.0
REDUCED_VOWELS = frozenset({"AH", "IH"})


def describe_words(reading: Reading, judgement: Judgement, error_threshold: float) -> list[Word]:
    words = []
    row = 0
    for written, aligned in zip(reading.text, reading.alignment.words, strict=True):
        if not aligned.edges:
            words.append(_omitted(written.text, aligned))
            continue
        rows = slice(row, row + len(aligned.phones))
        row = rows.stop
        flags = judgement.error_odds[rows] > error_threshold
        phones = list(_phones(reading, aligned, judgement.phone[rows].tolist(), flags.tolist()))
        if aligned.recognised:
            phones = added_phones(reading, aligned, phones)
        wrong = any(phone.error for phone in phones)
        score = percent(judgement.word[rows].mean())
        words.append(
            Word(
                text=written.text,
                start_s=phones[0].start_s,
                end_s=phones[-1].end_s,
                score=min(score, MISPRONOUNCED_WORD_AT_MOST) if wrong else score,
                error="mispronounced" if wrong else None,
                stress=_stress(reading, aligned),
                phones=phones,
            )
        )

    places = [place for place, word in enumerate(reading.alignment.words) if word.edges]
    starts = [reading.alignment.words[place].edges[0] for place in places]
    for span in reversed(reading.alignment.insertions):
        before = bisect(starts, span[0])
        place = places[before - 1] + 1 if before else 0
        words[place:place] = added_words(reading, span, place)
    return words


def _omitted(text: str, aligned: AlignedWord) -> Word:
    phones = [
        Phone(
            phone=without_stress(phone),
            ipa=to_ipa(phone),
            start_s=None,
            end_s=None,
            score=0,
            error="deleted",
        )
        for phone in aligned.phones
    ]
    return Word(text=text, start_s=None, end_s=None, score=0, error="omitted", phones=phones)


def _phones(
    reading: Reading, word: AlignedWord, scores: list[float], flags: list[bool]
) -> Iterator[Phone]:
    for place, phone in enumerate(word.phones):
        expected = without_stress(phone)
        heard = _heard_instead(reading, word, place) if flags[place] else expected
        if phone.endswith("0") and {expected, heard} <= REDUCED_VOWELS:
            heard = expected
        substitute = None if heard == expected else heard
        score = percent(scores[place])
        yield Phone(
            phone=expected,
            ipa=to_ipa(phone),
            start_s=reading.hearing.start_s(word.edges[place]),
            end_s=reading.hearing.end_s(word.edges[place + 1]),
            score=score if heard == expected else min(score, FLAGGED_PHONE_AT_MOST),
            error="deleted" if heard is None else "substituted" if substitute else None,
            heard=substitute,
            heard_ipa=substitute and to_ipa(substitute),
        )


def _heard_instead(reading: Reading, word: AlignedWord, place: int) -> str | None:
    """The likeliest other phone, or None if there was only silence or a neighbour's edge."""
    start, end = word.edges[place : place + 2]
    posteriors = reading.posteriorgram.posteriors
    shares = posteriors[start:end].sum(axis=0)
    shares[phone_index(word.phones[place])] = 0
    if end - start > LONGEST_DELETION_FRAMES:
        sounding = reading.posteriorgram.is_speech[start:end].any()
        return PHONES[shares[:SILENCE].argmax()] if sounding else None
    beside = posteriors[[max(start - 1, 0), min(end, len(posteriors) - 1)]].argmax(axis=1)
    likeliest = shares.argmax()
    return None if likeliest in (SILENCE, *beside) else PHONES[likeliest]


def _stress(reading: Reading, word: AlignedWord) -> Stress | None:
    expected = main_stress(word.phones)
    if expected is None:
        return None
    odds = np.array(
        [
            reading.posteriorgram.stress[word.edges[place] : word.edges[place + 1]].mean()
            for place in vowel_places(word.phones)
        ]
    )
    odds[expected] += STRESS_MARGIN
    return Stress(expected=expected + 1, heard=int(odds.argmax()) + 1)
