"""How much a wrong sound matters to a listener: the number of words that it would confuse."""

import json
from collections.abc import Sequence
from math import sqrt
from pathlib import Path

from wellheard.bundle import MINIMAL_PAIRS_FILE, SHIPPED_WEIGHTS, WORDS_FILE

# A sound that makes no other word still costs the listener some effort.
LEAST_LOAD = 0.1


class FunctionalLoad:
    """Read from a bundle's count of the minimal pairs for each two phones."""

    def __init__(self, weights: Path = SHIPPED_WEIGHTS) -> None:
        self._pairs: dict[str, dict[str, int]] = json.loads(
            (weights / MINIMAL_PAIRS_FILE).read_bytes()
        )
        self._words = frozenset((weights / WORDS_FILE).read_text().splitlines())
        self._most_for_a_phone = max(sum(row.values()) for row in self._pairs.values())
        self._most_for_a_contrast = max(max(row.values()) for row in self._pairs.values())

    def is_word(self, phones: Sequence[str]) -> bool:
        """Whether these phones, without stress, make an everyday word."""
        return " ".join(phones) in self._words

    def __call__(self, phone: str, heard: str | None = None) -> float:
        """From 0.1 to 1: how much it matters that one ARPAbet phone was said as another.

        With no `heard`, how much the phone matters against all others.
        """
        if heard is None:
            share = sum(self._pairs[phone].values()) / self._most_for_a_phone
        else:
            share = self._pairs[phone].get(heard, 0) / self._most_for_a_contrast
        return max(LEAST_LOAD, sqrt(share))
