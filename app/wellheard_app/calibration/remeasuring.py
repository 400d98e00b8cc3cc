"""The job that measures stored audio again, a few recordings at a time, after an upgrade."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import accumulate

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from wellheard.report import Report
from wellheard_app.calibration.rated import stale
from wellheard_app.platform.changes import mark_learner, next_change
from wellheard_app.queue.jobs import Finished, JobContext, Unfinished
from wellheard_app.tables import Assessment

SLICE_RECORDINGS = 16
SLICE_AUDIO_SECONDS = 60


def run_extraction(job: JobContext) -> Finished | Unfinished:
    progress = job.progress or {"last": "", "extracted": 0, "skipped": 0}
    waiting = stale_after(job.session, progress["last"], SLICE_RECORDINGS)
    if not waiting:
        return Finished(progress)
    totals = accumulate(assessment.duration_s for assessment in waiting)
    batch = waiting[: max(1, sum(total <= SLICE_AUDIO_SECONDS for total in totals))]
    reports = _assess(job, batch)
    replace_measures(job.session, reports)
    progress["extracted"] += len(reports)
    progress["skipped"] += len(batch) - len(reports)
    return Unfinished(progress | {"last": batch[-1].id})


def _assess(job: JobContext, batch: Sequence[Assessment]) -> dict[Assessment, Report]:
    """The new reports of those that still have their audio, and still get a score."""
    from wellheard.pipeline.assessor import Request

    requests = {}
    for assessment in batch:
        with suppress(FileNotFoundError), job.audio.open(assessment.id) as audio:
            requests[assessment] = Request(audio.read(), assessment.text)
    outcomes = job.assessor.assess_many(list(requests.values())) if requests else []
    return {
        assessment: outcome
        for assessment, outcome in zip(requests, outcomes, strict=True)
        if isinstance(outcome, Report) and outcome.comprehensibility
    }


def stale_after(session: Session, last_id: str, limit: int) -> Sequence[Assessment]:
    following = select(Assessment).where(stale(), Assessment.id > last_id)
    return session.scalars(following.order_by(Assessment.id).limit(limit)).all()


def replace_measures(session: Session, reports: Mapping[Assessment, Report]) -> None:
    """The stored reports stay as they are."""
    change = next_change(session)
    for assessment, report in reports.items():
        remeasured = update(Assessment).where(Assessment.id == assessment.id)
        session.execute(remeasured.values(measures=report.measures, extractor=report.extractor))
        mark_learner(session, assessment.learner_id, change)
