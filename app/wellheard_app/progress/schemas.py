"""The requests and answers of the routes for progress."""

from datetime import datetime

from pydantic import Field

from wellheard.confusions.counts import Source
from wellheard.confusions.rates import WeakSound
from wellheard.report import Accent, MeasureGroup
from wellheard.study.results import Cluster
from wellheard_app.platform.schemas import Id, Label, RequestSchema, Schema, Time

MAX_POINTS = 2000

RECENT_SCORES = 10
RECENT_RECORDINGS = 30


class ProgressQuery(RequestSchema):
    exercise: Id | None = None
    model: Id | None = Field(None, description="The live model by default")
    page: Label | None = Field(None, description="The `next` of an answer, for earlier points")
    limit: int = Field(200, ge=1, le=MAX_POINTS)


class MeasureGuide(Schema):
    name: str
    label: str
    group: MeasureGroup
    unit: str
    direction: int = Field(description="1 if more is better, -1 if less is")
    meaning: str
    native_range: tuple[float, float]


class ProgressPoint(Schema):
    assessment: str
    recorded_at: datetime
    exercise: str | None
    score: float
    measures: dict[str, float]


class Progress(Schema):
    learner: str
    model: str = Field(description="It gave every score, but for those kept from before an upgrade")
    exercises: list[str] = Field(description="Those that the learner has done lately")
    left_out: int = Field(0, description="Always 0: no scored recording is left out")
    more: bool = Field(description="Whether there are earlier points than these")
    next: str | None = Field(description="Pass as `page` to get them")
    measures: list[MeasureGuide]
    points: list[ProgressPoint] = Field(description="The latest `limit`, oldest first")


class Latest(Schema):
    assessment: str
    recorded_at: datetime
    score: float


class LearnerSummary(Schema):
    id: str
    name: str | None
    first_language: str | None
    recordings: int = Field(description="Those that have ended, with a score or without")
    latest: Latest | None
    recent_scores: list[float] = Field(description=f"The last {RECENT_SCORES}, in order")
    trend: float | None = Field(description="The mean of their newer half, less the older half's")
    left_out: int = Field(0, description="Always 0: no scored recording is left out")
    weak_measure: str | None = Field(description="The measure that cost them most, if any did")
    weak_sounds: list[WeakSound] = Field(description=f"In the last {RECENT_RECORDINGS} recordings")


class ClassSummary(Schema):
    id: str
    name: str | None
    model: str
    cursor: str = Field(description="Pass as `since` to get only the learners who change next")
    members: list[str] = Field(description="Everyone in the class, whether changed or not")
    learners: list[LearnerSummary]


class SoundsQuery(RequestSchema):
    source: Source = Field(
        "wellheard", description="Wellheard's own phone errors, the recogniser's, or annotations"
    )
    exercise: Id | None = None
    recorded_after: Time | None = None
    recorded_before: Time | None = None
    accent: Accent | None = Field(None, description="Whose IPA to show; the class's by default")


class LearnerSounds(Schema):
    learner: str
    source: Source
    recordings: int
    word_error_rate: float | None
    phones: list[str | None] = Field(description="The matrix's labels. Null is the empty phone")
    ipa: list[str | None]
    matrix: list[list[int]] = Field(description="Counts by expected phone, then by heard phone")
    unnamed: list[int] = Field(description="By expected phone: errors that fit no other phone")
    weakest: list[WeakSound]


class SharedProblem(WeakSound):
    learners: list[str] = Field(description="Those with it among their weakest, worst first")
    habitual_learners: list[str] = Field(description="Those of them for whom it is a habit")


class ClassSounds(Schema):
    class_id: str = Field(serialization_alias="class")
    source: Source
    recordings: int
    weakest: list[SharedProblem]
    groups: list[Cluster] = Field(description="Empty unless learners' errors really differ")
