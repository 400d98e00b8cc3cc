"""Background jobs. They share the recordings' queue, and yield to them.

A job's handler does a few seconds' work. It then returns `Finished`, or `Unfinished` to be called
again after the recordings that are waiting. What it wrote through `session` commits with that
answer, or not at all; SQLite has one writer at a time, so it should work first and write last.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from sqlalchemy.orm import Session
from sqlalchemy.orm.attributes import flag_modified

from wellheard.errors import WellheardError
from wellheard_app.platform.audio import AudioStore
from wellheard_app.platform.errors import not_found
from wellheard_app.platform.settings import Settings
from wellheard_app.queue.doorbell import Doorbell
from wellheard_app.queue.tickets import add_ticket, take
from wellheard_app.tables import Document, Job, Ticket, now

if TYPE_CHECKING:
    from wellheard import Assessor

LANE = "jobs"


@dataclass(frozen=True)
class JobContext:
    job_id: str
    params: Document
    progress: Document | None
    """What the last slice left, or None in the first."""
    session: Session
    audio: AudioStore
    assessor: Assessor
    settings: Settings


class Finished(NamedTuple):
    result: Document


class Unfinished(NamedTuple):
    progress: Document


type Handler = Callable[[JobContext], Finished | Unfinished]


def start_job(session: Session, doorbell: Doorbell, kind: str, params: Document) -> Job:
    job = create_job(session, kind, params)
    session.commit()
    doorbell.ring()
    return job


def create_job(session: Session, kind: str, params: Document) -> Job:
    job = Job(kind=kind, params=params)
    session.add(job)
    session.flush()
    add_ticket(session, job, LANE)
    return job


def find_job(session: Session, kind: str, job_id: str) -> Job:
    job = session.get(Job, job_id)
    if job is None or job.kind != kind:
        raise not_found("job")
    return job


def finish_job(session: Session, ticket: Ticket, outcome: Document | WellheardError) -> bool:
    """Saves the result. False if another worker has done this slice already."""
    if not take(session, ticket):
        return False
    job = session.get_one(Job, ticket.job_id)
    job.finished_at = now()
    if isinstance(outcome, WellheardError):
        job.state, job.error = "failed", {"code": outcome.code, "message": outcome.message}
    else:
        job.state, job.result = "done", outcome
    return True


def continue_job(session: Session, ticket: Ticket, progress: Document) -> bool:
    """Saves a slice's progress, and queues the next. False if another worker has done so."""
    if not take(session, ticket):
        return False
    job = session.get_one(Job, ticket.job_id)
    job.progress = progress
    flag_modified(job, "progress")  # A handler may have changed the last progress in place.
    add_ticket(session, job, LANE)
    return True
