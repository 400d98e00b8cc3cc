"""An admin's studies of the stored recordings."""

from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Body
from fastapi.responses import HTMLResponse
from pydantic import ConfigDict, Field

from wellheard.study.page import CONTENT_SECURITY_POLICY, render_page
from wellheard.study.results import Study
from wellheard_app.api.dependencies import Db, TheDoorbell, allow
from wellheard_app.api.schemas import Failure, Id, Schema, Strict, Time
from wellheard_app.errors import Problem
from wellheard_app.store import jobs, studies
from wellheard_app.store.changes import next_change
from wellheard_app.store.tables import State, now

MAX_PROMPT_CHARACTERS = 1000
MAX_CLUSTERS = 100

router = APIRouter(prefix="/v1/admin/studies", tags=["Studies"], dependencies=[allow()])


class StudyRequest(Strict):
    model_config = ConfigDict(json_schema_extra={"examples": [{}]})

    class_id: Id | None = Field(None, alias="class")
    exercise: Id | None = None
    recorded_after: Time | None = None
    recorded_before: Time | None = None
    clusters: int | None = Field(None, ge=1, le=MAX_CLUSTERS, description="Chosen if left out")
    raw_counts: bool = False
    prompts: list[Annotated[str, Field(max_length=MAX_PROMPT_CHARACTERS)]] = Field(
        [],
        max_length=studies.MAX_PROMPTS,
        description="Texts to suggest from. By default, those that several learners have read",
    )


class StudyProgress(Schema):
    """Counts the readings that the recogniser had not heard before."""

    done: int
    total: int


class StudySummary(Schema):
    id: str
    state: State
    progress: StudyProgress | None
    error: Failure | None
    created_at: datetime
    finished_at: datetime | None


class StudyJob(StudySummary):
    study: Study | None = None


class StudyList(Schema):
    items: list[StudySummary]


@router.post("", status_code=202)
def start_study(
    db: Db,
    doorbell: TheDoorbell,
    wanted: Annotated[StudyRequest, Body(default_factory=StudyRequest)],
) -> StudyJob:
    """Study the learners' recordings so far, in the background."""
    plan = studies.StudyPlan(started_at=now(), **dict(wanted))
    if (covered := studies.count_covered(db, plan)) > studies.MAX_RECORDINGS:
        raise Problem(
            422,
            "study_too_large",
            f"The study would cover {covered:,} recordings, and the limit is "
            f"{studies.MAX_RECORDINGS:,}. Name a class, an exercise or a period.",
        )
    job = jobs.create_job(db, studies.KIND, plan.model_dump(mode="json"))
    db.commit()
    doorbell.ring()
    return StudyJob.model_validate(job)


@router.get("")
def list_studies(db: Db) -> StudyList:
    """The latest hundred, newest first."""
    return StudyList.model_validate({"items": studies.latest_studies(db)})


@router.get("/{study_id}")
def get_study(db: Db, study_id: str) -> StudyJob:
    job = jobs.find_job(db, studies.KIND, study_id)
    return StudyJob(**dict(StudySummary.model_validate(job)), study=studies.load_study(db, job))


@router.get("/{study_id}/page", response_class=HTMLResponse)
def get_study_page(db: Db, study_id: str) -> HTMLResponse:
    """The results as one self-contained page."""
    job = jobs.find_job(db, studies.KIND, study_id)
    study = studies.load_study(db, job)
    if study is None:
        raise Problem(409, "study_not_done", f"The study has no results: it is {job.state}.")
    headers = {"Content-Security-Policy": CONTENT_SECURITY_POLICY}
    return HTMLResponse(render_page(study), headers=headers)


@router.delete("/{study_id}", status_code=204)
def delete_study(db: Db, study_id: str) -> None:
    """Delete a study, which also stops it."""
    next_change(db)
    db.delete(jobs.find_job(db, studies.KIND, study_id))
    db.commit()
