"""What a teacher sees of homework: a class's list, and the grid of learners by items."""

from collections import Counter
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

from sqlalchemy import Select, bindparam, func, select
from sqlalchemy.orm import Session

from wellheard.spreadsheet import write_table
from wellheard_app.access.caller import AnyCaller, Caller, Role
from wellheard_app.access.homework import is_set_for, managed_assignments
from wellheard_app.assignments.schemas import (
    AssignmentList,
    AssignmentSummary,
    LearnerResult,
    Results,
)
from wellheard_app.assignments.service import describe_assignments
from wellheard_app.assignments.tries import find_tries, item_result, overall_progress
from wellheard_app.classes.learners import details_for
from wellheard_app.classes.service import find_class
from wellheard_app.platform.errors import not_found
from wellheard_app.tables import Assessment, Assignment, Attempt, Enrolment, Item, Learner

EXPORT_COLUMNS = [
    *("learner", "name", "item", "kind", "text", "state", "tries"),
    *("best_score", "best_mark", "latest_score", "latest_mark", "latest_at_utc"),
]

_ASSIGNED = (
    select(Learner.id, Learner.change, Assignment.id.label("assignment_id"))
    .join_from(Assignment, Enrolment, Enrolment.class_id == Assignment.class_id)
    .join(Learner)
    .where(is_set_for(Learner.id))
    .order_by(Learner.id)
)


class GridState(NamedTuple):
    """All that an idle poll reads. Any change to the grid changes one of these."""

    assignment_change: int
    class_size: int
    learners_change: int

    @property
    def last_change(self) -> int:
        return max(self.assignment_change, self.learners_change)


def grid_state(session: Session, caller: Caller, assignment_id: str) -> GridState:
    wanted = caller.parameters | {"assignment": assignment_id}
    if state := session.connection().execute(_state_query(caller.role), wanted).first():
        return GridState(*state)
    raise not_found("assignment")


@cache
def _state_query(role: Role) -> Select[int, int, int]:
    return (
        select(
            Assignment.change, func.count(Learner.id), func.coalesce(func.max(Learner.change), 0)
        )
        .outerjoin_from(Assignment, Enrolment, Enrolment.class_id == Assignment.class_id)
        .outerjoin(Learner)
        .where(Assignment.id == bindparam("assignment"), managed_assignments(AnyCaller(role)))
        .group_by(Assignment.id)
    )


@cache
def _members_query(role: Role) -> Select[*tuple[Any, ...]]:
    named = _ASSIGNED.add_columns(*details_for(AnyCaller(role)))
    return named.where(Assignment.id == bindparam("assignment"))


def grid(
    session: Session, caller: Caller, assignment_id: str, state: GridState, since: int | None = None
) -> Results:
    if (found := session.get(Assignment, assignment_id)) is None:
        raise not_found("assignment")
    (assignment,) = describe_assignments(session, [found])
    wanted = caller.parameters | {"assignment": assignment_id}
    members = session.connection().execute(_members_query(caller.role), wanted).all()
    # An edit changes every row, and a cursor from the future dates from before a restored backup.
    is_current = since is not None and state.assignment_change <= since <= state.last_change
    changed = [each for each in members if not is_current or each.change > (since or 0)]
    tries = find_tries(
        session,
        Attempt.item_id.in_([item.id for item in assignment.items]),
        Assessment.learner_id.in_([member.id for member in changed]),
    )
    learners = []
    for member in changed:
        items = [item_result(item.id, tries[member.id, item.id]) for item in assignment.items]
        learners.append(
            LearnerResult(
                learner=member.id, name=member.name, state=overall_progress(items), items=items
            )
        )
    return Results(
        assignment=assignment,
        cursor=str(state.last_change),
        members=[member.id for member in members],
        learners=learners,
    )


def list_assignments(session: Session, caller: Caller, class_id: str) -> AssignmentList:
    find_class(session, caller, class_id)
    in_class = Assignment.class_id == class_id
    newest_first = select(Assignment).where(in_class).order_by(Assignment.created_at.desc())
    assignments = describe_assignments(session, session.scalars(newest_first).all())
    assigned = [(row.assignment_id, row.id) for row in session.execute(_ASSIGNED.where(in_class))]
    marked = (
        select(Item.assignment_id, Assessment.learner_id, func.count(Item.id.distinct()))
        .join_from(Attempt, Item)
        .join(Assignment)
        .join_from(Attempt, Assessment)
        .where(in_class, Attempt.mark.is_not(None))
        .group_by(Item.assignment_id, Assessment.learner_id)
    )
    items_done = {(work, learner): count for work, learner, count in session.execute(marked)}
    sizes = Counter(work for work, _ in assigned)
    by_count = Counter((work, items_done.get((work, learner))) for work, learner in assigned)
    return AssignmentList(
        items=[
            AssignmentSummary(
                **dict(each), assigned=sizes[each.id], done=by_count[each.id, len(each.items)]
            )
            for each in assignments
        ]
    )


def grid_table(session: Session, caller: Caller, assignment_id: str) -> bytes:
    results = grid(session, caller, assignment_id, grid_state(session, caller, assignment_id))
    return write_table(EXPORT_COLUMNS, _export_rows(results))


def _export_rows(results: Results) -> Iterator[list[object]]:
    for learner in results.learners:
        cells = zip(results.assignment.items, learner.items, strict=True)
        for number, (item, result) in enumerate(cells, start=1):
            best, latest = result.best, result.latest
            yield [
                *(learner.learner, learner.name, number, item.kind, item.text or item.prompt),
                *(result.state, result.tries, best and best.score, best and best.mark),
                *(latest and latest.score, latest and latest.mark),
                latest and f"{latest.recorded_at:%Y-%m-%d %H:%M:%S}",
            ]
