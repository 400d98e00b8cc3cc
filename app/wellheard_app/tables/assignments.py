"""Homework, learners' tries at it, teachers' comments, and what the model voice has said."""

from datetime import datetime
from typing import Literal

from sqlalchemy import JSON, BigInteger
from sqlalchemy.orm import Mapped, mapped_column

from wellheard.report import Accent
from wellheard_app.tables.base import GivenId, NewId, Now, Table, link, owner

ItemKind = Literal["read", "words", "pair", "prompt"]
Verdict = Literal["right", "wrong"]


class Assignment(Table):
    __tablename__ = "assignments"

    id: Mapped[NewId]
    class_id: Mapped[str] = mapped_column(owner("classes.id"), index=True)
    title: Mapped[str]
    instructions: Mapped[str | None]
    due_at: Mapped[datetime | None]
    accent: Mapped[Accent | None]
    for_everyone: Mapped[bool]
    """If so, it is also for those who join the class later. If not, it is for its assignees."""
    change: Mapped[int] = mapped_column(BigInteger)
    created_at: Mapped[Now]


class Assignee(Table):
    __tablename__ = "assignees"

    assignment_id: Mapped[GivenId] = mapped_column(owner("assignments.id"))
    learner_id: Mapped[GivenId] = mapped_column(owner("learners.id"), index=True)


class Item(Table):
    """One thing to record. Only its position ever changes, so its tries can be compared."""

    __tablename__ = "items"

    id: Mapped[NewId]
    assignment_id: Mapped[str] = mapped_column(owner("assignments.id"), index=True)
    position: Mapped[int]
    kind: Mapped[ItemKind]
    text: Mapped[str | None]
    choices: Mapped[list[str] | None] = mapped_column(JSON(none_as_null=True))
    prompt: Mapped[str | None]


class Attempt(Table):
    """A recording that was made for an item."""

    __tablename__ = "attempts"

    assessment_id: Mapped[GivenId] = mapped_column(owner("assessments.id"))
    item_id: Mapped[str] = mapped_column(owner("items.id"), index=True)
    mark: Mapped[int | None]
    """Out of 100. Null until it is scored, and if it does not count as doing the item."""


class Comment(Table):
    __tablename__ = "comments"

    id: Mapped[NewId]
    assessment_id: Mapped[str] = mapped_column(owner("assessments.id"), index=True)
    teacher_id: Mapped[str | None] = mapped_column(link("teachers.id"))
    word: Mapped[int | None]
    """A position in the report's words, or null for the whole recording."""
    text: Mapped[str | None]
    verdict: Mapped[Verdict | None]
    created_at: Mapped[Now]


class Speech(Table):
    """A cache. It names no caller, and holds the text only as a hash and as sound."""

    __tablename__ = "speech"

    hash: Mapped[GivenId]
    mp3: Mapped[bytes]
    created_at: Mapped[Now] = mapped_column(index=True)
