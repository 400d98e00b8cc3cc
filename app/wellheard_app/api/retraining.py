"""Background jobs that fit a new model, and that extract old recordings' measures again."""

from typing import Annotated

from fastapi import APIRouter, Body
from pydantic import Field

from wellheard.calibration.results import Method, Statistics
from wellheard_app.api.dependencies import Db, TheDoorbell, allow
from wellheard_app.api.models import RatingSelection
from wellheard_app.api.schemas import Failure, Schema
from wellheard_app.store import jobs
from wellheard_app.store.models import RETRAINING
from wellheard_app.store.tables import Job, State

router = APIRouter(prefix="/v1/admin", tags=["Models"], dependencies=[allow()])


class RetrainingRequest(RatingSelection):
    method: Method = Field("shrinkage", description="`paper` is least squares on six measures")
    activate: bool = Field(True, description="Whether a better model goes live at once")


class JobState(Schema):
    id: str
    state: State
    error: Failure | None


class Retraining(JobState):
    model: str | None = Field(None, description="Null if there were too few ratings")
    activated: bool | None = None
    message: str | None = Field(None, description="Why the model went live, or did not")
    statistics: Statistics | None = None


class Extraction(JobState):
    extracted: int = 0
    skipped: int = Field(0, description="Their audio is gone, or no longer gets a score")


@router.post("/retrain", status_code=202)
def start_retraining(
    db: Db,
    doorbell: TheDoorbell,
    wanted: Annotated[RetrainingRequest, Body(default_factory=RetrainingRequest)],
) -> Retraining:
    """Fit a model to the ratings. It goes live only if it does better on held-out learners."""
    job = jobs.create_job(db, RETRAINING, wanted.model_dump(mode="json"))
    db.commit()
    doorbell.ring()
    return Retraining.model_validate(_describe(job))


@router.get("/retrain/{job_id}")
def get_retraining(db: Db, job_id: str) -> Retraining:
    return Retraining.model_validate(_describe(jobs.find_job(db, RETRAINING, job_id)))


@router.post("/extract", status_code=202)
def start_extraction(db: Db, doorbell: TheDoorbell) -> Extraction:
    """After an upgrade, measure stored audio again, so that today's models can score it."""
    job = jobs.create_job(db, "extract", {})
    db.commit()
    doorbell.ring()
    return Extraction.model_validate(_describe(job))


@router.get("/extract/{job_id}")
def get_extraction(db: Db, job_id: str) -> Extraction:
    return Extraction.model_validate(_describe(jobs.find_job(db, "extract", job_id)))


def _describe(job: Job) -> dict[str, object]:
    return dict(JobState.model_validate(job)) | (job.result or job.progress or {})
