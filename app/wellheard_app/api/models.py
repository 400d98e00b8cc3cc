"""Stored models: which is live, going back, and how each agrees with chosen ratings."""

from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Body
from pydantic import ConfigDict, Field

from wellheard.calibration.evaluation import evaluate
from wellheard.calibration.ratings import RatedSet
from wellheard.calibration.results import (
    MIN_LEARNERS,
    MIN_RECORDINGS,
    Evaluation,
    Statistics,
)
from wellheard.scoring.regression import Regression, default_regression
from wellheard_app.api.dependencies import Db, allow
from wellheard_app.api.schemas import Label, Schema, Strict, Time
from wellheard_app.errors import Problem
from wellheard_app.store import extraction, models, ratings, tables

router = APIRouter(prefix="/v1/admin/models", tags=["Models"], dependencies=[allow()])

Names = Annotated[list[Label], Field(max_length=5000)]


class RatingSelection(Strict):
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
    rated_recordings: int
    rated_learners: int
    needed_recordings: int = Field(description="The fewest that retraining needs in all")
    needed_learners: int
    stale_recordings: int = Field(description="Those whose measures need extracting again")
    items: list[ModelSummary] = Field(description="Newest first, then the shipped default")


@router.get("")
def list_models(db: Db) -> ModelList:
    live = models.live_regression(db).name
    recordings, learners = ratings.count_rated(db)
    return ModelList(
        live=live,
        extractor=default_regression().extractor,
        can_roll_back=models.can_roll_back(db),
        rated_recordings=recordings,
        rated_learners=learners,
        needed_recordings=MIN_RECORDINGS,
        needed_learners=MIN_LEARNERS,
        stale_recordings=extraction.count_stale(db),
        items=[_summarise(model, live) for model in [*models.list_models(db), None]],
    )


@router.post("/rollback")
def roll_back_model(db: Db) -> ModelList:
    """Go back to the model that was live before this one."""
    models.roll_back(db)
    db.commit()
    return list_models(db)


@router.get("/{name}")
def get_model(db: Db, name: str) -> ModelDetail:
    model = models.find_model(db, name)
    return ModelDetail(
        **dict(_summarise(model, models.live_regression(db).name)),
        regression=models.regression_of(model),
        statistics=Statistics.model_validate(model.statistics) if model else None,
    )


@router.post("/{name}/activate")
def activate_model(db: Db, name: str) -> ModelList:
    """Score new recordings with this model. Stored reports do not change."""
    models.activate(db, name)
    db.commit()
    return list_models(db)


@router.post("/{name}/evaluate")
def evaluate_model(
    db: Db, name: str, selection: Annotated[RatingSelection, Body(default_factory=RatingSelection)]
) -> Evaluation:
    """Compare a model, unchanged, with chosen ratings: new learners', or another exercise's."""
    regression = models.usable_regression(db, name)
    recordings = ratings.rated_recordings(db, ratings.Selection(**dict(selection)))
    if not recordings:
        raise Problem(422, "no_ratings", "No rated recording with a score fits that selection.")
    return evaluate(regression, RatedSet.of(recordings, regression))


def _summarise(model: tables.Model | None, live: str) -> ModelSummary:
    regression = models.regression_of(model)
    return ModelSummary(
        name=regression.name,
        fitted_on=regression.fitted_on,
        extractor=regression.extractor,
        residual_error=regression.residual_error,
        usable=models.is_usable(regression),
        live=regression.name == live,
        created_at=model.created_at if model else None,
    )
