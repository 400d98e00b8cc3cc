"""List assessments, or poll for those that have changed."""

from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from sqlalchemy import and_

from wellheard_app.api.assessment_schemas import AssessmentPage, AssessmentSummary
from wellheard_app.api.dependencies import Anyone, Db
from wellheard_app.api.etags import with_etag
from wellheard_app.api.schemas import NOT_MODIFIED, Id, Label, Time
from wellheard_app.errors import Problem
from wellheard_app.store import assessments, changes, tables
from wellheard_app.store.access import visible_assessments

MAX_PAGE_SIZE = 500

router = APIRouter(prefix="/v1/assessments", tags=["Assessments"])


@router.get("", response_model=AssessmentPage, responses=NOT_MODIFIED)
def list_assessments(
    request: Request,
    caller: Anyone,
    db: Db,
    learner: Id | None = None,
    class_id: Annotated[Id | None, Query(alias="class")] = None,
    exercise: Id | None = None,
    state: tables.State | None = None,
    recorded_after: Time | None = None,
    recorded_before: Time | None = None,
    since: Annotated[
        str | None,
        Query(pattern=r"^[0-9]{1,18}$", description="A `cursor`: only what has changed since"),
    ] = None,
    page: Annotated[Label | None, Query(description="The `next` of the page before")] = None,
    limit: Annotated[int, Query(ge=1, le=MAX_PAGE_SIZE)] = 50,
) -> Response:
    """List assessments, newest first, or with `since` in the order in which they changed."""
    row = tables.Assessment
    equal = {
        row.learner_id: learner,
        row.class_id: class_id,
        row.exercise: exercise,
        row.state: state,
    }
    filters = [column == value for column, value in equal.items() if value is not None]
    if recorded_after:
        filters.append(row.recorded_at >= recorded_after)
    if recorded_before:
        filters.append(row.recorded_at < recorded_before)
    wanted = and_(visible_assessments(caller), *filters)

    # Read before the rows, so that what commits in between is sent twice and not never.
    cursor = changes.last_change(db)
    next_page = None
    if since is None:
        rows = assessments.newest_first(db, wanted, _place(page), limit + 1)
        if len(rows) > limit:
            next_page = _page_after(rows[limit - 1])
    else:
        # A cursor from beyond the last change dates from before a backup was restored.
        after = int(since) if int(since) <= cursor else 0
        rows = assessments.changed_between(db, wanted, after, cursor, limit + 1)
        if len(rows) > limit:
            cursor = rows[limit - 1].change
    items = [AssessmentSummary.model_validate(found) for found in rows[:limit]]
    answer = AssessmentPage(items=items, more=len(rows) > limit, next=next_page, cursor=str(cursor))
    return with_etag(request, answer, ignore="cursor")


def _page_after(last: tables.Assessment) -> str:
    return f"{last.recorded_at:%Y%m%dT%H%M%S.%f}Z_{last.id}"


def _place(page: str | None) -> tuple[datetime, str] | None:
    if page is None:
        return None
    time, _, last_id = page.partition("Z_")
    try:
        return datetime.strptime(time, "%Y%m%dT%H%M%S.%f"), last_id
    except ValueError:
        raise Problem(422, "bad_page", "`page` should be the `next` of an earlier page.") from None
