"""A study's data: confusion counts for each recording and source, and speakers' first languages."""

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from wellheard.confusions.counts import Source, Tally

UNKNOWN_GROUP = "Unknown"


@dataclass(frozen=True, slots=True)
class Observation:
    """One source's confusion counts for one recording."""

    speaker: str
    utterance: str
    source: Source
    tally: Tally


@dataclass
class StudyData:
    observations: list[Observation] = field(default_factory=list)
    first_languages: dict[str, str] = field(default_factory=dict)
    """By speaker, where it is known."""
    notes: list[str] = field(default_factory=list)
    _spellings: dict[tuple[str, str], str] = field(default_factory=dict)

    def first_spelling(self, kind: str, name: str) -> str:
        """People type one speaker or language in several ways, such as "Hindi" and "hindi"."""
        key = unicodedata.normalize("NFKC", name).casefold().rstrip(".")
        return self._spellings.setdefault((kind, key), name)

    def set_first_language(self, speaker: str, language: str) -> bool:
        """False if the speaker already has another."""
        language = self.first_spelling("language", language)
        return self.first_languages.setdefault(speaker, language) == language

    def group_of(self, speaker: str) -> str:
        return self.first_languages.get(speaker, UNKNOWN_GROUP)


def group_by[Key](
    observations: Iterable[Observation], key: Callable[[Observation], Key]
) -> dict[Key, list[Observation]]:
    groups = defaultdict(list)
    for observation in observations:
        groups[key(observation)].append(observation)
    return dict(groups)


def total(observations: Iterable[Observation]) -> Tally:
    return Tally.total(observation.tally for observation in observations)
