"""List assessments, or poll for those that have changed or been deleted."""

from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from pydantic import Field
from sqlalchemy import ColumnElement, and_
from sqlalchemy.orm import Session

from wellheard_app.api.assessment_schemas import AssessmentPage
from wellheard_app.api.dependencies import Anyone, TheStore
from wellheard_app.api.etags import answer_if_changed
from wellheard_app.api.schemas import NOT_MODIFIED, Id, Label, Strict, Time
from wellheard_app.errors import Problem
from wellheard_app.store import assessments, changes
from wellheard_app.store.access import Principal, visible_assessments
from wellheard_app.store.sounds import recorded
from wellheard_app.store.tables import Assessment, State

MAX_PAGE_SIZE = 500

router = APIRouter(prefix="/v1/assessments", tags=["Assessments"])


class ListQuery(Strict):
    learner: Id | None = None
    class_id: Id | None = Field(None, alias="class")
    exercise: Id | None = None
    state: State | None = None
    recorded_after: Time | None = None
    recorded_before: Time | None = None
    since: str | None = Field(
        None, pattern=r"^[0-9]{1,18}$", description="A `cursor`: only what has changed since"
    )
    page: Label | None = Field(None, description="The `next` of the page before")
    limit: int = Field(50, ge=1, le=MAX_PAGE_SIZE)


@router.get("", response_model=AssessmentPage, responses=NOT_MODIFIED)
def list_assessments(
    request: Request, caller: Anyone, store: TheStore, query: Annotated[ListQuery, Query()]
) -> Response:
    """List assessments, newest first, or with `since` in the order in which they changed."""
    look = _newest if query.since is None else _changed
    page = store.read(lambda session: look(session, caller, query))
    return answer_if_changed(request, page.model_dump_json(exclude={"cursor"}), lambda: page)


def _newest(session: Session, caller: Principal, query: ListQuery) -> AssessmentPage:
    # Read before the rows, so that what commits in between is sent twice and not never.
    cursor = changes.last_change(session)
    limit = query.limit
    rows = assessments.newest_first(session, _wanted(caller, query), _place(query.page), limit + 1)
    more = len(rows) > limit
    next_page = _page_after(rows[limit - 1]) if more else None
    return AssessmentPage(
        items=rows[:limit], deleted=[], more=more, next=next_page, cursor=str(cursor)
    )


def _changed(session: Session, caller: Principal, query: ListQuery) -> AssessmentPage:
    since = int(query.since or 0)
    news = assessments.changes_since(session, caller, _wanted(caller, query), since, query.limit)
    return AssessmentPage(
        items=news.assessments,
        deleted=news.deleted_ids,
        more=news.more,
        next=None,
        cursor=str(news.cursor),
    )


def _wanted(caller: Principal, query: ListQuery) -> ColumnElement[bool]:
    equal = {
        Assessment.learner_id: query.learner,
        Assessment.class_id: query.class_id,
        Assessment.state: query.state,
    }
    return and_(
        visible_assessments(caller),
        *(column == value for column, value in equal.items() if value is not None),
        *recorded(query.exercise, query.recorded_after, query.recorded_before),
    )


def _page_after(last: Assessment) -> str:
    return f"{last.recorded_at:%Y%m%dT%H%M%S.%f}Z_{last.id}"


def _place(page: str | None) -> tuple[datetime, str] | None:
    if page is None:
        return None
    time, _, last_id = page.partition("Z_")
    try:
        return datetime.strptime(time, "%Y%m%dT%H%M%S.%f"), last_id
    except ValueError:
        raise Problem(422, "bad_page", "`page` should be the `next` of an earlier page.") from None
