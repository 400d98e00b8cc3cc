"""The CMU Pronouncing Dictionary, shipped unchanged beside its licence.

A search of its sorted lines loads several times faster than a dict of them, in less memory.
"""

import gzip
from bisect import bisect_left
from collections.abc import Iterator
from functools import cache
from importlib.resources import files

from wellheard.text.phones import Pronunciation


def look_up(word: str) -> list[Pronunciation]:
    """The entries of a lower-case word, in the dictionary's order."""
    lines = _lines()
    found = []
    # Later entries are headed "word(2)", "word(3)" and so on.
    for head in (f"{word} ", f"{word}("):
        position = bisect_left(lines, head)
        while position < len(lines) and lines[position].startswith(head):
            found.append(_parse(lines[position])[1])
            position += 1
    return found


def entries() -> Iterator[tuple[str, Pronunciation]]:
    return map(_parse, _lines())


def _parse(line: str) -> tuple[str, Pronunciation]:
    head, *phones = line.partition("#")[0].split()
    return head.partition("(")[0], tuple(phones)


@cache
def _lines() -> list[str]:
    packed = files("wellheard.text").joinpath("cmudict", "cmudict.dict.gz").read_bytes()
    return sorted(gzip.decompress(packed).decode().splitlines())
