"""Learners' tries at items, summed up."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import ColumnElement, Row, select
from sqlalchemy.orm import Session

from wellheard_app.access.caller import Caller
from wellheard_app.access.rules import visible_assessments
from wellheard_app.assessments.attempts import find_item
from wellheard_app.assignments.schemas import ItemResult, Progress, Try, TryList
from wellheard_app.tables import Assessment, Attempt, State

type TryRow = Row[str | None, str, str, datetime, State, float | None, int | None]

_TRIES = (
    select(
        Assessment.learner_id,
        Attempt.item_id,
        Assessment.id,
        Assessment.recorded_at,
        Assessment.state,
        Assessment.score,
        Attempt.mark,
    )
    .join_from(Attempt, Assessment)
    .order_by(Assessment.recorded_at, Assessment.id)
)


def find_tries(
    session: Session, *conditions: ColumnElement[bool]
) -> defaultdict[tuple[str | None, str], list[TryRow]]:
    """By learner and item, oldest first."""
    tries = defaultdict(list)
    for row in session.connection().execute(_TRIES.where(*conditions)).all():
        tries[row[0], row[1]].append(row)
    return tries


def list_tries(session: Session, caller: Caller, item_id: str, learner_id: str | None) -> TryList:
    learner_id = learner_id or caller.learner_id
    find_item(session, caller, item_id, learner_id)
    theirs = Assessment.learner_id == learner_id, visible_assessments(caller)
    tries = find_tries(session, Attempt.item_id == item_id, *theirs)
    return TryList(items=[_describe(row) for row in tries[learner_id, item_id]])


def item_result(item_id: str, tries: Sequence[TryRow]) -> ItemResult:
    """An item is done once a try has a mark. Of equal tries, the later is the best."""
    if not tries:
        return ItemResult(item=item_id, state="not_started", tries=0, best=None, latest=None)
    marked = [row for row in reversed(tries) if row[-1] is not None]
    best = max(marked, key=lambda row: (row[-2] or 0, row[-1] or 0), default=None)
    latest = _describe(tries[-1])
    return ItemResult(
        item=item_id,
        state="done" if best else "started",
        tries=len(tries),
        best=best and (latest if best is tries[-1] else _describe(best)),
        latest=latest,
    )


def overall_progress(results: Sequence[ItemResult]) -> Progress:
    states = {result.state for result in results}
    return states.pop() if len(states) == 1 else "started"


def _describe(row: TryRow) -> Try:
    *_, assessment, recorded_at, state, score, mark = row
    return Try(assessment=assessment, recorded_at=recorded_at, state=state, score=score, mark=mark)
