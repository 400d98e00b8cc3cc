"""A study of stored recordings: the recogniser hears them a few at a time, then they are summed."""

import time
from contextlib import suppress

from wellheard.audio.decoding import decode
from wellheard.errors import AudioError, TextError, WellheardError
from wellheard.text.words import read_text
from wellheard_app.store import studies
from wellheard_workers.jobs import Finished, JobContext, Unfinished

SLICE_SECONDS = 2.0
SLICE_RECORDINGS = 100


def run_study_job(job: JobContext) -> Finished | Unfinished:
    plan = studies.StudyPlan.model_validate(job.params)
    model = job.assessor.listener_model
    progress = job.progress or {
        "done": 0,
        "total": studies.count_unheard(job.session, plan, model),
        "unreadable": 0,
        "last": "",
    }
    waiting = studies.next_unheard(job.session, plan, model, progress["last"], SLICE_RECORDINGS)
    if not waiting:
        return _conclude(job, plan, model, progress["unreadable"]) or Unfinished(progress)

    heard = {}
    deadline = time.monotonic() + SLICE_SECONDS
    for assessment_id, text in waiting:
        with suppress(FileNotFoundError, AudioError, TextError):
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
    studies.save_heard(job.session, heard)
    return Unfinished(progress)


def _conclude(
    job: JobContext, plan: studies.StudyPlan, model: str, unreadable: int
) -> Finished | None:
    """None if one of its recordings was deleted meanwhile, so that it must be summed again."""
    from wellheard.study.analysis import run_study  # scikit-learn is slow to import.

    evidence = studies.collect_evidence(job.session, plan, model)
    if not evidence.observations:
        raise WellheardError(
            "nothing_to_study", "No scored or annotated recording of a learner meets the filters."
        )
    if unreadable:
        evidence.notes.append(f"The recogniser could not read {unreadable} stored recordings.")
    prompts = plan.prompts or studies.shared_texts(job.session, plan)
    result = run_study(evidence, prompts, model=model, k=plan.clusters, raw_counts=plan.raw_counts)
    if not studies.is_intact(job.session, plan, evidence):
        return None
    return Finished(studies.save_study(job.session, job.job_id, result))
