"""A learner's scores and measures over time. Each query is bounded, and none reads a report."""

from collections.abc import Sequence
from dataclasses import asdict
from datetime import datetime
from functools import cache
from typing import Any, NamedTuple

from sqlalchemy import Select, bindparam, select
from sqlalchemy.orm import Session

from wellheard.measures.catalogue import MEASURES
from wellheard.scoring.regression import Regression, default_regression
from wellheard_app.access.caller import AnyCaller, Caller, Role
from wellheard_app.access.rules import visible_assessments, visible_learners
from wellheard_app.calibration import models
from wellheard_app.calibration.models import LIVE_DOCUMENT, live_from
from wellheard_app.platform.errors import not_found
from wellheard_app.progress.schemas import MeasureGuide, Progress, ProgressPoint, ProgressQuery
from wellheard_app.tables import Assessment, Document, Learner

EXERCISES_LOOK_BACK = 1000


class Measured(NamedTuple):
    id: str
    recorded_at: datetime
    exercise: str | None
    extractor: str
    measures: Document


MEASURED = [getattr(Assessment, name) for name in Measured._fields]


def rescore(model: Regression, recordings: Sequence[Measured]) -> list[tuple[Measured, float]]:
    """The scores that their reports would have had, less those that another extractor measured."""
    usable = [each for each in recordings if each.extractor == model.extractor]
    return list(zip(usable, model.scores([each.measures for each in usable]), strict=True))


def chart_progress(
    session: Session, caller: Caller, learner_id: str, query: ProgressQuery
) -> Progress:
    model = live_model_for(session, caller, learner_id)
    if query.model:
        model = models.usable_regression(session, query.model)
    rows = latest_scored(session, caller, learner_id, query.exercise, query.limit)
    points = [
        ProgressPoint(assessment=row.id, score=score, **row._asdict())
        for row, score in rescore(model, rows)
    ]
    if query.exercise is None and len(rows) < query.limit:  # These are all that they have done.
        exercises = sorted({row.exercise for row in rows if row.exercise})
    else:
        exercises = recent_exercises(session, caller, learner_id)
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


def live_model_for(session: Session, caller: Caller, learner_id: str) -> Regression:
    """The live model, from the same query that checks that the caller can see the learner."""
    wanted = caller.parameters | {"learner_id": learner_id}
    if found := session.connection().execute(_learner_query(caller.role), wanted).first():
        return live_from(found[0])
    raise not_found("learner")


@cache
def _learner_query(role: Role) -> Select[Document]:
    named = Learner.id == bindparam("learner_id")
    return select(LIVE_DOCUMENT).where(named, visible_learners(AnyCaller(role)))


def latest_scored(
    session: Session, caller: Caller, learner_id: str, exercise: str | None, limit: int
) -> list[Measured]:
    """Oldest first."""
    query = _latest_query(caller.role, one_exercise=exercise is not None)
    wanted = {"learner_id": learner_id, "exercise": exercise, "limit": limit}
    rows = session.connection().execute(query, {**caller.parameters, **wanted}).all()
    return [Measured(*row) for row in reversed(rows)]


@cache
def _latest_query(role: Role, *, one_exercise: bool) -> Select[*tuple[Any, ...]]:
    query = (
        select(*MEASURED)
        .where(
            Assessment.learner_id == bindparam("learner_id"), visible_assessments(AnyCaller(role))
        )
        .where(Assessment.score.is_not(None))
        .order_by(Assessment.recorded_at.desc(), Assessment.id.desc())
        .limit(bindparam("limit"))
    )
    return query.where(Assessment.exercise == bindparam("exercise")) if one_exercise else query


def recent_exercises(session: Session, caller: Caller, learner_id: str) -> list[str]:
    wanted = {**caller.parameters, "learner_id": learner_id, "limit": EXERCISES_LOOK_BACK}
    return sorted(session.connection().scalars(_exercises_query(caller.role), wanted))


@cache
def _exercises_query(role: Role) -> Select[str]:
    latest = _latest_query(role, one_exercise=False).with_only_columns(Assessment.exercise)
    exercise = latest.subquery().c.exercise
    return select(exercise).where(exercise.is_not(None)).distinct()
