"""The tables. Deleting an assessment or a learner cascades to everything derived from it."""

import secrets
from datetime import UTC, datetime
from typing import Annotated, Any, ClassVar, Literal

from sqlalchemy import (
    JSON,
    BigInteger,
    DateTime,
    Dialect,
    ForeignKey,
    Index,
    MetaData,
    String,
    Text,
    TypeDecorator,
)
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column

State = Literal["queued", "running", "done", "failed"]
KeyRole = Literal["admin", "teacher", "app"]
Document = dict[str, Any]


def now() -> datetime:
    return datetime.now(UTC)


def new_id() -> str:
    return secrets.token_hex(12)


class UtcTime(TypeDecorator[datetime]):
    """SQLite drops time zones and Postgres answers in its own, so both are held to UTC."""

    impl = DateTime(timezone=True)
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and in_utc(value)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and in_utc(value)


def in_utc(time: datetime) -> datetime:
    return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)


def owner(column: str) -> ForeignKey:
    return ForeignKey(column, ondelete="CASCADE")


def link(column: str) -> ForeignKey:
    return ForeignKey(column, ondelete="SET NULL")


GivenId = Annotated[str, mapped_column(primary_key=True)]
NewId = Annotated[str, mapped_column(primary_key=True, default=new_id)]
Now = Annotated[datetime, mapped_column(default=now)]


class Table(DeclarativeBase):
    metadata = MetaData(
        naming_convention={
            "pk": "pk_%(table_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        }
    )
    type_annotation_map: ClassVar = {
        str: Text,
        datetime: UtcTime,
        Document: JSON(none_as_null=True),
        Literal: String(16),
    }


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


class Rating(Table):
    __tablename__ = "ratings"

    assessment_id: Mapped[GivenId] = mapped_column(owner("assessments.id"))
    rater: Mapped[GivenId]
    score: Mapped[float]
    rated_at: Mapped[Now]


class SoundCounts(Table):
    """One recording's phone confusions, as one source heard them."""

    __tablename__ = "sound_counts"

    assessment_id: Mapped[GivenId] = mapped_column(owner("assessments.id"))
    source: Mapped[GivenId]
    cells: Mapped[bytes]
    word_count: Mapped[int]
    word_errors: Mapped[int]
    model: Mapped[str | None]


class Annotation(Table):
    __tablename__ = "annotations"

    assessment_id: Mapped[GivenId] = mapped_column(owner("assessments.id"))
    canonical: Mapped[str]
    perceived: Mapped[str]
    created_at: Mapped[Now]


class Model(Table):
    __tablename__ = "models"

    version: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str] = mapped_column(unique=True)
    regression: Mapped[Document]
    statistics: Mapped[Document | None] = mapped_column(deferred=True)
    folds: Mapped[Document | None] = mapped_column(deferred=True)
    """Its copies from cross-validation, each fitted without some of the learners."""
    created_at: Mapped[Now]


class Activation(Table):
    __tablename__ = "activations"

    id: Mapped[int] = mapped_column(primary_key=True)
    model_version: Mapped[int | None] = mapped_column(owner("models.version"))
    """Null stands for the shipped default."""
    activated_at: Mapped[Now]


class Job(Table):
    """Background work: a retraining, an extraction or a study."""

    __tablename__ = "jobs"

    id: Mapped[NewId]
    kind: Mapped[str]
    state: Mapped[State] = mapped_column(default="queued")
    params: Mapped[Document]
    progress: Mapped[Document | None]
    result: Mapped[Document | None]
    error: Mapped[Document | None]
    created_at: Mapped[Now]
    finished_at: Mapped[datetime | None]


class StudySpeaker(Table):
    """One learner's part of a study's result, kept apart so that it is deleted with them."""

    __tablename__ = "study_speakers"

    job_id: Mapped[GivenId] = mapped_column(owner("jobs.id"))
    learner_id: Mapped[GivenId] = mapped_column(owner("learners.id"), index=True)
    result: Mapped[Document]


class Ticket(Table):
    """An assessment's or a job's place in the queue. It exists until that has its result."""

    __tablename__ = "tickets"

    id: Mapped[NewId]
    assessment_id: Mapped[str | None] = mapped_column(owner("assessments.id"), unique=True)
    job_id: Mapped[str | None] = mapped_column(owner("jobs.id"), unique=True)
    lane: Mapped[str] = mapped_column(index=True)
    seconds: Mapped[float]
    """The length of the recording, as a measure of the work."""
    turn: Mapped[datetime] = mapped_column(index=True)
    attempts: Mapped[int] = mapped_column(default=0)
    available_at: Mapped[Now]
    """When a worker may claim it: after the lease of the last one that did."""
    lease: Mapped[str | None]
    queued_at: Mapped[Now]
    request_id: Mapped[str | None]


class ChangeCounter(Table):
    """One row. See `changes.py`."""

    __tablename__ = "change_counter"

    id: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    value: Mapped[int] = mapped_column(BigInteger)


class LooseAudio(Table):
    """Audio that no assessment owns, noted so that it is removed even after a crash."""

    __tablename__ = "loose_audio"

    name: Mapped[GivenId]
    remove_at: Mapped[Now]


class Heartbeat(Table):
    __tablename__ = "heartbeats"

    worker: Mapped[GivenId]
    alive_until: Mapped[datetime]


class StageTime(Table):
    """Running totals over all workers, for the API's metrics."""

    __tablename__ = "stage_times"

    stage: Mapped[GivenId]
    seconds: Mapped[float]
    recordings: Mapped[int] = mapped_column(BigInteger)
