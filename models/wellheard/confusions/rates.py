"""How often each phone is recognised, and what is heard in its place. Rates are percentages."""

import math

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from wellheard.confusions.counts import EMPTY, Counts, Tally, percent
from wellheard.report import Accent, FrozenModel
from wellheard.text.ipa import phone_ipa
from wellheard.text.phones import IPA, PHONES

Z_95 = 1.96
# A sound is weak once it has this many misses, and its miss rate's lower bound is above this.
FEWEST_MISSES = 2
LEAST_MISS_RATE = 0.03
SLIGHT_WEIGHT = 1 / 3
FEWEST_CHANCES_FOR_HABIT = 3


class PhoneRate(FrozenModel):
    phone: str
    ipa: str
    count: int = Field(description="How often the phone was expected")
    recognised_count: int
    recognition_rate: float
    recognition_interval: tuple[float, float] = Field(description="Wilson's, at 95%")
    substitute: str | None = Field(description="The phone most often heard instead")
    substitute_ipa: str | None
    substitute_count: int
    substitution_rate: float
    substitution_interval: tuple[float, float]
    deletion_rate: float


class WeakSound(PhoneRate):
    serious_count: int = Field(description="How many of its errors were serious")
    habit: bool = Field(description="Whether it was wrong in most of at least three chances")


def phone_rates(counts: Counts) -> list[PhoneRate]:
    """The rates of every phone that was expected at least once."""
    return [_phone_rate(counts, index) for index in range(EMPTY) if counts[index].any()]


def weakest_sounds(counts: Counts, limit: int = 5) -> list[PhoneRate]:
    """The worst first, by the lower Wilson bound of the miss rate, so one slip cannot lead."""
    return [_phone_rate(counts, index) for index in _weakest(counts, _misses(counts), limit)]


def weak_sounds(tally: Tally, accent: Accent, limit: int = 5) -> list[WeakSound]:
    """As `weakest_sounds`, with a slight error counting for less than a serious one."""
    counts = tally.counts
    misses, slight = _misses(counts), _misses(tally.slight_counts)
    sounds = []
    for index in _weakest(counts, misses - (1 - SLIGHT_WEIGHT) * slight, limit):
        rate = _phone_rate(counts, index)
        shown = {
            "ipa": phone_ipa(rate.phone, accent),
            "substitute_ipa": rate.substitute and phone_ipa(rate.substitute, accent),
        }
        sounds.append(
            WeakSound(
                **dict(rate) | shown,
                serious_count=int(misses[index] - slight[index]),
                habit=rate.count >= FEWEST_CHANCES_FOR_HABIT
                and 2 * int(misses[index]) > rate.count,
            )
        )
    return sounds


def _misses(counts: Counts) -> Counts:
    misses: Counts = counts[:EMPTY].sum(axis=1) - counts.diagonal()[:EMPTY]
    return misses


def _weakest(counts: Counts, weighted_misses: NDArray[np.number], limit: int) -> list[int]:
    least = {
        index: wilson_interval(float(weighted_misses[index]), int(counts[index].sum()))[0]
        for index in np.flatnonzero(_misses(counts) >= FEWEST_MISSES).tolist()
    }
    worst = sorted(least, key=lambda index: -least[index])[:limit]
    return [index for index in worst if least[index] > LEAST_MISS_RATE]


def phone_error_rate(counts: Counts) -> float:
    """Substituted, dropped and added phones, per hundred expected."""
    return percent(counts.sum() - counts.trace(), counts[:EMPTY].sum())


def wilson_interval(hits: float, total: int) -> tuple[float, float]:
    centre = hits + Z_95**2 / 2
    reach = Z_95 * math.sqrt(hits * (total - hits) / total + Z_95**2 / 4)
    return max(0, centre - reach) / (total + Z_95**2), (centre + reach) / (total + Z_95**2)


def _phone_rate(counts: Counts, index: int) -> PhoneRate:
    row: list[int] = counts[index].tolist()
    total, recognised = sum(row), row[index]
    row[index] = 0
    substituted = max(row[:EMPTY])
    substitute = PHONES[row.index(substituted)] if substituted else None
    return PhoneRate(
        phone=PHONES[index],
        ipa=IPA[PHONES[index]],
        count=total,
        recognised_count=recognised,
        recognition_rate=percent(recognised, total),
        recognition_interval=_percent_interval(recognised, total),
        substitute=substitute,
        substitute_ipa=IPA[substitute] if substitute else None,
        substitute_count=substituted,
        substitution_rate=percent(substituted, total),
        substitution_interval=_percent_interval(substituted, total),
        deletion_rate=percent(row[EMPTY], total),
    )


def _percent_interval(hits: int, total: int) -> tuple[float, float]:
    low, high = wilson_interval(hits, total)
    return percent(low, 1), percent(high, 1)
