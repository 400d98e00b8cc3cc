"""How much a wrong sound matters to a listener: the number of words that it would confuse."""

import json
from functools import cache
from math import sqrt

from wellheard.weights import SHIPPED_WEIGHTS

FILE_NAME = "minimal_pairs.json"
# A sound that makes no other word still costs the listener some effort.
LEAST_LOAD = 0.1


@cache
def functional_load(phone: str, heard: str | None = None) -> float:
    """From 0.1 to 1: how much it matters that one ARPAbet phone was said as another.

    With no `heard`, how much the phone matters against all others.
    """
    pairs = _minimal_pairs()
    if heard is None:
        share = sum(pairs[phone].values()) / max(sum(row.values()) for row in pairs.values())
    else:
        share = pairs[phone].get(heard, 0) / max(max(row.values()) for row in pairs.values())
    return max(LEAST_LOAD, sqrt(share))


@cache
def _minimal_pairs() -> dict[str, dict[str, int]]:
    pairs: dict[str, dict[str, int]] = json.loads((SHIPPED_WEIGHTS / FILE_NAME).read_bytes())
    return pairs
