"""The job that measures stored audio again, a few recordings at a time, after an upgrade."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import accumulate

from wellheard.report import Report
from wellheard_app.store import extraction
from wellheard_app.store.tables import Assessment
from wellheard_workers.jobs import Finished, JobContext, Unfinished

SLICE_RECORDINGS = 16
SLICE_AUDIO_SECONDS = 60


def run_extraction(job: JobContext) -> Finished | Unfinished:
    progress = job.progress or {"last": "", "extracted": 0, "skipped": 0}
    stale = extraction.stale_after(job.session, progress["last"], SLICE_RECORDINGS)
    if not stale:
        return Finished(progress)
    totals = accumulate(assessment.duration_s for assessment in stale)
    batch = stale[: max(1, sum(total <= SLICE_AUDIO_SECONDS for total in totals))]
    reports = _assess(job, batch)
    extraction.replace_measures(job.session, reports)
    return Unfinished(
        {
            "last": batch[-1].id,
            "extracted": progress["extracted"] + len(reports),
            "skipped": progress["skipped"] + len(batch) - len(reports),
        }
    )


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
