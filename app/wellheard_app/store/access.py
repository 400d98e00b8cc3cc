"""Who is calling, and what they may see. Every query for a caller filters by these rules."""

from dataclasses import dataclass
from typing import Literal

from sqlalchemy import (
    ColumnElement,
    Select,
    Text,
    and_,
    bindparam,
    exists,
    false,
    or_,
    select,
    true,
)
from sqlalchemy.orm import aliased

from wellheard_app.store.tables import Assessment, Class, Deletion, Enrolment, Learner, TeacherClass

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

    @property
    def is_staff(self) -> bool:
        return self.role in ("admin", "teacher")

    @property
    def parameters(self) -> dict[str, str | None]:
        """What a query that was built for `AnyOf` this role is run with."""
        return {"key": self.key_id, "teacher": self.teacher_id, "token_learner": self.learner_id}


@dataclass(frozen=True)
class AnyOf:
    """Stands for any caller with a role, since building a query costs more than running it."""

    role: Role
    key_id = bindparam("key", type_=Text)
    teacher_id = bindparam("teacher", type_=Text)
    learner_id = bindparam("token_learner", type_=Text)


def visible_assessments(
    principal: Principal | AnyOf, row: type[Assessment | Deletion] = Assessment
) -> ColumnElement[bool]:
    match principal.role:
        case "admin":
            return true()
        case "app":
            return row.key_id == principal.key_id
        case "learner":
            return and_(row.key_id == principal.key_id, row.learner_id == principal.learner_id)
        case "teacher":
            theirs = or_(
                row.learner_id.in_(_learners_of(principal)), row.teacher_id == principal.teacher_id
            )
            return or_(
                row.class_id.in_(_classes_of(principal)), and_(row.class_id.is_(None), theirs)
            )


def visible_deletions(principal: Principal) -> ColumnElement[bool]:
    visible = visible_assessments(principal, Deletion)
    if principal.role == "teacher":
        # Nothing says who taught a deleted learner, so every teacher gets these bare ids.
        return or_(visible, and_(Deletion.class_id.is_(None), Deletion.learner_id.is_(None)))
    return visible


def visible_learners(principal: Principal | AnyOf) -> ColumnElement[bool]:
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


def visible_classes(principal: Principal | AnyOf) -> ColumnElement[bool]:
    if principal.role == "teacher":
        return Class.id.in_(_classes_of(principal))
    return true() if principal.role == "admin" else false()


def _classes_of(teacher: Principal | AnyOf) -> Select[str]:
    taught = aliased(TeacherClass)
    return select(taught.class_id).where(taught.teacher_id == teacher.teacher_id)


def _learners_of(teacher: Principal | AnyOf) -> Select[str]:
    enrolled = aliased(Enrolment)
    return select(enrolled.learner_id).where(enrolled.class_id.in_(_classes_of(teacher)))
