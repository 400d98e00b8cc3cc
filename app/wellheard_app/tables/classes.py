"""Learners, classes, and who is in which."""

from sqlalchemy import BigInteger, ForeignKeyConstraint, Text, false
from sqlalchemy.orm import Mapped, mapped_column

from wellheard.report import Accent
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
    accent: Mapped[Accent | None] = mapped_column(Text)
    created_at: Mapped[Now]


class Enrolment(Table):
    __tablename__ = "enrolments"

    class_id: Mapped[GivenId] = mapped_column(owner("classes.id"))
    learner_id: Mapped[GivenId] = mapped_column(owner("learners.id"), index=True)
    knows_name: Mapped[bool] = mapped_column(default=False, server_default=false())
    """Whether the class's teachers may see the learner's name and first language."""
    link_key_id: Mapped[str | None]
    """The key behind the learner's link, if that link opens this class's homework."""


ANY_SENDER = ""


class Sharing(Table):
    """Shows a class the recordings of its learner that one sender sent with no class."""

    __tablename__ = "sharings"
    __table_args__ = (
        ForeignKeyConstraint(
            ["class_id", "learner_id"],
            ["enrolments.class_id", "enrolments.learner_id"],
            ondelete="CASCADE",
        ),
    )

    learner_id: Mapped[GivenId]
    class_id: Mapped[GivenId]
    sender: Mapped[GivenId]
    """A key's id, a teacher's id, or `ANY_SENDER`."""
