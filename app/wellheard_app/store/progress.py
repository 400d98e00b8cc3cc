"""Learners' stored measures over time. Each query is bounded, and none reads a report."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from sqlalchemy import ColumnElement, Row, and_, bindparam, case, false, select, true
from sqlalchemy.orm import Session

from wellheard.scoring.regression import Regression
from wellheard.sensitivity.counts import Counts
from wellheard_app.store.sounds import counts_by_learner
from wellheard_app.store.tables import Assessment, Document, Learner

RECENT_SCORES = 10
RECENT_RECORDINGS = 30
EXERCISES_LOOK_BACK = 1000

Measured = Row[str, datetime, str | None, str | None, Document | None]

_NEWEST_FIRST = (Assessment.recorded_at.desc(), Assessment.id.desc())
_SCORED = (
    select(
        Assessment.id,
        Assessment.recorded_at,
        Assessment.exercise,
        Assessment.extractor,
        Assessment.measures,
    )
    .where(Assessment.score.is_not(None))
    .order_by(*_NEWEST_FIRST)
)
_MEMBERS_WORK = and_(
    Assessment.learner_id == bindparam("learner_id"),
    # This class or none. Given an OR, Postgres would read all the learner's and class's rows.
    case((Assessment.class_id != bindparam("class_id"), false()), else_=true()),
)
_RECENT_SCORED = _SCORED.where(_MEMBERS_WORK).limit(RECENT_SCORES)
_RECENT_MEASURED = (
    select(Assessment.id)
    .where(_MEMBERS_WORK, Assessment.extractor.is_not(None))
    .order_by(*_NEWEST_FIRST)
    .limit(RECENT_RECORDINGS)
)


def rescore(model: Regression, measures: Document | None, extractor: str | None) -> float | None:
    """The score that the report would have had. None if another extractor made the measures."""
    if measures is None or extractor != model.extractor:
        return None
    return model.score(measures, model.extractor)


def latest_scored(session: Session, wanted: ColumnElement[bool], limit: int) -> Sequence[Measured]:
    """Oldest first."""
    return session.execute(_SCORED.where(wanted).limit(limit)).all()[::-1]


def recent_exercises(session: Session, wanted: ColumnElement[bool]) -> list[str]:
    recent = _SCORED.with_only_columns(Assessment.exercise).where(wanted).limit(EXERCISES_LOOK_BACK)
    return sorted({exercise for exercise in session.scalars(recent) if exercise is not None})


def recent_scored(session: Session, class_id: str, learner_id: str) -> Sequence[Measured]:
    """The learner's last few recordings for this class that have a score, oldest first."""
    names = {"class_id": class_id, "learner_id": learner_id}
    return session.execute(_RECENT_SCORED, names).all()[::-1]


def recent_sounds(session: Session, class_id: str, learner_id: str) -> Counts | None:
    """The learner's confusions lately. Single words count: they have sounds, though no score."""
    recent = session.scalars(_RECENT_MEASURED, {"class_id": class_id, "learner_id": learner_id})
    return counts_by_learner(session, Assessment.id.in_(recent.all())).get(learner_id)


def all_scored(session: Session, wanted: ColumnElement[bool]) -> Iterator[Row[Assessment, Learner]]:
    """Oldest first, with each one's learner, who may be null."""
    rows = (
        select(Assessment, Learner).outerjoin(Learner).where(wanted, Assessment.score.is_not(None))
    )
    in_order = rows.order_by(Assessment.recorded_at, Assessment.id)
    yield from session.execute(in_order.execution_options(yield_per=500))
