"""What each caller may see and change. Every query for a caller filters by these conditions.

Everyone sees what they sent, and a teacher also what was sent to their classes. Enrolling a
learner shows the class only what the enroller could see of them already: the name, and the
recordings that have no class. So no enrolment can reveal anything new.
"""

import re
from collections.abc import Collection
from typing import Any

from sqlalchemy import ColumnElement, Select, and_, exists, false, or_, select, true
from sqlalchemy.orm import Session, aliased

from wellheard_app.access.caller import AnyCaller, Caller, Role
from wellheard_app.platform.errors import ForbiddenError
from wellheard_app.platform.schemas import folded
from wellheard_app.tables import (
    ANY_SENDER,
    Assessment,
    Class,
    Deletion,
    Enrolment,
    Learner,
    Rating,
    Sharing,
    TeacherClass,
)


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
            own = and_(row.class_id.is_(None), row.teacher_id == caller.teacher_id)
            return or_(recorded_for(_classes_of(caller), row), own)


def recorded_for(
    class_ids: Collection[str] | Select[str], row: type[Assessment | Deletion] = Assessment
) -> ColumnElement[bool]:
    """The classes' recordings: those sent to them, and those with no class that they are shown."""
    enrolled = aliased(Enrolment)
    # `shared_with` implies this, which is here so that the learners' index can be used.
    of_members = row.learner_id.in_(
        select(enrolled.learner_id).where(enrolled.class_id.in_(class_ids))
    )
    return or_(
        row.class_id.in_(class_ids),
        and_(row.class_id.is_(None), of_members, shared_with(class_ids, row)),
    )


def shared_with(
    class_ids: Collection[Any] | Select[str], row: type[Assessment | Deletion]
) -> ColumnElement[bool]:
    """Whether a recording that has no class is shown to any of these classes."""
    shared = (
        exists()
        .where(
            Sharing.learner_id == row.learner_id,
            Sharing.class_id.in_(class_ids),
            or_(
                Sharing.sender == ANY_SENDER,
                Sharing.sender == row.key_id,
                Sharing.sender == row.teacher_id,
            ),
        )
        .correlate_except(Sharing)
    )
    return and_(shared, ~getattr(row, "class_deleted", false()))


def senders_seen_by(caller: Caller) -> Select[str, str]:
    """Each learner and sender whose recordings with no class a teacher's classes are shown."""
    return select(Sharing.learner_id, Sharing.sender).where(
        Sharing.class_id.in_(_classes_of(caller))
    )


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


def visible_details(caller: Caller | AnyCaller) -> ColumnElement[bool]:
    """Whether they may see and change a learner's name and first language."""
    if caller.role != "teacher":
        return true() if caller.role == "admin" else false()
    return or_(Learner.name.is_(None), Learner.id.in_(_learners_of(caller, by_name=True)))


def check_upload(
    session: Session, caller: Caller, learner_id: str | None, class_id: str | None
) -> None:
    """An app may name any class and learner, a teacher their own or new ones, a token its own."""
    if caller.role == "learner":
        wrong_learner, wrong_class = learner_id != caller.learner_id, class_id != caller.class_id
    elif caller.role == "teacher":
        recorded = exists().where(
            Assessment.learner_id == Learner.id, Assessment.teacher_id == caller.teacher_id
        )
        in_use = or_(
            *(exists().where(row.learner_id == Learner.id) for row in (Enrolment, Assessment))
        )
        strangers = select(Learner.id).where(in_use, ~visible_learners(caller), ~recorded)
        wrong_learner = bool(session.scalar(strangers.where(Learner.id == learner_id)))
        wrong_class = bool(
            session.scalar(select(Class.id).where(Class.id == class_id, ~visible_classes(caller)))
        )
    else:
        return
    if wrong_class:
        raise ForbiddenError("wrong_class", "That class is not one of yours.")
    if wrong_learner:
        raise ForbiddenError("wrong_learner", "That learner is not one of yours.")


def changeable_ratings(caller: Caller) -> ColumnElement[bool]:
    """A teacher's own ratings, and those that they entered for someone else."""
    if caller.role == "admin":
        return true()
    return or_(
        Rating.rater == caller.rater, Rating.entered_by.is_not_distinct_from(caller.teacher_id)
    )


def may_rate_as(caller: Caller, rater: str, teacher_ids: Collection[str]) -> bool:
    """A teacher may enter the ratings of anyone who has no sign-in of their own."""
    has_sign_in = rater in teacher_ids or re.fullmatch(r"admin-[0-9a-f]{6}", folded(rater))
    return caller.role == "admin" or rater == caller.rater or not has_sign_in


def _classes_of(teacher: Caller | AnyCaller) -> Select[str]:
    taught = aliased(TeacherClass)
    return select(taught.class_id).where(taught.teacher_id == teacher.teacher_id)


def _learners_of(teacher: Caller | AnyCaller, *, by_name: bool = False) -> Select[str]:
    enrolled = aliased(Enrolment)
    taught = select(enrolled.learner_id).where(enrolled.class_id.in_(_classes_of(teacher)))
    return taught.where(enrolled.knows_name) if by_name else taught
