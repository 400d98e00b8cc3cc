"""Runs a study: the recogniser transcribes its recordings a few at a time, then they are summed."""

import time
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress

from sqlalchemy import Row, Select, exists, func, or_, select
from sqlalchemy.orm import Session

from wellheard.audio.decoding import decode
from wellheard.confusions.counts import SOURCES, Tally, tally_listener
from wellheard.errors import AudioError, TextError, WellheardError
from wellheard.report import Listener
from wellheard.study.observations import Observation, StudyData
from wellheard.study.results import Study
from wellheard.text.words import read_text
from wellheard_app.assessments.results import counts_row
from wellheard_app.platform.changes import lock_writes
from wellheard_app.queue.jobs import Finished, JobContext, Unfinished
from wellheard_app.studies.schemas import MAX_PROMPTS
from wellheard_app.studies.service import StudyPlan
from wellheard_app.tables import Assessment, Document, Learner, SoundCounts, StudySpeaker

SLICE_SECONDS = 2.0
SLICE_RECORDINGS = 100


def run_study_job(job: JobContext) -> Finished | Unfinished:
    plan = StudyPlan.model_validate(job.params)
    model = job.assessor.listener_model
    progress = job.progress or {
        "done": 0,
        "total": count_untranscribed(job.session, plan, model),
        "unreadable": 0,
        "last": "",
    }
    waiting = next_untranscribed(job.session, plan, model, progress["last"], SLICE_RECORDINGS)
    if not waiting:
        return _conclude(job, plan, model, progress["unreadable"]) or Unfinished(progress)

    heard = {}
    deadline = time.monotonic() + SLICE_SECONDS
    for assessment_id, text in waiting:
        with suppress(FileNotFoundError, PermissionError, AudioError, TextError):
            with job.audio.open(assessment_id) as audio:
                samples = decode(audio)
            heard[assessment_id] = job.assessor.listen(samples, read_text(text or ""))
        progress["unreadable"] += assessment_id not in heard
        progress["done"] += 1
        progress["last"] = assessment_id
        if time.monotonic() > deadline:
            break
    # Recordings that were still queued at the start join in as they are scored.
    progress["total"] = max(progress["total"], progress["done"])
    save_transcripts(job.session, heard)
    return Unfinished(progress)


def _conclude(job: JobContext, plan: StudyPlan, model: str, unreadable: int) -> Finished | None:
    """None if one of its recordings was deleted meanwhile, so that it must be summed again."""
    from wellheard.study.analysis import run_study  # scikit-learn is slow to import.

    data = collect_observations(job.session, plan, model)
    if not data.observations:
        raise WellheardError(
            "nothing_to_study", "No scored or annotated recording of a learner meets the filters."
        )
    if unreadable:
        data.notes.append(f"The recogniser could not read {unreadable} stored recordings.")
    prompts = plan.prompts or shared_texts(job.session, plan)
    result = run_study(data, prompts, model=model, k=plan.clusters, raw_counts=plan.raw_counts)
    if not is_intact(job.session, plan, data):
        return None
    return Finished(save_study(job.session, job.job_id, result))


def count_untranscribed(session: Session, plan: StudyPlan, model: str) -> int:
    unheard = _untranscribed(plan, model).subquery()
    return session.scalars(select(func.count()).select_from(unheard)).one()


def next_untranscribed(
    session: Session, plan: StudyPlan, model: str, after: str, limit: int
) -> Sequence[Row[str, str | None]]:
    """The id and text of readings that this recogniser has yet to hear."""
    query = _untranscribed(plan, model).where(Assessment.id > after).order_by(Assessment.id)
    return session.execute(query.limit(limit)).all()


def _untranscribed(plan: StudyPlan, model: str) -> Select[str, str | None]:
    heard = exists().where(SoundCounts.assessment_id == Assessment.id, SoundCounts.model == model)
    return select(Assessment.id, Assessment.text).where(
        plan.covers,
        Assessment.state == "done",
        Assessment.unscorable.is_(None),
        Assessment.text.is_not(None),
        Assessment.audio_kept,
        ~heard,
    )


def save_transcripts(session: Session, heard: dict[str, Listener]) -> None:
    """Keeps the counts of the assessments that still exist. Their reports stay as they were."""
    lock_writes(session)  # Waits for a deletion in progress.
    for assessment_id in session.scalars(select(Assessment.id).where(Assessment.id.in_(heard))):
        listener = heard[assessment_id]
        tally = tally_listener(listener)
        session.merge(counts_row(assessment_id, "asr", tally, listener.model))


def collect_observations(session: Session, plan: StudyPlan, model: str) -> StudyData:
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
    lock_writes(session)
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
