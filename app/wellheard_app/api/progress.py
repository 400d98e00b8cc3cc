"""A learner's scores and measures over time."""

from dataclasses import asdict
from datetime import datetime
from functools import cache
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from pydantic import Field
from sqlalchemy.orm import Session

from wellheard.measures.catalogue import MEASURES
from wellheard.report import MeasureGroup
from wellheard.scoring.regression import default_regression
from wellheard_app.api.dependencies import Anyone, TheStore
from wellheard_app.api.etags import with_etag
from wellheard_app.api.schemas import NOT_MODIFIED, Id, Schema, Strict
from wellheard_app.store import models, progress
from wellheard_app.store.access import Principal

MAX_POINTS = 2000

router = APIRouter(prefix="/v1/learners/{learner_id}", tags=["Learners"])


class ProgressQuery(Strict):
    exercise: Id | None = None
    model: Id | None = Field(None, description="The live model by default")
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
    model: str = Field(description="The one model that gave every score here")
    exercises: list[str] = Field(description="Those that the learner has done lately")
    left_out: int = Field(description="Recordings whose measures need extracting again")
    measures: list[MeasureGuide]
    points: list[ProgressPoint] = Field(description="The latest `limit`, oldest first")


@router.get("/progress", response_model=Progress, responses=NOT_MODIFIED)
def get_progress(
    request: Request,
    caller: Anyone,
    store: TheStore,
    learner_id: str,
    query: Annotated[ProgressQuery, Query()],
) -> Response:
    """Scores and measures over time, rescored so that a new model never looks like progress."""
    return with_etag(request, store.read(lambda db: _chart(db, caller, learner_id, query)))


def _chart(db: Session, caller: Principal, learner_id: str, query: ProgressQuery) -> Progress:
    model = progress.live_model_for(db, caller, learner_id)
    if query.model:
        model = models.usable_regression(db, query.model)
    rows = progress.latest_scored(db, caller, learner_id, query.exercise, query.limit)
    points = [
        ProgressPoint(
            assessment=row.id,
            recorded_at=row.recorded_at,
            exercise=row.exercise,
            score=score,
            measures=row.measures,
        )
        for row, score in progress.rescore(model, rows)
    ]
    if query.exercise is None and len(rows) < query.limit:  # These are all that they have done.
        exercises = sorted({row.exercise for row in rows if row.exercise})
    else:
        exercises = progress.recent_exercises(db, caller, learner_id)
    return Progress(
        learner=learner_id,
        model=model.name,
        exercises=exercises,
        left_out=len(rows) - len(points),
        measures=_measure_guides(),
        points=points,
    )


@cache
def _measure_guides() -> list[MeasureGuide]:
    return [
        MeasureGuide(
            name=term.measure, native_range=term.native_range, **asdict(MEASURES[term.measure])
        )
        for term in default_regression().terms
    ]
