"""What the kinds of advice share: a likely gain, and a way to quote the learner."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from wellheard.measures.catalogue import MEASURES
from wellheard.report import Advice, MeasureGroup, Word

WORTH_SAYING = 0.1
"""The least gain, in points of the score, that earns a piece of advice."""
HABIT = 1 / 3
"""A fault on this share of its chances is worth saying even if the score has nothing to gain."""
MAX_EXAMPLES = 3


@dataclass(frozen=True)
class Suggestion:
    gain: float
    advice: Advice


@dataclass(frozen=True)
class Headroom:
    """By measure, how far a speaker is from the native range."""

    gains: Mapping[str, float]
    """In points of the score."""
    shortfalls: Mapping[str, float]
    """As a share of the measure, from 0 to 1."""

    def gain(self, *measures: str) -> float:
        return sum(self.gains.get(measure, 0.0) for measure in measures)

    def group_gain(self, group: MeasureGroup) -> float:
        return sum(gain for measure, gain in self.gains.items() if MEASURES[measure].group == group)


def examples(words: list[Word], positions: Iterable[int]) -> list[int]:
    """The first few positions that hold different words, in the order of speech."""
    by_text: dict[str, int] = {}
    for position in positions:
        by_text.setdefault(words[position].text.lower(), position)
    return sorted(list(by_text.values())[:MAX_EXAMPLES])


def quote(words: list[Word], positions: list[int]) -> str:
    *others, last = (f'"{words[position].text}"' for position in positions)
    return f"{', '.join(others)} and {last}" if others else last


def said_from_text(words: list[Word]) -> list[int]:
    return [place for place, word in enumerate(words) if word.error in (None, "mispronounced")]
