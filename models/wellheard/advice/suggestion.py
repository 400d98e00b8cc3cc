"""What the kinds of advice share: the attempt, a likely gain, and a way to quote the learner."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

from wellheard.measures.catalogue import MEASURES, Measures
from wellheard.report import Advice, MeasureGroup, Word
from wellheard.scoring.intelligibility import words_are_guessed
from wellheard.text.lexicon import is_listed
from wellheard.text.readings import plain

WORTH_SAYING = 0.1
"""The least gain, in points of the score, that earns a piece of advice."""
MAX_EXAMPLES = 3


@dataclass(frozen=True)
class Attempt:
    """What was said, and how far its words can be trusted."""

    words: list[Word]
    measures: Measures
    scripted: bool

    @property
    def is_guessed(self) -> bool:
        return words_are_guessed(self.measures, self.scripted)

    @cached_property
    def said(self) -> list[int]:
        """The positions of the text's words that were said."""
        return [at for at, word in enumerate(self.words) if word.error in (None, "mispronounced")]

    @cached_property
    def quotable(self) -> list[int]:
        """The same, without the words that a transcriber made up."""
        return [at for at in self.said if self.scripted or is_listed(plain(self.words[at].text))]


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
    """The first few positions that hold different words, in the order of attempt."""
    by_text: dict[str, int] = {}
    for position in positions:
        by_text.setdefault(words[position].text.lower(), position)
    return sorted(list(by_text.values())[:MAX_EXAMPLES])


def quote(words: list[Word], positions: list[int]) -> str:
    *others, last = (f'"{words[position].text}"' for position in positions)
    return f"{', '.join(others)} and {last}" if others else last
