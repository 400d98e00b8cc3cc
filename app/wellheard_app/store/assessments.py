"""Finds and lists assessments, and gives each its one result."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import ColumnElement, literal, select, tuple_
from sqlalchemy.orm import Session, undefer

from wellheard.errors import WellheardError
from wellheard.report import Report
from wellheard_app.errors import not_found
from wellheard_app.store import queue
from wellheard_app.store.access import Principal, visible_assessments
from wellheard_app.store.changes import mark_learner, next_change
from wellheard_app.store.sounds import save_report_counts
from wellheard_app.store.tables import Assessment, Ticket, UtcTime, now


def find_assessment(
    session: Session, principal: Principal, assessment_id: str, *, with_report: bool = False
) -> Assessment:
    query = select(Assessment).where(Assessment.id == assessment_id, visible_assessments(principal))
    if with_report:
        query = query.options(undefer(Assessment.report))
    if assessment := session.scalar(query):
        return assessment
    raise not_found("assessment")


def newest_first(
    session: Session, wanted: ColumnElement[bool], before: tuple[datetime, str] | None, limit: int
) -> Sequence[Assessment]:
    query = select(Assessment).where(wanted)
    if before:
        place = tuple_(literal(before[0], UtcTime), literal(before[1]))
        query = query.where(tuple_(Assessment.recorded_at, Assessment.id) < place)
    query = query.order_by(Assessment.recorded_at.desc(), Assessment.id.desc())
    return session.scalars(query.limit(limit)).all()


def changed_between(
    session: Session, wanted: ColumnElement[bool], after: int, until: int, limit: int
) -> Sequence[Assessment]:
    query = select(Assessment).where(wanted, Assessment.change > after, Assessment.change <= until)
    return session.scalars(query.order_by(Assessment.change).limit(limit)).all()


def finish(session: Session, ticket: Ticket, outcome: Report | WellheardError) -> bool:
    """Saves the result. False if there is one already, or the assessment has been deleted."""
    change = next_change(session)
    if not queue.take(session, ticket):
        return False
    assessment = session.get_one(Assessment, ticket.assessment_id)
    assessment.change = change
    assessment.finished_at = now()
    if isinstance(outcome, WellheardError):
        assessment.state = "failed"
        assessment.error = {"code": outcome.code, "message": outcome.message}
    else:
        assessment.state = "done"
        assessment.report = outcome.model_dump(mode="json")
        assessment.score = outcome.comprehensibility.score if outcome.comprehensibility else None
        assessment.unscorable = outcome.reason
        assessment.measures = outcome.measures or None
        assessment.extractor = outcome.extractor
        save_report_counts(session, assessment.id, outcome)
    mark_learner(session, assessment.learner_id, change)
    return True
