"""The job that measures stored audio again after an upgrade, a few recordings at a time."""

from collections.abc import Mapping

from sqlalchemy import delete, exists, select, update
from sqlalchemy.orm import Session

from wellheard.report import Report
from wellheard_app.assessments.results import save_report_counts
from wellheard_app.calibration.measuring import first_seconds, measure_again
from wellheard_app.calibration.models import current_default
from wellheard_app.calibration.rated import stale
from wellheard_app.calibration.upgrade import finish_upgrade
from wellheard_app.platform.changes import mark_learner, next_change
from wellheard_app.platform.errors import UnavailableError
from wellheard_app.queue.jobs import Finished, JobContext, Unfinished
from wellheard_app.tables import Assessment, Comment, Document, Rating, SoundCounts

SLICE_RECORDINGS = 16
SLICE_AUDIO_SECONDS = 60


def run_remeasuring(job: JobContext) -> Finished | Unfinished:
    """Goes through the rated recordings, and then the rest."""
    session = job.session
    if job.assessor.regression.extractor != current_default(session).extractor:
        raise UnavailableError("other_extractor", "A worker with other settings began this.", 5)
    progress: Document = {"rated": True, "last": "", "extracted": 0, "skipped": 0}
    progress |= job.progress or {}
    is_rated = exists().where(Rating.assessment_id == Assessment.id)
    following = select(Assessment).where(stale(session), Assessment.id > progress["last"])
    if progress["rated"]:
        following = following.where(is_rated)
    if waiting := session.scalars(following.order_by(Assessment.id).limit(SLICE_RECORDINGS)).all():
        batch = first_seconds(waiting, SLICE_AUDIO_SECONDS)
        reports = measure_again(job.audio, job.assessor, batch)
        _replace_measures(session, reports)
        progress["extracted"] += len(reports)
        # The second pass meets again whatever the first could not measure, and counts it.
        progress["skipped"] += 0 if progress["rated"] else len(batch) - len(reports)
        return Unfinished(progress | {"last": batch[-1].id})
    if progress["rated"]:
        return Unfinished(progress | {"rated": False, "last": ""})
    return Finished(progress | {"message": finish_upgrade(session)})


def _replace_measures(session: Session, reports: Mapping[Assessment, Report]) -> None:
    """The stored reports stay as they are, and so do sound counts that a teacher has corrected."""
    change = next_change(session)
    for assessment, report in reports.items():
        row = update(Assessment).filter_by(id=assessment.id).returning(Assessment.id)
        if not session.scalar(row.values(measures=report.measures, extractor=report.extractor)):
            continue  # It has been deleted.
        mark_learner(session, assessment.learner_id, change)
        verdicts = select(Comment.id).filter_by(assessment_id=assessment.id)
        if not session.scalar(verdicts.where(Comment.verdict.is_not(None))):
            old_counts = delete(SoundCounts).filter_by(assessment_id=assessment.id)
            session.execute(old_counts.filter_by(source="wellheard"))
            save_report_counts(session, assessment.id, report)
