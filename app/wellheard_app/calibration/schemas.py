"""The requests and answers of the routes for ratings, models and retraining."""

from datetime import datetime
from typing import Annotated

from pydantic import ConfigDict, Field

from wellheard.calibration.results import Method, Statistics
from wellheard.scoring.regression import HIGHEST_SCORE, LOWEST_SCORE, Regression
from wellheard.spreadsheet import Row
from wellheard_app.platform.imports import ImportedRow
from wellheard_app.platform.schemas import Failure, Label, RequestSchema, Schema, Time
from wellheard_app.tables import State

Names = Annotated[list[Label], Field(max_length=5000)]


class RatingRow(ImportedRow):
    assessment: Label
    rater: Label | None = Field(None, description="In JSON, the caller by default")
    score: float = Field(ge=LOWEST_SCORE, le=HIGHEST_SCORE, strict=True)

    @classmethod
    def csv_columns(cls) -> list[str]:
        # Under a misspelt heading, several raters' scores would otherwise replace each other.
        return list(cls.model_fields)

    @classmethod
    def is_unused(cls, row: Row) -> bool:
        # People add the two columns to a class's export, and rate only some of its rows.
        return not (row.cells.get("rater") or row.cells.get("score") or row.overflows)


class RatingsSaved(Schema):
    saved: int


class Rating(Schema):
    assessment_id: str = Field(serialization_alias="assessment")
    rater: str
    score: float
    rated_at: datetime
    learner_id: str | None = Field(serialization_alias="learner")
    removable: bool = Field(description="Whether the caller may replace or delete it")


class RatingList(Schema):
    items: list[Rating]
    total: int


class Sample(Schema):
    """A recording with nothing that could sway a rater: no name, text or score."""

    assessment: str
    duration_s: float


class RatingBatch(Schema):
    rater: str
    rated: int = Field(description="How many recordings this rater has rated so far")
    practice: list[Sample] = Field(description="To hear first. Do not send their ratings.")
    recordings: list[Sample]


class RatingSelection(RequestSchema):
    """Which ratings to use. What is left out rules nothing out."""

    model_config = ConfigDict(json_schema_extra={"examples": [{}]})

    classes: Names = Field([])
    learners: Names = Field([])
    exercises: Names = Field([])
    raters: Names = Field([])
    rated_after: Time | None = None


class ModelSummary(Schema):
    name: str
    fitted_on: str
    extractor: str
    residual_error: float
    usable: bool = Field(description="Whether it was fitted on the current extractor's measures")
    live: bool
    created_at: datetime | None = Field(description="Null for the shipped default")


class ModelDetail(ModelSummary):
    regression: Regression
    statistics: Statistics | None


class ModelList(Schema):
    live: str
    extractor: str
    can_roll_back: bool
    upgrading: bool = Field(description="Whether recordings are being measured again")
    rated_recordings: int
    rated_learners: int
    needed_recordings: int = Field(description="The fewest that retraining needs in all")
    needed_learners: int
    stale_recordings: int = Field(description="Those with audio that an earlier extractor measured")
    items: list[ModelSummary] = Field(description="Newest first, then the shipped default")


class Rollback(RequestSchema):
    live: Label | None = Field(None, description="Refuse unless this is the live model")


class RetrainingRequest(RatingSelection):
    method: Method = Field("shrinkage", description="`paper` is least squares on six measures")
    activate: bool = Field(True, description="Whether a better model goes live at once")


class JobState(Schema):
    id: str
    state: State
    error: Failure | None


class Retraining(JobState):
    model: str | None = Field(None, description="Null if there were too few ratings")
    activated: bool | None = None
    message: str | None = Field(None, description="Why the model went live, or did not")
    statistics: Statistics | None = None


class Extraction(JobState):
    extracted: int = 0
    skipped: int = Field(0, description="Their audio is gone, or no longer gets a score")
    message: str | None = Field(None, description="What became of the school's model")
