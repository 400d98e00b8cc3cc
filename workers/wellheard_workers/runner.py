"""Does the work that claimed tickets stand for, and commits the results."""

import logging
import time
from collections.abc import Sequence
from typing import TYPE_CHECKING

from sqlalchemy import select
from sqlalchemy.exc import OperationalError

from wellheard.errors import WellheardError
from wellheard.report import Report
from wellheard_app.store import Store, assessments, health, jobs, queue, results
from wellheard_app.store.changes import next_change
from wellheard_app.store.models import live_regression
from wellheard_app.store.tables import Assessment, Job, Ticket, now
from wellheard_workers.extraction import run_extraction
from wellheard_workers.jobs import Finished, Handler, JobContext
from wellheard_workers.retraining import run_retraining
from wellheard_workers.study import run_study_job

if TYPE_CHECKING:
    from wellheard import Assessor

HANDLERS: dict[str, Handler] = {
    "retrain": run_retraining,
    "extract": run_extraction,
    "study": run_study_job,
}
OUTAGE_PAUSE_SECONDS = 5
COMMIT_TRIES = 60

GAVE_UP = WellheardError(
    "worker_failed",
    f"The worker crashed or ran out of time on this, {queue.MAX_ATTEMPTS} times in a row.",
)
AUDIO_MISSING = WellheardError("audio_missing", "The audio is not in the worker's audio store.")

log = logging.getLogger(__name__)

type Outcome = Report | WellheardError


def run(store: Store, assessor: Assessor, tickets: Sequence[Ticket]) -> None:
    """Runs one job's slice, or one batch of recordings."""
    first = tickets[0]
    try:
        if first.attempts > queue.MAX_ATTEMPTS:
            _fail(store, first, GAVE_UP)
        elif first.job_id:
            _run_job(store, assessor, first)
        else:
            _score(store, assessor, tickets)
    except Exception as error:
        is_outage = _is_outage(error)
        for ticket in tickets:
            log.exception("The attempt failed", extra=log_fields(ticket))
        with store.transaction() as session:
            next_change(session)
            for ticket in tickets:
                pause = OUTAGE_PAUSE_SECONDS if is_outage else 0
                queue.give_back(session, ticket, pause, blameless=is_outage)


def log_fields(ticket: Ticket) -> dict[str, object]:
    return {
        "job_id": ticket.assessment_id or ticket.job_id,
        "request_id": ticket.request_id,
        "attempt": ticket.attempts,
    }


def _is_outage(error: Exception) -> bool:
    if isinstance(error, OperationalError):
        # SQLite raises the same type for a faulty statement, which no waiting will mend.
        return getattr(error.orig, "sqlite_errorname", None) != "SQLITE_ERROR"
    return isinstance(error, ConnectionError)


def _score(store: Store, assessor: Assessor, tickets: Sequence[Ticket]) -> None:
    from wellheard.pipeline.assessor import Request

    claimed_at = now()
    by_id = {ticket.assessment_id: ticket for ticket in tickets}
    with store.session() as session:
        wanted = select(Assessment.id, Assessment.text, Assessment.listener)
        rows = session.execute(wanted.where(Assessment.id.in_(by_id))).all()
        regression = live_regression(session)
    requests = {}
    for assessment_id, text, listener in rows:
        try:
            with store.audio.open(assessment_id) as audio:
                requests[by_id[assessment_id]] = Request(audio.read(), text, listener)
        except FileNotFoundError:
            # Another worker may have it, as when hosts were given no shared audio by mistake.
            _retry_or_fail(store, by_id[assessment_id], AUDIO_MISSING)
    if not requests:
        return

    outcomes = assessor.assess_many(list(requests.values()), regression=regression)
    queued_s = sum((claimed_at - ticket.queued_at).total_seconds() for ticket in requests)
    stage_seconds = {"queue": queued_s, **assessor.stage_seconds}
    _commit(store, dict(zip(requests, outcomes, strict=True)), stage_seconds)


def _commit(store: Store, outcomes: dict[Ticket, Outcome], stage_seconds: dict[str, float]) -> None:
    """Holds on to finished work for as long as a database takes to restart."""
    for tries_left in reversed(range(COMMIT_TRIES)):
        try:
            with store.transaction() as session:
                saved = [
                    ticket
                    for ticket, outcome in outcomes.items()
                    if assessments.finish(session, ticket, outcome)
                ]
                health.add_stage_times(session, stage_seconds, len(outcomes))
            break
        except OperationalError:
            if not tries_left:
                raise
            time.sleep(1)
    results.announce(store, [str(ticket.assessment_id) for ticket in saved])
    for ticket in saved:
        outcome = outcomes[ticket]
        ending = outcome.code if isinstance(outcome, WellheardError) else outcome.status
        log.info("Finished", extra=log_fields(ticket) | {"outcome": ending})


def _run_job(store: Store, assessor: Assessor, ticket: Ticket) -> None:
    try:
        with store.session() as session:
            job = session.get_one(Job, ticket.job_id)
            context = JobContext(job.id, job.params, job.progress, session, store.audio, assessor)
            step = HANDLERS[job.kind](context)
            if isinstance(step, Finished):
                is_first = jobs.finish_job(session, ticket, step.result)
                log.info("Finished", extra=log_fields(ticket) | {"outcome": job.kind})
            else:
                is_first = jobs.continue_job(session, ticket, step.progress)
            if is_first:
                session.commit()
    except WellheardError as error:
        _fail(store, ticket, error)


def _retry_or_fail(store: Store, ticket: Ticket, error: WellheardError) -> None:
    if ticket.attempts >= queue.MAX_ATTEMPTS:
        _fail(store, ticket, error)
        return
    with store.transaction() as session:
        queue.give_back(session, ticket, OUTAGE_PAUSE_SECONDS, blameless=False)


def _fail(store: Store, ticket: Ticket, error: WellheardError) -> None:
    if ticket.assessment_id:
        _commit(store, {ticket: error}, {})
        return
    with store.transaction() as session:
        jobs.finish_job(session, ticket, error)
    log.warning("Finished", extra=log_fields(ticket) | {"outcome": error.code})
