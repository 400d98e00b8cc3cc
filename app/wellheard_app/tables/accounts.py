"""Teachers, keys and tokens."""

from datetime import datetime
from typing import Literal

from sqlalchemy.orm import Mapped, mapped_column

from wellheard_app.tables.base import GivenId, NewId, Now, Table, link, owner

KeyRole = Literal["admin", "teacher", "app"]


class Teacher(Table):
    __tablename__ = "teachers"

    id: Mapped[GivenId]
    name: Mapped[str | None]
    password_hash: Mapped[str | None]
    created_at: Mapped[Now]


class TeacherClass(Table):
    __tablename__ = "teacher_classes"

    teacher_id: Mapped[GivenId] = mapped_column(owner("teachers.id"))
    class_id: Mapped[GivenId] = mapped_column(owner("classes.id"))


class Key(Table):
    """Keys are revoked and never deleted, since assessments name the key that submitted them."""

    __tablename__ = "keys"

    id: Mapped[NewId]
    hash: Mapped[str] = mapped_column(unique=True)
    role: Mapped[KeyRole]
    name: Mapped[str | None]
    """In the key behind a learner's link, who made the link, as `Caller.sender` names them."""
    teacher_id: Mapped[str | None] = mapped_column(link("teachers.id"))
    created_at: Mapped[Now]
    revoked_at: Mapped[datetime | None]


class Token(Table):
    """A learner's token, or the cookie of a sign-in."""

    __tablename__ = "tokens"

    hash: Mapped[GivenId]
    kind: Mapped[Literal["learner", "sign_in"]]
    key_id: Mapped[str | None] = mapped_column(owner("keys.id"))
    teacher_id: Mapped[str | None] = mapped_column(owner("teachers.id"))
    learner_id: Mapped[str | None] = mapped_column(owner("learners.id"))
    class_id: Mapped[str | None] = mapped_column(owner("classes.id"))
    expires_at: Mapped[datetime] = mapped_column(index=True)
