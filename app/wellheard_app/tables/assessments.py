"""Recordings, and what is derived from them."""

from datetime import datetime

from sqlalchemy import JSON, BigInteger, Index, Text, false
from sqlalchemy.orm import Mapped, mapped_column

from wellheard.report import Accent
from wellheard_app.tables.base import Document, GivenId, NewId, Now, State, Table, link, owner


class Assessment(Table):
    __tablename__ = "assessments"
    __table_args__ = (
        *(Index(None, column, "recorded_at") for column in ["learner_id", "class_id", "key_id"]),
        *(Index(None, column, "change") for column in ["learner_id", "class_id", "key_id"]),
        Index(None, "audio_kept", "created_at"),
    )

    id: Mapped[NewId]
    """Also the name of its audio in the audio store."""
    state: Mapped[State] = mapped_column(default="queued")
    change: Mapped[int] = mapped_column(BigInteger, index=True)
    key_id: Mapped[str | None] = mapped_column(link("keys.id"))
    teacher_id: Mapped[str | None] = mapped_column(link("teachers.id"))
    learner_id: Mapped[str | None] = mapped_column(owner("learners.id"))
    class_id: Mapped[str | None] = mapped_column(link("classes.id"))
    class_deleted: Mapped[bool] = mapped_column(default=False, server_default=false())
    """It was sent to a class that is gone, and is not passed on to the learner's other classes."""
    exercise: Mapped[str | None]
    listener: Mapped[bool] = mapped_column(default=False)
    duration_s: Mapped[float]
    audio_kept: Mapped[bool] = mapped_column(default=True)
    recorded_at: Mapped[Now] = mapped_column(index=True)
    created_at: Mapped[Now]
    finished_at: Mapped[datetime | None]
    idempotency_hash: Mapped[str | None] = mapped_column(unique=True)
    upload_hash: Mapped[str | None]
    score: Mapped[float | None]
    """Comprehensibility as the report gave it."""
    unscorable: Mapped[str | None]
    """The report's reason for giving no scores."""
    extractor: Mapped[str | None]
    measures: Mapped[Document | None]
    """The raw measures. They can be extracted again; the report never changes."""
    error: Mapped[Document | None]
    text: Mapped[str | None]
    choices: Mapped[list[str] | None] = mapped_column(JSON(none_as_null=True))
    prompt: Mapped[str | None]
    accent: Mapped[Accent | None] = mapped_column(Text)
    caller_metadata: Mapped[Document | None]
    report: Mapped[Document | None] = mapped_column(deferred=True)


class Deletion(Table):
    """What is left of a deleted assessment: its id, and who should hear of it when they poll."""

    __tablename__ = "deletions"
    __table_args__ = (Index(None, "key_id", "change"),)

    change: Mapped[int] = mapped_column(BigInteger, primary_key=True, autoincrement=False)
    id: Mapped[str]
    key_id: Mapped[str | None] = mapped_column(link("keys.id"))
    teacher_id: Mapped[str | None] = mapped_column(link("teachers.id"))
    learner_id: Mapped[str | None] = mapped_column(link("learners.id"), index=True)
    class_id: Mapped[str | None] = mapped_column(link("classes.id"))


class SoundCounts(Table):
    """One recording's phone confusions, as one source heard them."""

    __tablename__ = "sound_counts"

    assessment_id: Mapped[GivenId] = mapped_column(owner("assessments.id"))
    source: Mapped[GivenId]
    cells: Mapped[bytes]
    word_count: Mapped[int]
    word_errors: Mapped[int]
    model: Mapped[str | None]


class LooseAudio(Table):
    """Audio that no assessment owns, noted so that it is removed even after a crash."""

    __tablename__ = "loose_audio"

    name: Mapped[GivenId]
    remove_at: Mapped[Now]
    is_orphan: Mapped[bool] = mapped_column(default=False, server_default=false())
    """Found in the audio store with no row, as after a restore, so nothing says whose it is."""
