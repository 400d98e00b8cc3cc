"""Studies of stored recordings: what they cover, what they read and what they keep."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime

from pydantic import BaseModel
from sqlalchemy import ColumnElement, Row, Select, and_, delete, exists, func, or_, select, true
from sqlalchemy.orm import Session, defer

from wellheard.confusions.counts import SOURCES, Tally, tally_listener
from wellheard.report import Listener
from wellheard.study.observations import Observation, StudyData
from wellheard.study.results import Study
from wellheard_app.store import jobs, sounds
from wellheard_app.store.changes import next_change
from wellheard_app.store.classes import recorded_for
from wellheard_app.store.queue import add_ticket
from wellheard_app.store.tables import (
    Assessment,
    Document,
    Job,
    Learner,
    SoundCounts,
    StudySpeaker,
)

KIND = "study"
MAX_RECORDINGS = 200_000
MAX_PROMPTS = 5000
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
            recorded_for(self.class_id) if self.class_id else true(),
            *sounds.recorded(self.exercise, self.recorded_after, self.recorded_before),
        )


def latest_studies(session: Session) -> Sequence[Job]:
    query = select(Job).filter_by(kind=KIND).options(defer(Job.result), defer(Job.params))
    return session.scalars(query.order_by(Job.created_at.desc()).limit(STUDIES_LISTED)).all()


def count_covered(session: Session, plan: StudyPlan) -> int:
    return session.scalars(select(func.count(Assessment.id)).where(plan.covers)).one()


def count_unheard(session: Session, plan: StudyPlan, model: str) -> int:
    unheard = _unheard(plan, model).subquery()
    return session.scalars(select(func.count()).select_from(unheard)).one()


def next_unheard(
    session: Session, plan: StudyPlan, model: str, after: str, limit: int
) -> Sequence[Row[str, str | None]]:
    """The id and text of readings that this recogniser has yet to hear."""
    query = _unheard(plan, model).where(Assessment.id > after).order_by(Assessment.id)
    return session.execute(query.limit(limit)).all()


def _unheard(plan: StudyPlan, model: str) -> Select[str, str | None]:
    heard = exists().where(SoundCounts.assessment_id == Assessment.id, SoundCounts.model == model)
    return select(Assessment.id, Assessment.text).where(
        plan.covers,
        Assessment.state == "done",
        Assessment.unscorable.is_(None),
        Assessment.text.is_not(None),
        Assessment.audio_kept,
        ~heard,
    )


def save_heard(session: Session, heard: dict[str, Listener]) -> None:
    """Keeps the counts of the assessments that still exist. Their reports stay as they were."""
    next_change(session)  # Waits for a deletion in progress.
    for assessment_id in session.scalars(select(Assessment.id).where(Assessment.id.in_(heard))):
        listener = heard[assessment_id]
        tally = tally_listener(listener)
        session.merge(sounds.counts_row(assessment_id, "asr", tally, listener.model))


def collect_evidence(session: Session, plan: StudyPlan, model: str) -> StudyData:
    data = StudyData()
    columns = SoundCounts.cells, SoundCounts.word_count, SoundCounts.word_errors
    for source in SOURCES:
        query = (
            select(Assessment.id, Learner.id, Learner.first_language, *columns)
            .join_from(Assessment, SoundCounts)
            .join(Learner, Learner.id == Assessment.learner_id)
            .where(plan.covers, SoundCounts.source == source)
            .where(or_(SoundCounts.model.is_(None), SoundCounts.model == model))
            .order_by(Learner.id)
        )
        for recording, learner, language, cells, words, word_errors in session.execute(query):
            tally = Tally(cells, words, word_errors)
            data.observations.append(Observation(learner, recording, source, tally))
            if language:
                data.set_first_language(learner, language)
    return data


def shared_texts(session: Session, plan: StudyPlan) -> list[str]:
    """Texts that several learners read. One learner's own text might be about them."""
    readers = func.count(Assessment.learner_id.distinct())
    query = select(Assessment.text).where(plan.covers).group_by(Assessment.text).having(readers > 1)
    query = query.order_by(readers.desc(), Assessment.text).limit(MAX_PROMPTS)
    return [text for text in session.scalars(query) if text]


def is_intact(session: Session, plan: StudyPlan, data: StudyData) -> bool:
    """Whether none of its recordings has been deleted. None can be until the session ends."""
    next_change(session)
    remaining = set(session.scalars(select(Assessment.id).where(plan.covers)))
    return all(seen.utterance in remaining for seen in data.observations)


def save_study(session: Session, job_id: str, study: Study) -> Document:
    """Stores each learner's part under their id, and returns the rest as the job's result."""
    parts = defaultdict(list)
    for row in study.speakers:
        parts[row.speaker].append(row.model_dump(mode="json", exclude={"speaker"}))
    for learner, sources in parts.items():
        session.merge(StudySpeaker(job_id=job_id, learner_id=learner, result={"sources": sources}))
    return study.model_dump(mode="json", exclude={"speakers", "clusters"})


def withdraw(session: Session, recordings: ColumnElement[bool]) -> None:
    """Voids the studies that may have counted these recordings, and queues them to run again."""
    counted = (
        select(StudySpeaker.job_id)
        .join(Assessment, Assessment.learner_id == StudySpeaker.learner_id)
        .where(recordings, StudySpeaker.job_id == Job.id, Assessment.created_at <= Job.created_at)
    )
    for job in session.scalars(select(Job).where(Job.kind == KIND, counted.exists())).all():
        session.execute(delete(StudySpeaker).filter_by(job_id=job.id))
        job.state, job.result, job.progress, job.finished_at = "queued", None, None, None
        add_ticket(session, job, jobs.LANE)


def load_study(session: Session, job: Job) -> Study | None:
    if job.result is None:
        return None
    parts = select(StudySpeaker).filter_by(job_id=job.id).order_by(StudySpeaker.learner_id)
    speakers = [
        {"speaker": part.learner_id, **row}
        for part in session.scalars(parts)
        for row in part.result["sources"]
    ]
    return Study.model_validate({**job.result, "speakers": speakers})
