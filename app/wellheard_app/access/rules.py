"""What each caller may see and change. Every query for a caller filters by these conditions."""

from collections.abc import Collection

from sqlalchemy import ColumnElement, Select, and_, exists, false, or_, select, true
from sqlalchemy.orm import Session, aliased

from wellheard_app.access.caller import AnyCaller, Caller, Role
from wellheard_app.platform.errors import ForbiddenError
from wellheard_app.tables import Assessment, Class, Deletion, Enrolment, Learner, TeacherClass


def require_role(caller: Caller, *roles: Role) -> None:
    """An admin may do anything."""
    if caller.role != "admin" and caller.role not in roles:
        detail = f"This needs the role {' or '.join(['admin', *roles])}, not {caller.role}."
        raise ForbiddenError("wrong_role", detail)


def visible_assessments(
    caller: Caller | AnyCaller, row: type[Assessment | Deletion] = Assessment
) -> ColumnElement[bool]:
    match caller.role:
        case "admin":
            return true()
        case "app":
            return row.key_id == caller.key_id
        case "learner":
            return and_(row.key_id == caller.key_id, row.learner_id == caller.learner_id)
        case "teacher":
            theirs = or_(
                row.learner_id.in_(_learners_of(caller)), row.teacher_id == caller.teacher_id
            )
            return or_(row.class_id.in_(_classes_of(caller)), and_(row.class_id.is_(None), theirs))


def visible_deletions(caller: Caller) -> ColumnElement[bool]:
    visible = visible_assessments(caller, Deletion)
    if caller.role == "teacher":
        # Nothing says who taught a deleted learner, so every teacher gets these bare ids.
        return or_(visible, and_(Deletion.class_id.is_(None), Deletion.learner_id.is_(None)))
    return visible


def visible_learners(caller: Caller | AnyCaller) -> ColumnElement[bool]:
    match caller.role:
        case "admin":
            return true()
        case "app":
            sent = aliased(Assessment)
            return exists().where(sent.learner_id == Learner.id, sent.key_id == caller.key_id)
        case "learner":
            return Learner.id == caller.learner_id
        case "teacher":
            return Learner.id.in_(_learners_of(caller))


def visible_classes(caller: Caller | AnyCaller) -> ColumnElement[bool]:
    if caller.role == "teacher":
        return Class.id.in_(_classes_of(caller))
    return true() if caller.role == "admin" else false()


def learners_of_others(session: Session, caller: Caller, ids: Collection[str]) -> set[str]:
    """Those whom the caller may not enrol, since that would show them another teacher's work."""
    hidden = visible_assessments(caller).is_not(True)
    has_hidden_work = exists().where(Assessment.learner_id == Learner.id, hidden)
    is_enrolled = exists().where(Enrolment.learner_id == Learner.id)
    strangers = select(Learner.id).where(Learner.id.in_(ids), ~visible_learners(caller))
    return set(session.scalars(strangers.where(is_enrolled | has_hidden_work)))


def _classes_of(teacher: Caller | AnyCaller) -> Select[str]:
    taught = aliased(TeacherClass)
    return select(taught.class_id).where(taught.teacher_id == teacher.teacher_id)


def _learners_of(teacher: Caller | AnyCaller) -> Select[str]:
    enrolled = aliased(Enrolment)
    return select(enrolled.learner_id).where(enrolled.class_id.in_(_classes_of(teacher)))
