"""Work that is waiting, and the workers that do it."""

from datetime import datetime

from sqlalchemy import BigInteger
from sqlalchemy.orm import Mapped, mapped_column

from wellheard_app.tables.base import Document, GivenId, NewId, Now, State, Table, owner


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
