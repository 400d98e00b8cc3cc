"""What a study finds. Its JSON, its tables and its page are all made from these types."""

from typing import Literal

from pydantic import Field, computed_field

from wellheard.confusions.counts import Source
from wellheard.confusions.rates import PhoneRate
from wellheard.report import FrozenModel

Verdict = Literal["more_forgiving", "harsher", "similar"]


class GroupPhoneRate(PhoneRate):
    group: str
    source: Source


class Totals(FrozenModel):
    group: str = Field(description="The first language")
    source: Source
    recordings: int
    word_error_rate: float | None = Field(description="Null for annotations, which have no words")
    phone_error_rate: float
    matrix: dict[str, dict[str, int]] = Field(
        description="Counts by expected phone, then by heard phone. `sil` is the empty phone, "
        "and `err` an error that the listener could not name"
    )


class GroupTotals(Totals):
    speakers: int


class SpeakerTotals(Totals):
    speaker: str
    cluster: int
    position: tuple[float, float] | None = Field(description="On the t-SNE map")


class Confusion(FrozenModel):
    expected: str | None = Field(description="Null for an added sound")
    heard: str | None = Field(description="Null for a dropped sound")
    count: int
    rate: float = Field(description="Percent of the expected phone; if added, of all phones")
    others_rate: float = Field(description="The same, among all other speakers")


class Cluster(FrozenModel):
    number: int = Field(description="From 1, the largest first")
    speakers: list[str]
    confusions: list[Confusion] = Field(description="Those that set it apart, the clearest first")


class ClusterDescription(FrozenModel):
    number: int
    groups: dict[str, int] = Field(description="How many of its speakers each group has")
    confusions: list[Confusion]


class Clustering(FrozenModel):
    source: Source
    adjusted_rand_index: float | None = Field(
        description="Agreement with first language: 0 by chance, 1 if perfect"
    )
    clusters: list[ClusterDescription]


class Comparison(FrozenModel):
    """A machine's recognition rate beside people's."""

    group: str
    phone: str
    source: Source
    count: int
    recognition_rate: float
    human_count: int
    human_recognition_rate: float
    verdict: Verdict


class SuggestedPrompt(FrozenModel):
    group: str
    text: str
    phones: dict[str, int] = Field(description="How often it has each of the group's weak sounds")


class Study(FrozenModel):
    model: str | None = Field(description="The recogniser")
    phones: list[GroupPhoneRate]
    weakest: dict[str, list[str]] = Field(description="Each group's weakest sounds, worst first")
    groups: list[GroupTotals]
    speakers: list[SpeakerTotals]
    clusterings: list[Clustering]
    comparisons: list[Comparison]
    prompts: list[SuggestedPrompt]
    notes: list[str] = Field(description="What was left out, and why")

    @computed_field  # type: ignore[prop-decorator]
    @property
    def clusters(self) -> dict[Source, dict[str, int]]:
        """Each speaker's cluster, by source."""
        return {
            source: {row.speaker: row.cluster for row in self.speakers if row.source == source}
            for source in self.sources
        }

    @property
    def sources(self) -> list[Source]:
        """The first of them decides which sounds are the weakest."""
        return [clustering.source for clustering in self.clusterings]
