"""Learners, classes, and who is in which."""

from sqlalchemy import BigInteger
from sqlalchemy.orm import Mapped, mapped_column

from wellheard_app.tables.base import GivenId, Now, Table, owner


class Learner(Table):
    __tablename__ = "learners"

    id: Mapped[GivenId]
    name: Mapped[str | None]
    first_language: Mapped[str | None]
    created_at: Mapped[Now]
    change: Mapped[int] = mapped_column(BigInteger, default=0)
    """The number of the last change to the learner or to their results."""
    known_to_staff: Mapped[bool] = mapped_column(default=False)
    """Whether a teacher or an admin has named them. If so, no app can delete this row."""


class Class(Table):
    __tablename__ = "classes"

    id: Mapped[GivenId]
    name: Mapped[str | None]
    created_at: Mapped[Now]


class Enrolment(Table):
    __tablename__ = "enrolments"

    class_id: Mapped[GivenId] = mapped_column(owner("classes.id"))
    learner_id: Mapped[GivenId] = mapped_column(owner("learners.id"), index=True)
