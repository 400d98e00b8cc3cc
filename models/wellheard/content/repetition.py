"""Finds the words of an answer that copy a prompt, or an earlier part of the answer."""

import re
from collections.abc import Iterable, Sequence

from wellheard.text.readings import plain

# Shorter runs, such as "and then I", come again in any ordinary answer.
REPEATED_RUN = 4
COPIED_RUN = 3


def tokens(words: Iterable[str]) -> list[str]:
    """In lower case, with compounds split and contractions whole."""
    return re.findall(r"[^\W_]+(?:'[^\W_]+)*", plain(" ".join(words)))


def repeated_places(words: Sequence[str]) -> set[int]:
    first_said: dict[tuple[str, ...], int] = {}
    places: set[int] = set()
    for start, run in enumerate(_runs(words, REPEATED_RUN)):
        if first_said.setdefault(run, start) < start:
            places.update(range(start, start + REPEATED_RUN))
    return places


def copied_places(words: Sequence[str], source: Sequence[str]) -> set[int]:
    length = min(COPIED_RUN, len(source))
    runs = set(_runs(source, length))
    starts = [start for start, run in enumerate(_runs(words, length)) if run in runs]
    return {start + offset for start in starts for offset in range(length)}


def percent_of(part: int, words: Sequence[str]) -> int:
    return round(100 * part / len(words)) if words else 0


def _runs(words: Sequence[str], length: int) -> list[tuple[str, ...]]:
    return [tuple(words[start : start + length]) for start in range(len(words) - length + 1)]
