"""Background jobs. They share the recordings' queue, and yield to them."""

from sqlalchemy.orm import Session
from sqlalchemy.orm.attributes import flag_modified

from wellheard.errors import WellheardError
from wellheard_app.errors import not_found
from wellheard_app.store.queue import add_ticket, take
from wellheard_app.store.tables import Document, Job, Ticket, now

LANE = "jobs"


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
