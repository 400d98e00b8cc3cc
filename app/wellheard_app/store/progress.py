"""A learner's stored measures over time. Each query is bounded, and none reads a report."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import cache
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Row, Select, bindparam, select
from sqlalchemy.orm import Session

from wellheard.scoring.regression import Regression
from wellheard_app.errors import not_found
from wellheard_app.store.access import AnyOf, Principal, Role, visible_assessments, visible_learners
from wellheard_app.store.models import LIVE_DOCUMENT, live_from
from wellheard_app.store.tables import Assessment, Document, Learner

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


def live_model_for(session: Session, principal: Principal, learner_id: str) -> Regression:
    """The live model, from the same query that checks that the caller can see the learner."""
    wanted = principal.parameters | {"learner_id": learner_id}
    if found := session.connection().execute(_learner_query(principal.role), wanted).first():
        return live_from(found[0])
    raise not_found("learner")


@cache
def _learner_query(role: Role) -> Select[Document]:
    named = Learner.id == bindparam("learner_id")
    return select(LIVE_DOCUMENT).where(named, visible_learners(AnyOf(role)))


def latest_scored(
    session: Session, principal: Principal, learner_id: str, exercise: str | None, limit: int
) -> list[Measured]:
    """Oldest first."""
    query = _latest_query(principal.role, one_exercise=exercise is not None)
    wanted = {"learner_id": learner_id, "exercise": exercise, "limit": limit}
    rows = session.connection().execute(query, {**principal.parameters, **wanted}).all()
    return [Measured(*row) for row in reversed(rows)]


@cache
def _latest_query(role: Role, *, one_exercise: bool) -> Select[*tuple[Any, ...]]:
    query = (
        select(*MEASURED)
        .where(Assessment.learner_id == bindparam("learner_id"), visible_assessments(AnyOf(role)))
        .where(Assessment.score.is_not(None))
        .order_by(Assessment.recorded_at.desc(), Assessment.id.desc())
        .limit(bindparam("limit"))
    )
    return query.where(Assessment.exercise == bindparam("exercise")) if one_exercise else query


def recent_exercises(session: Session, principal: Principal, learner_id: str) -> list[str]:
    wanted = {**principal.parameters, "learner_id": learner_id, "limit": EXERCISES_LOOK_BACK}
    return sorted(session.connection().scalars(_exercises_query(principal.role), wanted))


@cache
def _exercises_query(role: Role) -> Select[str]:
    latest = _latest_query(role, one_exercise=False).with_only_columns(Assessment.exercise)
    exercise = latest.subquery().c.exercise
    return select(exercise).where(exercise.is_not(None)).distinct()


def all_scored(
    session: Session, wanted: ColumnElement[bool]
) -> Iterator[Sequence[Row[*tuple[Any, ...]]]]:
    """In batches, oldest first, with what an export says of each recording and its learner."""
    reported = Assessment.learner_id, Assessment.duration_s, Assessment.text, Assessment.score
    query = (
        select(*MEASURED, *reported, Learner.name, Learner.first_language)
        .outerjoin_from(Assessment, Learner)
        .where(wanted, Assessment.score.is_not(None))
        .order_by(Assessment.recorded_at, Assessment.id)
    )
    return session.execute(query.execution_options(yield_per=500)).partitions()
