"""People's ratings of recordings, and the models that an admin fits to them."""

from typing import Annotated

from fastapi import APIRouter, Body, Query

from wellheard.calibration.results import Evaluation
from wellheard.scoring.regression import Regression
from wellheard_app.calibration import ratings, service
from wellheard_app.calibration.models import REMEASURING, RETRAINING
from wellheard_app.calibration.schemas import (
    Extraction,
    ModelDetail,
    ModelList,
    RatingBatch,
    RatingList,
    RatingRow,
    RatingSelection,
    RatingsSaved,
    Retraining,
    RetrainingRequest,
    Rollback,
)
from wellheard_app.http.dependencies import Db, DoorbellDep, Staff, allow
from wellheard_app.http.rows import RowsBody, describe_body
from wellheard_app.platform.schemas import Id, Label
from wellheard_app.queue.jobs import find_job, start_job

router = APIRouter(prefix="/v1/ratings", tags=["Ratings"])
model_router = APIRouter(prefix="/v1/admin", tags=["Models"], dependencies=[allow()])

RATING_EXAMPLE = {"assessment": "5f2b7c9e0a1d4e6f8b3c2a10", "rater": "ms-okafor", "score": 6}


@router.post("", openapi_extra=describe_body(RatingRow, RATING_EXAMPLE))
def save_ratings(caller: Staff, body: RowsBody, db: Db) -> RatingsSaved:
    """Save ratings from 1 (hard to understand) to 9 (easy). They replace earlier ones."""
    return RatingsSaved(saved=ratings.import_ratings(db, caller, body))


@router.get("")
def list_ratings(
    caller: Staff,
    db: Db,
    assessment: Label | None = None,
    rater: Label | None = None,
    limit: Annotated[int, Query(ge=1, le=1000)] = 100,
    offset: Annotated[int, Query(ge=0, le=10**9)] = 0,
) -> RatingList:
    """List ratings, newest first."""
    return ratings.list_ratings(db, caller, assessment, rater, limit, offset)


@router.delete("", status_code=204)
def delete_rating(caller: Staff, db: Db, assessment: Label, rater: Label) -> None:
    ratings.delete_rating(db, caller, assessment, rater)


@router.get("/batch")
def get_rating_batch(
    caller: Staff,
    db: Db,
    class_id: Annotated[Id | None, Query(alias="class")] = None,
    size: Annotated[int, Query(ge=1, le=100)] = 20,
) -> RatingBatch:
    """The recordings whose ratings would teach the model most, shuffled, and three for practice."""
    return ratings.next_batch(db, caller, class_id, size)


@model_router.post("/retrain", status_code=202)
def start_retraining(
    db: Db,
    doorbell: DoorbellDep,
    wanted: Annotated[RetrainingRequest, Body(default_factory=RetrainingRequest)],
) -> Retraining:
    """Fit a model to the ratings. It goes live only if it does better on held-out learners."""
    job = start_job(db, doorbell, RETRAINING, wanted.model_dump(mode="json"))
    return service.describe_retraining(db, job)


@model_router.get("/retrain/{job_id}")
def get_retraining(db: Db, job_id: str) -> Retraining:
    return service.describe_retraining(db, find_job(db, RETRAINING, job_id))


@model_router.post("/extract", status_code=202)
def start_extraction(db: Db, doorbell: DoorbellDep) -> Extraction:
    """Measure again what an earlier extractor measured. After an upgrade, this starts by itself."""
    return service.describe_extraction(start_job(db, doorbell, REMEASURING, {}))


@model_router.get("/extract/{job_id}")
def get_extraction(db: Db, job_id: str) -> Extraction:
    return service.describe_extraction(find_job(db, REMEASURING, job_id))


@model_router.get("/models")
def list_models(db: Db) -> ModelList:
    return service.describe_models(db)


@model_router.post("/models", status_code=201)
def import_model(db: Db, regression: Regression) -> ModelDetail:
    """Store the `model.json` of `wellheard fit`. It goes live only when it is activated."""
    return service.import_model(db, regression)


@model_router.post("/models/rollback")
def roll_back_model(
    db: Db, wanted: Annotated[Rollback, Body(default_factory=Rollback)]
) -> ModelList:
    """Go back to the model that was live before this one."""
    return service.roll_back_model(db, wanted.live)


@model_router.get("/models/{name}")
def get_model(db: Db, name: str) -> ModelDetail:
    return service.describe_model(db, name)


@model_router.post("/models/{name}/activate")
def activate_model(db: Db, name: str) -> ModelList:
    """Score new recordings with this model. Stored reports do not change."""
    return service.activate_model(db, name)


@model_router.post("/models/{name}/evaluate")
def evaluate_model(
    db: Db, name: str, selection: Annotated[RatingSelection, Body(default_factory=RatingSelection)]
) -> Evaluation:
    """Compare a model, unchanged, with chosen ratings: new learners', or another exercise's."""
    return service.evaluate_model(db, name, selection)
