"""Finds and lists assessments, and gives each its one result."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import ColumnElement, literal, select, tuple_
from sqlalchemy.orm import Session, undefer

from wellheard.errors import WellheardError
from wellheard.report import Report
from wellheard_app.errors import not_found
from wellheard_app.store import queue
from wellheard_app.store.access import Principal, visible_assessments, visible_deletions
from wellheard_app.store.changes import last_change, mark_learner, next_change
from wellheard_app.store.sounds import save_report_counts
from wellheard_app.store.tables import Assessment, Deletion, Ticket, UtcTime, now


class Changes(NamedTuple):
    assessments: list[Assessment]
    deleted_ids: list[str]
    cursor: int
    more: bool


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


def changes_since(
    session: Session, principal: Principal, wanted: ColumnElement[bool], cursor: int, limit: int
) -> Changes:
    """The next `limit` changes. A deletion keeps too little to be matched against `wanted`."""
    # Read before the rows, so that what commits in between is left for the next poll.
    newest = last_change(session)
    # A cursor from beyond the last change dates from before a backup was restored.
    after = cursor if cursor <= newest else 0
    changed = select(Assessment).where(wanted, Assessment.change.between(after + 1, newest))
    deleted = select(Deletion).where(
        visible_deletions(principal), Deletion.change.between(after + 1, newest)
    )
    rows: list[Assessment | Deletion] = [
        *session.scalars(changed.order_by(Assessment.change).limit(limit + 1)),
        *session.scalars(deleted.order_by(Deletion.change).limit(limit + 1)),
    ]
    page = sorted(rows, key=lambda row: row.change)[:limit]
    more = len(rows) > limit
    return Changes(
        assessments=[row for row in page if isinstance(row, Assessment)],
        deleted_ids=[row.id for row in page if isinstance(row, Deletion)],
        cursor=page[-1].change if more else newest,
        more=more,
    )


def unfinished(session: Session, ids: Collection[str]) -> set[str | None]:
    return set(session.scalars(select(Ticket.assessment_id).where(Ticket.assessment_id.in_(ids))))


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
