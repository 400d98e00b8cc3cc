"""Starts, lists and deletes studies."""

from collections.abc import Sequence
from datetime import datetime

from pydantic import BaseModel
from sqlalchemy import ColumnElement, and_, delete, func, select, true
from sqlalchemy.orm import Session, defer

from wellheard.study.page import render_page
from wellheard.study.results import Study
from wellheard_app.access.rules import recorded_for
from wellheard_app.assessments.listing import recorded
from wellheard_app.platform.changes import lock_writes
from wellheard_app.platform.errors import ConflictError, InvalidError
from wellheard_app.queue.doorbell import Doorbell
from wellheard_app.queue.jobs import LANE, find_job, start_job
from wellheard_app.queue.tickets import add_ticket
from wellheard_app.studies.schemas import StudyJob, StudyRequest, StudySummary
from wellheard_app.tables import Assessment, Job, StudySpeaker, now

STUDY = "study"
MAX_RECORDINGS = 200_000
STUDIES_LISTED = 100


class StudyPlan(BaseModel):
    """A study job's parameters."""

    started_at: datetime
    class_id: str | None
    exercise: str | None
    recorded_after: datetime | None
    recorded_before: datetime | None
    clusters: int | None
    raw_counts: bool
    prompts: list[str]

    @property
    def covers(self) -> ColumnElement[bool]:
        """Later uploads are left out, or a busy service's study would never end."""
        return and_(
            Assessment.learner_id.is_not(None),
            Assessment.created_at <= self.started_at,
            recorded_for([self.class_id]) if self.class_id else true(),
            *recorded(self.exercise, self.recorded_after, self.recorded_before),
        )


def start_study(session: Session, doorbell: Doorbell, wanted: StudyRequest) -> Job:
    plan = StudyPlan(started_at=now(), **dict(wanted))
    covered = session.scalars(select(func.count(Assessment.id)).where(plan.covers)).one()
    if covered > MAX_RECORDINGS:
        raise InvalidError(
            "study_too_large",
            f"The study would cover {covered:,} recordings, and the limit is "
            f"{MAX_RECORDINGS:,}. Name a class, an exercise or a period.",
        )
    return start_job(session, doorbell, STUDY, plan.model_dump(mode="json"))


def latest_studies(session: Session) -> Sequence[Job]:
    query = select(Job).filter_by(kind=STUDY).options(defer(Job.result), defer(Job.params))
    return session.scalars(query.order_by(Job.created_at.desc()).limit(STUDIES_LISTED)).all()


def describe_study(session: Session, study_id: str) -> StudyJob:
    job = find_job(session, STUDY, study_id)
    parts = select(StudySpeaker).filter_by(job_id=job.id).order_by(StudySpeaker.learner_id)
    speakers = [
        {"speaker": part.learner_id, **row}
        for part in session.scalars(parts)
        for row in part.result["sources"]
    ]
    study = Study.model_validate(job.result | {"speakers": speakers}) if job.result else None
    return StudyJob(**dict(StudySummary.model_validate(job)), study=study)


def study_page(session: Session, study_id: str) -> str:
    job = describe_study(session, study_id)
    if job.study is None:
        raise ConflictError("study_not_done", f"The study has no results: it is {job.state}.")
    return render_page(job.study)


def delete_study(session: Session, study_id: str) -> None:
    lock_writes(session)
    session.delete(find_job(session, STUDY, study_id))
    session.commit()


def rerun_studies_of(session: Session, recordings: ColumnElement[bool]) -> None:
    """Voids the studies that may have counted these recordings, and queues them to run again."""
    counted = (
        select(StudySpeaker.job_id)
        .join(Assessment, Assessment.learner_id == StudySpeaker.learner_id)
        .where(recordings, StudySpeaker.job_id == Job.id, Assessment.created_at <= Job.created_at)
    )
    for job in session.scalars(select(Job).where(Job.kind == STUDY, counted.exists())).all():
        session.execute(delete(StudySpeaker).filter_by(job_id=job.id))
        job.state, job.result, job.progress, job.finished_at = "queued", None, None, None
        add_ticket(session, job, LANE)
