"""Aligns what a recogniser wrote with the text that was read, phone by phone."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain, product
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein, MatchingBlock

from wellheard.confusions.costs import Costs, default_costs
from wellheard.confusions.counts import EMPTY, LABELS, percent
from wellheard.report import Listener, PhonePair
from wellheard.text.lexicon import pronounce
from wellheard.text.phones import PHONE_INDEX, Pronunciation, without_stress
from wellheard.text.words import TextWord, read_transcript

type Phones = tuple[int, ...]

# A run of this many matching words is no coincidence, so the phones can be aligned in pieces.
ANCHOR_WORDS = 3
SUBSTITUTE, DELETE, INSERT = range(3)
PAIRS = [[PhonePair(expected=expected, heard=heard) for heard in LABELS] for expected in LABELS]


class SpokenWord(NamedTuple):
    spelling: str
    pronunciations: tuple[Phones, ...]


def compare_transcript(
    words: Sequence[TextWord], transcript: str, model: str, costs: Costs | None = None
) -> Listener:
    costs = default_costs() if costs is None else costs
    heard = _spell_out(read_transcript(transcript.lower()), _spellings(words))
    expected = _spell_out(words, " ".join(word.spelling for word in heard))
    edits = Levenshtein.editops(
        [word.spelling for word in expected], [word.spelling for word in heard]
    )
    alignment = [
        PAIRS[row][column]
        for piece in _pieces(expected, heard, edits.as_matching_blocks())
        for row, column in align_phones(*piece, costs).tolist()
    ]
    return Listener(
        model=model,
        transcript=transcript,
        word_error_rate=percent(len(edits), len(expected)),
        word_count=len(expected),
        word_errors=len(edits),
        alignment=alignment,
    )


def align_phones(expected: Sequence[int], heard: Sequence[int], costs: Costs) -> NDArray[np.int8]:
    """The cheapest alignment, as rows of an expected and a heard phone, either perhaps EMPTY."""
    steps: NDArray[np.int8] = _wagner_fischer(
        np.array(expected, np.int8), np.array(heard, np.int8), costs
    )
    return steps


def _spellings(words: Sequence[TextWord]) -> str:
    return " ".join(word.readings[0].replace(".", "") for word in words)


def _spell_out(words: Sequence[TextWord], other_side: str) -> list[SpokenWord]:
    """Words as spoken. "1990" has several readings, and takes one that the other side has."""
    other_side = f" {other_side} "
    spoken = []
    for word in words:
        reading = word.readings[0]
        if len(word.readings) > 1 or "-" in reading:
            ways = (way.replace("-", joint) for way in word.readings for joint in ("-", " ", ""))
            shared = [way for way in ways if f" {way.replace('.', '')} " in other_side]
            reading = max(shared, key=len, default=reading)
        if reading == word.readings[0] and " " not in reading:
            parts = [(reading, word.pronunciations)]
        else:
            parts = [(part, pronounce([part])) for part in reading.split()]
        spoken += [SpokenWord(part.rstrip("."), _indices(options)) for part, options in parts]
    return spoken


@lru_cache(maxsize=20_000)
def _indices(pronunciations: tuple[Pronunciation, ...]) -> tuple[Phones, ...]:
    return tuple(
        tuple(PHONE_INDEX[without_stress(phone)] for phone in phones) for phones in pronunciations
    )


def _pieces(
    expected: list[SpokenWord], heard: list[SpokenWord], matches: list[MatchingBlock]
) -> Iterator[tuple[Phones, Phones]]:
    """Both sides' phones, cut inside each run of matching words."""
    expected_phones: Phones = ()
    heard_phones: Phones = ()
    here = there = 0
    for match in matches:
        missed, written = _mismatch(expected[here : match.a], heard[there : match.b])
        expected_phones, heard_phones = expected_phones + missed, heard_phones + written
        here, there = match.a + match.size, match.b + match.size
        for place, word in enumerate(expected[match.a : here], start=1):
            if place % ANCHOR_WORDS == 0:
                yield expected_phones, heard_phones
                expected_phones = heard_phones = ()
            expected_phones, heard_phones = (
                expected_phones + word.pronunciations[0],
                heard_phones + word.pronunciations[0],
            )
    yield expected_phones, heard_phones


def _mismatch(expected: list[SpokenWord], heard: list[SpokenWord]) -> tuple[Phones, Phones]:
    """Both sides' phones, for the words between two matches."""
    expected_phones = [word.pronunciations[0] for word in expected]
    heard_phones = [word.pronunciations[0] for word in heard]
    if "".join(word.spelling for word in expected) == "".join(word.spelling for word in heard):
        heard_phones = expected_phones  # Such as TO DAY for "today".
    else:
        for place, pair in enumerate(zip(expected, heard, strict=False)):
            expected_phones[place], heard_phones[place] = _closest(*pair)
    return tuple(chain(*expected_phones)), tuple(chain(*heard_phones))


def _closest(expected: SpokenWord, heard: SpokenWord) -> tuple[Phones, Phones]:
    """The closest pronunciations of two words, so that "an" for "and" is not a wrong vowel too."""
    pairs = product(_full_forms(expected), _full_forms(heard))
    return min(pairs, key=lambda pair: Levenshtein.distance(*pair))


def _full_forms(word: SpokenWord) -> list[Phones]:
    """No weak form that drops a sound, since "is" for "his" has lost one."""
    return [phones for phones in word.pronunciations if len(phones) == len(word.pronunciations[0])]


@njit(cache=True)
def _wagner_fischer(
    expected: NDArray[np.int8], heard: NDArray[np.int8], costs: Costs
) -> NDArray[np.int8]:
    moves = np.full((len(expected) + 1, len(heard) + 1), INSERT, np.uint8)
    moves[1:, 0] = DELETE
    insertions = costs[EMPTY][heard]
    totals = np.concatenate((np.zeros(1), np.cumsum(insertions)))
    for row, phone in enumerate(expected):
        diagonal = totals[0]
        totals[0] += costs[phone, EMPTY]
        for column, other in enumerate(heard):
            best, move = diagonal + costs[phone, other], SUBSTITUTE
            diagonal = totals[column + 1]
            if diagonal + costs[phone, EMPTY] < best:
                best, move = diagonal + costs[phone, EMPTY], DELETE
            if totals[column] + insertions[column] < best:
                best, move = totals[column] + insertions[column], INSERT
            totals[column + 1], moves[row + 1, column + 1] = best, move

    row, column = len(expected), len(heard)
    steps = np.full((row + column, 2), EMPTY, np.int8)
    first = len(steps)
    while row or column:
        first -= 1
        move = moves[row, column]
        if move != INSERT:
            row -= 1
            steps[first, 0] = expected[row]
        if move != DELETE:
            column -= 1
            steps[first, 1] = heard[column]
    return steps[first:]
