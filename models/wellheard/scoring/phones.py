"""The report's phones: whether each was wrong and, if so, what was heard instead."""

import numpy as np
from numpy.typing import NDArray

from wellheard.alignment.utterance import AlignedUtterance
from wellheard.report import Phone
from wellheard.scoring.scorer import ASPECTS, Predictions, percent
from wellheard.text.phones import (
    PHONES,
    SILENCE,
    UNVOICED,
    VOWELS,
    phone_index,
    to_ipa,
    without_stress,
)

FLAGGED_PHONE_AT_MOST = 85
LONGEST_DELETION_FRAMES = 2
# Another phone held this long and this clearly is an error, however good the speaker.
PLAIN_ERROR_FRAMES = 4
PLAIN_ERROR_POSTERIOR = 0.75
NATIVE_LIKE_ACCURACY = 90

REDUCED_VOWELS = frozenset({"AH", "IH"})
COLUMNS = (*PHONES, None)


def describe_phone(
    utterance: AlignedUtterance,
    word: int,
    place: int,
    predicted: Predictions,
    error_threshold: float,
) -> Phone:
    """The phone at a place in a word of the text, given the scorer's opinion of that word."""
    aligned = utterance.alignment.words[word]
    start, end = aligned.edges[place : place + 2]
    expected = without_stress(aligned.phones[place])
    heard: str | None = expected
    points = percent(predicted.phone[place])

    plain = _confident_substitution(utterance, expected, start, end)
    if plain or predicted.error_odds[place] > error_threshold:
        instead = plain or _heard_instead(utterance, expected, start, end)
        readings = {instead, None} if end - start <= LONGEST_DELETION_FRAMES else {instead}
        accuracy = percent(predicted.aspects[place, ASPECTS.index("accuracy")])
        native_like = accuracy >= NATIVE_LIKE_ACCURACY
        if any(_is_accepted(utterance, word, place, each, native_like) for each in readings):
            points = max(points, percent(predicted.word.mean()))
        else:
            heard = instead
            points = min(points, FLAGGED_PHONE_AT_MOST)

    substitute = None if heard == expected else heard
    return Phone(
        phone=expected,
        ipa=to_ipa(aligned.phones[place]),
        start_s=utterance.features.start_s(start),
        end_s=utterance.features.end_s(end),
        score=points,
        error="deleted" if heard is None else "substituted" if substitute else None,
        heard=substitute,
        heard_ipa=substitute and to_ipa(substitute),
    )


def phones_around(utterance: AlignedUtterance, start: int, end: int) -> set[str | None]:
    """What the text expects in a span of frames and on either side of it. None is silence."""
    return {COLUMNS[column] for column in utterance.expected[max(start - 1, 0) : end + 1]}


def _confident_substitution(
    utterance: AlignedUtterance, expected: str, start: int, end: int
) -> str | None:
    # Vowels and voicing vary too much among natives for any difference in them to be plain.
    if end - start < PLAIN_ERROR_FRAMES or expected in VOWELS:
        return None
    shares = _shares(utterance, start, end)
    heard = COLUMNS[shares.argmax()]
    if (
        heard is None
        or shares.max() < PLAIN_ERROR_POSTERIOR
        or _same_but_for_voice(heard, expected)
    ):
        return None
    return None if heard in phones_around(utterance, start, end) else heard


def _heard_instead(utterance: AlignedUtterance, expected: str, start: int, end: int) -> str | None:
    """The likeliest other phone, or None if there was only silence or a neighbour's edge."""
    shares = _shares(utterance, start, end)
    shares[phone_index(expected)] = 0
    likeliest = COLUMNS[shares.argmax()]
    same_class = [(phone in VOWELS) == (expected in VOWELS) for phone in PHONES]
    if end - start > LONGEST_DELETION_FRAMES and utterance.posteriorgram.is_speech[start:end].any():
        return PHONES[np.argmax(shares[:SILENCE] * same_class)]
    if likeliest is None or likeliest in phones_around(utterance, start, end):
        return None
    return likeliest if same_class[phone_index(likeliest)] else None


def _is_accepted(
    utterance: AlignedUtterance, word: int, place: int, heard: str | None, native_like: bool
) -> bool:
    """Whether what was heard is how a native might say the word here."""
    aligned = utterance.alignment.words[word]
    said = [without_stress(phone) for phone in aligned.phones]
    expected = said[place]
    if aligned.phones[place].endswith("0") and {expected, heard} <= REDUCED_VOWELS:
        return True
    if place == len(said) - 1:
        end = aligned.edges[-1]
        following = COLUMNS[utterance.expected[end]] if end < len(utterance.expected) else None
        # "These spoons" has one long S.
        if following and heard in (None, following) and _same_but_for_voice(following, expected):
            return True
        # In a learner, experts hear this as an error all the same.
        if native_like and is_native_final_devoicing(said, heard, following):
            return True
    said[place : place + 1] = [heard] if heard else []
    accepted = utterance.text[word].pronunciations
    return any(said == [without_stress(phone) for phone in phones] for phones in accepted)


def is_native_final_devoicing(word: list[str], heard: str | None, following: str | None) -> bool:
    """The Z of "bugs" has no voice, and nor has the one in "these things"."""
    *_, before, last = None, *word
    is_devoiced = (last, heard) in UNVOICED.items()
    return is_devoiced and (before in UNVOICED or following in UNVOICED.values())


def _shares(utterance: AlignedUtterance, start: int, end: int) -> NDArray[np.float32]:
    heads = utterance.posteriorgram.posteriors, utterance.posteriorgram.native_posteriors
    return np.asarray((heads[0][start:end] + heads[1][start:end]).mean(axis=0) / 2, np.float32)


def _same_but_for_voice(one: str, other: str) -> bool:
    return UNVOICED.get(one, one) == UNVOICED.get(other, other)
