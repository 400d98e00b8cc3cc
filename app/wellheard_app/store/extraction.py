"""Finds the recordings whose measures came from another extractor, and replaces them."""

from collections.abc import Mapping, Sequence

from sqlalchemy import ColumnElement, and_, func, select, update
from sqlalchemy.orm import Session

from wellheard.report import Report
from wellheard.scoring.regression import default_regression
from wellheard_app.store.changes import mark_learner, next_change
from wellheard_app.store.tables import Assessment


def count_stale(session: Session) -> int:
    return session.scalars(select(func.count()).where(_stale())).one()


def stale_after(session: Session, last_id: str, limit: int) -> Sequence[Assessment]:
    following = select(Assessment).where(_stale(), Assessment.id > last_id)
    return session.scalars(following.order_by(Assessment.id).limit(limit)).all()


def replace_measures(session: Session, reports: Mapping[Assessment, Report]) -> None:
    """The stored reports stay as they are."""
    change = next_change(session)
    for assessment, report in reports.items():
        remeasured = update(Assessment).where(Assessment.id == assessment.id)
        session.execute(remeasured.values(measures=report.measures, extractor=report.extractor))
        mark_learner(session, assessment.learner_id, change)


def _stale() -> ColumnElement[bool]:
    is_old = Assessment.extractor != default_regression().extractor
    return and_(is_old, Assessment.score.is_not(None), Assessment.audio_kept)
