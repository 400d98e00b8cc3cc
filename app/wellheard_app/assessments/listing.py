"""Finds and lists assessments, and answers polls for those that have changed or been deleted."""

from datetime import datetime

from sqlalchemy import ColumnElement, Select, literal, select, true, tuple_
from sqlalchemy.orm import Session, undefer

from wellheard_app.access.caller import Caller
from wellheard_app.access.rules import recorded_for, visible_assessments, visible_deletions
from wellheard_app.assessments.schemas import AssessmentPage, ListQuery
from wellheard_app.classes.service import find_class
from wellheard_app.platform.changes import last_change
from wellheard_app.platform.errors import InvalidError, not_found
from wellheard_app.tables import Assessment, Deletion, UtcTime


def find_assessment(
    session: Session, caller: Caller, assessment_id: str, *, with_report: bool = False
) -> Assessment:
    query = select(Assessment).where(Assessment.id == assessment_id, visible_assessments(caller))
    if with_report:
        query = query.options(undefer(Assessment.report))
    if assessment := session.scalar(query):
        return assessment
    raise not_found("assessment")


def list_assessments(session: Session, caller: Caller, query: ListQuery) -> AssessmentPage:
    # Read before the rows, so that what commits in between is sent next time and never skipped.
    latest = last_change(session)
    equal = {Assessment.learner_id: query.learner, Assessment.class_id: query.class_id}
    wanted = select(Assessment).where(
        visible_assessments(caller),
        Assessment.state == query.state if query.state else true(),
        *(column == value for column, value in equal.items() if value is not None),
        *recorded(query.exercise, query.recorded_after, query.recorded_before),
    )
    if query.for_class:
        wanted = wanted.where(recorded_for([find_class(session, caller, query.for_class).id]))
    if query.since is None:
        return _newest_first(session, wanted, query.page, query.limit, latest)
    # A cursor from beyond the last change dates from before a backup was restored.
    first = int(query.since) + 1 if int(query.since) <= latest else 1
    changed = wanted.where(Assessment.change.between(first, latest)).order_by(Assessment.change)
    # A deletion keeps too little to be matched against the filters.
    deleted = select(Deletion).where(
        visible_deletions(caller), Deletion.change.between(first, latest)
    )
    rows: list[Assessment | Deletion] = [
        *session.scalars(changed.limit(query.limit + 1)),
        *session.scalars(deleted.order_by(Deletion.change).limit(query.limit + 1)),
    ]
    page, more = sorted(rows, key=lambda row: row.change)[: query.limit], len(rows) > query.limit
    return AssessmentPage(
        items=[row for row in page if isinstance(row, Assessment)],
        deleted=[row.id for row in page if isinstance(row, Deletion)],
        more=more,
        next=None,
        cursor=str(page[-1].change if more else latest),
    )


def recorded(
    exercise: str | None, after: datetime | None, before: datetime | None
) -> list[ColumnElement[bool]]:
    """The conditions that limit assessments to an exercise and a period."""
    conditions = []
    if exercise:
        conditions.append(Assessment.exercise == exercise)
    if after:
        conditions.append(Assessment.recorded_at >= after)
    if before:
        conditions.append(Assessment.recorded_at < before)
    return conditions


def _newest_first(
    session: Session, wanted: Select[Assessment], page: str | None, limit: int, cursor: int
) -> AssessmentPage:
    rows = session.scalars(before_page(wanted, page).limit(limit + 1)).all()
    more = len(rows) > limit
    next_page = page_after(rows[limit - 1].recorded_at, rows[limit - 1].id) if more else None
    return AssessmentPage(
        items=rows[:limit], deleted=[], more=more, next=next_page, cursor=str(cursor)
    )


def page_after(recorded_at: datetime, assessment_id: str) -> str:
    return f"{recorded_at:%Y%m%dT%H%M%S.%f}Z_{assessment_id}"


def before_page[*Columns](query: Select[*Columns], page: str | None) -> Select[*Columns]:
    """The query's assessments, newest first, from where `page_after` said that a page ended."""
    query = query.order_by(Assessment.recorded_at.desc(), Assessment.id.desc())
    if page is None:
        return query
    time, _, last_id = page.partition("Z_")
    try:
        last_time = literal(datetime.strptime(time, "%Y%m%dT%H%M%S.%f"), UtcTime)
    except ValueError:
        raise InvalidError("bad_page", "`page` should be the `next` of an earlier page.") from None
    return query.where(
        tuple_(Assessment.recorded_at, Assessment.id) < tuple_(last_time, literal(last_id))
    )
