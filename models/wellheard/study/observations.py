"""A study's data: confusion counts for each recording and source, and speakers' first languages."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from wellheard.confusions.counts import Source, Tally
from wellheard.spreadsheet.spellings import Spellings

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
    speaker_spellings: Spellings = field(default_factory=Spellings)
    _language_spellings: Spellings = field(default_factory=Spellings)

    def set_first_language(self, speaker: str, language: str) -> bool:
        """False if the speaker already has another."""
        language = self._language_spellings.first(language)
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
