"""Does the work that claimed tickets stand for, and commits the results."""

import logging
import os
import re
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from sqlalchemy import select
from sqlalchemy.exc import OperationalError

from wellheard.errors import WellheardError
from wellheard.report import Report
from wellheard_app.assessments.requests import request_for
from wellheard_app.assessments.results import finish
from wellheard_app.calibration.models import (
    REMEASURING,
    RETRAINING,
    regression_for,
)
from wellheard_app.calibration.remeasuring import run_remeasuring
from wellheard_app.calibration.retraining import run_retraining
from wellheard_app.platform.changes import lock_writes
from wellheard_app.platform.errors import UnavailableError
from wellheard_app.platform.store import Store
from wellheard_app.queue.jobs import Finished, Handler, JobContext, continue_job, finish_job
from wellheard_app.queue.notifications import notify_finished
from wellheard_app.queue.tickets import MAX_ATTEMPTS, release
from wellheard_app.queue.workers import add_stage_times
from wellheard_app.speech.job import SPEECH, run_speech
from wellheard_app.studies.job import run_study_job
from wellheard_app.studies.service import STUDY
from wellheard_app.tables import Assessment, Job, Ticket, now

if TYPE_CHECKING:
    from wellheard import Assessor

HANDLERS: dict[str, Handler] = {
    RETRAINING: run_retraining,
    REMEASURING: run_remeasuring,
    STUDY: run_study_job,
    SPEECH: run_speech,
}
OUTAGE_PAUSE_SECONDS = 5
COMMIT_TRIES = 60

GAVE_UP = WellheardError(
    "worker_failed",
    f"The worker crashed or ran out of time on this, {MAX_ATTEMPTS} times in a row.",
)
AUDIO_MISSING = WellheardError("audio_missing", "The audio is not in the worker's audio store.")
AUDIO_FORBIDDEN = WellheardError("audio_forbidden", "The audio store refuses to give the audio.")

log = logging.getLogger(__name__)

type Outcome = Report | WellheardError


@dataclass(frozen=True)
class Runner:
    store: Store
    assessor: Assessor
    finished: Callable[[str], None] | None

    def run(self, tickets: Sequence[Ticket]) -> None:
        """Runs one job's slice, or one batch of recordings."""
        first = tickets[0]
        try:
            if first.attempts > MAX_ATTEMPTS:
                self._fail(first, GAVE_UP)
            elif first.job_id:
                self._run_job(first)
            else:
                self._score(tickets)
        except Exception as error:
            try:
                self._try_again_later(tickets, error)
            finally:
                if _is_gpu_fault(error):
                    log.error("The GPU failed, and only a new process can use it again")
                    os._exit(os.EX_SOFTWARE)

    def _try_again_later(self, tickets: Sequence[Ticket], error: Exception) -> None:
        is_outage = _is_outage(error)
        for ticket in tickets:
            log.error("The attempt failed", exc_info=error, extra=log_fields(ticket))
        with self.store.transaction() as session:
            lock_writes(session)
            for ticket in tickets:
                release(
                    session, ticket, OUTAGE_PAUSE_SECONDS if is_outage else 0, blameless=is_outage
                )

    def _score(self, tickets: Sequence[Ticket]) -> None:
        claimed_at = now()
        by_id = {ticket.assessment_id: ticket for ticket in tickets}
        with self.store.session() as session:
            assessments = session.scalars(select(Assessment).where(Assessment.id.in_(by_id))).all()
            regression = regression_for(session, self.assessor.regression)
        requests = {}
        for assessment in assessments:
            ticket = by_id[assessment.id]
            try:
                requests[ticket] = request_for(
                    assessment,
                    self.store.audio,
                )
            except FileNotFoundError:
                # Another worker may have it, as when hosts were given no shared audio by mistake.
                self._retry_or_fail(ticket, AUDIO_MISSING)
            except PermissionError:
                self._retry_or_fail(ticket, AUDIO_FORBIDDEN)
            except ConnectionError as outage:
                self._try_again_later([ticket], outage)
        if not requests:
            return

        outcomes = self.assessor.assess_many(list(requests.values()), regression=regression)
        queued_s = sum((claimed_at - ticket.queued_at).total_seconds() for ticket in requests)
        stage_seconds = {"queue": queued_s, **self.assessor.stage_seconds}
        self._commit(dict(zip(requests, outcomes, strict=True)), stage_seconds)

    def _commit(self, outcomes: dict[Ticket, Outcome], stage_seconds: dict[str, float]) -> None:
        """Holds on to finished work for as long as a database takes to restart."""
        for tries_left in reversed(range(COMMIT_TRIES)):
            try:
                with self.store.transaction() as session:
                    saved = [
                        ticket
                        for ticket, outcome in outcomes.items()
                        if finish(session, ticket, outcome)
                    ]
                    add_stage_times(session, stage_seconds, len(outcomes))
                break
            except OperationalError:
                if not tries_left:
                    raise
                time.sleep(1)
        notify_finished(self.store, [str(ticket.assessment_id) for ticket in saved])
        for ticket in saved:
            if self.finished:
                self.finished(str(ticket.assessment_id))
            outcome = outcomes[ticket]
            ending = outcome.code if isinstance(outcome, WellheardError) else outcome.status
            log.info("Finished", extra=log_fields(ticket) | {"outcome": ending})

    def _run_job(self, ticket: Ticket) -> None:
        try:
            with self.store.session() as session:
                job = session.get_one(Job, ticket.job_id)
                context = JobContext(
                    job.id,
                    job.params,
                    job.progress,
                    session,
                    self.store.audio,
                    self.assessor,
                    self.store.settings,
                )
                step = HANDLERS[job.kind](context)
                if isinstance(step, Finished):
                    is_first = finish_job(session, ticket, step.result)
                    log.info("Finished", extra=log_fields(ticket) | {"outcome": job.kind})
                else:
                    is_first = continue_job(session, ticket, step.progress)
                if is_first:
                    session.commit()
        except UnavailableError:
            raise
        except WellheardError as error:
            self._fail(ticket, error)

    def _retry_or_fail(self, ticket: Ticket, error: WellheardError) -> None:
        if ticket.attempts >= MAX_ATTEMPTS:
            self._fail(ticket, error)
            return
        with self.store.transaction() as session:
            release(session, ticket, OUTAGE_PAUSE_SECONDS, blameless=False)

    def _fail(self, ticket: Ticket, error: WellheardError) -> None:
        if ticket.assessment_id:
            self._commit({ticket: error}, {})
            return
        with self.store.transaction() as session:
            finish_job(session, ticket, error)
        log.warning("Finished", extra=log_fields(ticket) | {"outcome": error.code})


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
    return isinstance(error, ConnectionError | UnavailableError)


def _is_gpu_fault(error: Exception) -> bool:
    """Running out of memory is not one: it leaves CUDA usable."""
    is_cuda = re.search("CUDA error|CUBLAS_STATUS|CUDNN_STATUS|cuFFT error", str(error))
    return isinstance(error, RuntimeError) and bool(is_cuda)
