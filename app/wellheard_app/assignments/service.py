"""Sets, changes, copies and deletes assignments."""

from collections import defaultdict
from collections.abc import Sequence

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from wellheard.content.topic import check_prompt
from wellheard.errors import TextError
from wellheard.text.choices import read_choices
from wellheard.text.words import check_text
from wellheard_app.access.caller import Caller
from wellheard_app.access.homework import managed_assignments
from wellheard_app.assignments import schemas
from wellheard_app.assignments.schemas import AssignmentChange, CopyRequest, NewAssignment, NewItem
from wellheard_app.classes.service import find_class, member_ids
from wellheard_app.platform.changes import lock_writes, next_change
from wellheard_app.platform.errors import InvalidError, not_found
from wellheard_app.tables import Assignee, Assignment, Item

# The limit of one upload's text, since working out the sounds of words takes time.
MAX_CHARACTERS_IN_ALL = 20_000


def find_assignment(session: Session, caller: Caller, assignment_id: str) -> Assignment:
    wanted = select(Assignment).where(Assignment.id == assignment_id, managed_assignments(caller))
    if assignment := session.scalar(wanted):
        return assignment
    raise not_found("assignment")


def describe_assignments(
    session: Session, assignments: Sequence[Assignment]
) -> list[schemas.Assignment]:
    items, chosen = defaultdict(list), defaultdict(list)
    theirs = select(Item).where(Item.assignment_id.in_([each.id for each in assignments]))
    for item in session.scalars(theirs.order_by(Item.position)):
        items[item.assignment_id].append(item)
    if for_some := [each.id for each in assignments if not each.for_everyone]:
        assignees = select(Assignee).where(Assignee.assignment_id.in_(for_some))
        for assignee in session.scalars(assignees.order_by(Assignee.learner_id)):
            chosen[assignee.assignment_id].append(assignee.learner_id)
    return [
        schemas.Assignment.model_validate(
            vars(each)
            | {"items": items[each.id], "learners": None if each.for_everyone else chosen[each.id]}
        )
        for each in assignments
    ]


def describe_assignment(session: Session, caller: Caller, assignment_id: str) -> schemas.Assignment:
    return describe_assignments(session, [find_assignment(session, caller, assignment_id)])[0]


def create_assignment(
    session: Session, caller: Caller, class_id: str, wanted: NewAssignment
) -> schemas.Assignment:
    _check_items(wanted.items)
    change = next_change(session)
    find_class(session, caller, class_id)
    details = wanted.model_dump(exclude={"items", "learners"})
    assignment = Assignment(**details, class_id=class_id, for_everyone=True, change=change)
    session.add(assignment)
    session.flush()
    _set_learners(session, assignment, wanted.learners)
    _set_items(session, assignment, wanted.items)
    session.commit()
    return describe_assignments(session, [assignment])[0]


def update_assignment(
    session: Session, caller: Caller, assignment_id: str, wanted: AssignmentChange
) -> schemas.Assignment:
    _check_items(wanted.items or [])
    change = next_change(session)
    assignment = find_assignment(session, caller, assignment_id)
    assignment.change = change
    assignment.title = wanted.title or assignment.title
    for field in wanted.model_fields_set & {"instructions", "due_at", "accent"}:
        setattr(assignment, field, getattr(wanted, field))
    if "learners" in wanted.model_fields_set:
        _set_learners(session, assignment, wanted.learners)
    if wanted.items:
        _set_items(session, assignment, wanted.items)
    session.commit()
    return describe_assignments(session, [assignment])[0]


def copy_assignment(
    session: Session, caller: Caller, assignment_id: str, wanted: CopyRequest
) -> schemas.Assignment:
    original = describe_assignment(session, caller, assignment_id)
    copy = NewAssignment(
        **original.model_dump(include={"title", "instructions", "accent"}),
        due_at=wanted.due_at,
        items=[NewItem.model_validate(item) for item in original.items],
    )
    return create_assignment(session, caller, wanted.class_id, copy)


def delete_assignment(session: Session, caller: Caller, assignment_id: str) -> None:
    lock_writes(session)
    session.delete(find_assignment(session, caller, assignment_id))
    session.commit()


def _check_items(items: Sequence[NewItem]) -> None:
    """A text that cannot be scored is refused now, while the teacher is there to correct it."""
    length = sum(len(text) for item in items for text in item.choices or [item.text or ""])
    if length > MAX_CHARACTERS_IN_ALL:
        detail = (
            f"The items have {length:,} characters, and the limit is {MAX_CHARACTERS_IN_ALL:,}."
        )
        raise InvalidError("text_too_long", detail)
    for number, item in enumerate(items, start=1):
        try:
            if item.choices:
                read_choices(item.choices)
            elif item.text:
                check_text(item.text)
            elif item.prompt:
                check_prompt(item.prompt, has_text=False)
        except TextError as error:
            raise InvalidError(error.code, f"Item {number}: {error.message}") from None


def _set_learners(session: Session, assignment: Assignment, learners: list[str] | None) -> None:
    chosen = set(learners or [])
    if strangers := chosen - set(session.scalars(member_ids(assignment.class_id))):
        raise InvalidError("not_in_class", f'The learner "{min(strangers)}" is not in this class.')
    assignment.for_everyone = learners is None
    session.execute(delete(Assignee).filter_by(assignment_id=assignment.id))
    session.add_all(Assignee(assignment_id=assignment.id, learner_id=each) for each in chosen)


def _set_items(session: Session, assignment: Assignment, wanted: Sequence[NewItem]) -> None:
    """An item that is still wanted is kept, and its tries with it."""
    old = select(Item).filter_by(assignment_id=assignment.id).order_by(Item.position)
    unused = {item: NewItem.model_validate(item) for item in session.scalars(old)}
    for position, content in enumerate(wanted):
        same = (item for item in unused if unused[item].model_dump() == content.model_dump())
        item = next(same, None) or Item(assignment_id=assignment.id, **content.model_dump())
        unused.pop(item, None)
        item.position = position
        session.add(item)
    for item in unused:
        session.delete(item)
