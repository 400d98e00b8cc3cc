"""A learner's details, and their progress over time."""

from dataclasses import asdict
from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, Field
from sqlalchemy.orm import Session

from wellheard.measures.catalogue import MEASURES
from wellheard.report import MeasureGroup
from wellheard.scoring.regression import default_regression
from wellheard_app.api.dependencies import Anyone, Db, Staff
from wellheard_app.api.etags import with_etag
from wellheard_app.api.schemas import NOT_MODIFIED, Id, Label, Schema
from wellheard_app.store import classes, models, progress, tables
from wellheard_app.store.access import Principal, visible_assessments
from wellheard_app.store.changes import next_change

MAX_POINTS = 2000

router = APIRouter(prefix="/v1/learners/{learner_id}", tags=["Learners"])


class LearnerChange(BaseModel):
    name: Label | None = Field(None, examples=["Ana Souza"])
    first_language: Label | None = Field(None, examples=["Portuguese"])


class Learner(Schema):
    id: str
    name: str | None
    first_language: str | None
    classes: list[str]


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


@router.get("")
def get_learner(caller: Staff, db: Db, learner_id: str) -> Learner:
    return _describe(db, caller, classes.find_learner(db, caller, learner_id))


@router.patch("")
def update_learner(caller: Staff, db: Db, learner_id: str, change: LearnerChange) -> Learner:
    """Change what is given. A null clears it."""
    number = next_change(db)
    learner = classes.find_learner(db, caller, learner_id)
    learner.change = number
    for detail, value in change.model_dump(exclude_unset=True).items():
        setattr(learner, detail, value)
    db.commit()
    return _describe(db, caller, learner)


@router.get("/progress", response_model=Progress, responses=NOT_MODIFIED)
def get_progress(
    request: Request,
    caller: Anyone,
    db: Db,
    learner_id: str,
    exercise: Id | None = None,
    model: Annotated[Id | None, Query(description="The live model by default")] = None,
    limit: Annotated[int, Query(ge=1, le=MAX_POINTS)] = 200,
) -> Response:
    """Scores and measures over time, rescored so that a new model never looks like progress."""
    classes.find_learner(db, caller, learner_id)
    regression = models.usable_regression(db, model) if model else models.live_regression(db)
    theirs = (tables.Assessment.learner_id == learner_id) & visible_assessments(caller)
    wanted = theirs & (tables.Assessment.exercise == exercise) if exercise else theirs
    rows = progress.latest_scored(db, wanted, limit)
    points = [
        ProgressPoint(**row._mapping, assessment=row.id, score=score)
        for row in rows
        if (score := progress.rescore(regression, row.measures, row.extractor)) is not None
    ]
    answer = Progress(
        learner=learner_id,
        model=regression.name,
        exercises=progress.recent_exercises(db, theirs),
        left_out=len(rows) - len(points),
        measures=[
            MeasureGuide(
                name=term.measure, native_range=term.native_range, **asdict(MEASURES[term.measure])
            )
            for term in default_regression().terms
        ],
        points=points,
    )
    return with_etag(request, answer)


def _describe(db: Session, caller: Principal, learner: tables.Learner) -> Learner:
    return Learner(
        id=learner.id,
        name=learner.name,
        first_language=learner.first_language,
        classes=list(classes.classes_of(db, caller, learner.id)),
    )
