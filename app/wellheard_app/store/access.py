"""Who is calling, and what they may see. Every query for a caller filters by these rules."""

from dataclasses import dataclass
from typing import Literal

from sqlalchemy import ColumnElement, Select, and_, exists, false, or_, select, true
from sqlalchemy.orm import aliased

from wellheard_app.store.tables import Assessment, Class, Enrolment, Learner, TeacherClass

Role = Literal["admin", "teacher", "app", "learner"]


@dataclass(frozen=True)
class Principal:
    role: Role
    key_id: str | None = None
    teacher_id: str | None = None
    learner_id: str | None = None
    """With `class_id`, what a learner's token is limited to."""
    class_id: str | None = None
    sign_in: str | None = None
    """The hash of the cookie, if the caller came with one."""

    @property
    def caller(self) -> str:
        """Whose share of the rate limit and of the queue a request uses."""
        if self.role == "teacher":
            return f"teacher/{self.teacher_id}"
        return f"key/{self.key_id}/{self.learner_id or ''}"


def visible_assessments(principal: Principal) -> ColumnElement[bool]:
    match principal.role:
        case "admin":
            return true()
        case "app":
            return Assessment.key_id == principal.key_id
        case "learner":
            own = Assessment.learner_id == principal.learner_id
            return and_(Assessment.key_id == principal.key_id, own)
        case "teacher":
            theirs = or_(
                Assessment.learner_id.in_(_learners_of(principal)),
                Assessment.teacher_id == principal.teacher_id,
            )
            return or_(
                Assessment.class_id.in_(_classes_of(principal)),
                and_(Assessment.class_id.is_(None), theirs),
            )


def visible_learners(principal: Principal) -> ColumnElement[bool]:
    match principal.role:
        case "admin":
            return true()
        case "app":
            sent = aliased(Assessment)
            return exists().where(sent.learner_id == Learner.id, sent.key_id == principal.key_id)
        case "learner":
            return Learner.id == principal.learner_id
        case "teacher":
            return Learner.id.in_(_learners_of(principal))


def visible_classes(principal: Principal) -> ColumnElement[bool]:
    if principal.role == "teacher":
        return Class.id.in_(_classes_of(principal))
    return true() if principal.role == "admin" else false()


def _classes_of(teacher: Principal) -> Select[str]:
    taught = aliased(TeacherClass)
    return select(taught.class_id).where(taught.teacher_id == teacher.teacher_id)


def _learners_of(teacher: Principal) -> Select[str]:
    enrolled = aliased(Enrolment)
    return select(enrolled.learner_id).where(enrolled.class_id.in_(_classes_of(teacher)))
