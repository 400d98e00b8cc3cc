"""People's ratings of recordings, and what to rate next."""

import random
from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import Field

from wellheard.calibration.batch import plan_session
from wellheard.calibration.linear import with_measures_of
from wellheard.scoring.regression import HIGHEST_SCORE, LOWEST_SCORE, default_regression
from wellheard.spreadsheet import Row
from wellheard_app.api.dependencies import Db, Staff
from wellheard_app.api.imports import Import, ImportedRow, RowsBody, describe_body
from wellheard_app.api.schemas import Id, Label, Schema
from wellheard_app.store import classes, ratings, tables
from wellheard_app.store.access import visible_assessments
from wellheard_app.store.assessments import find_assessment
from wellheard_app.store.changes import next_change
from wellheard_app.store.models import live_regression

MAX_RATING_ROWS = 50_000

router = APIRouter(prefix="/v1/ratings", tags=["Ratings"])


class RatingRow(ImportedRow):
    assessment: Label
    rater: Label | None = Field(None, description="In JSON, the caller by default")
    score: float = Field(ge=LOWEST_SCORE, le=HIGHEST_SCORE, strict=True)

    @classmethod
    def csv_columns(cls) -> list[str]:
        # Under a misspelt heading, several raters' scores would otherwise replace each other.
        return list(cls.model_fields)

    @classmethod
    def is_unused(cls, row: Row) -> bool:
        # People add the two columns to a class's export, and rate only some of its rows.
        return not (row.cells.get("rater") or row.cells.get("score") or row.overflows)


class RatingsSaved(Schema):
    saved: int


class Rating(Schema):
    assessment_id: str = Field(serialization_alias="assessment")
    rater: str
    score: float
    rated_at: datetime


class RatingList(Schema):
    items: list[Rating]
    total: int


class Sample(Schema):
    """A recording with nothing that could sway a rater: no name, text or score."""

    assessment: str
    duration_s: float


class RatingBatch(Schema):
    rater: str
    rated: int = Field(description="How many recordings this rater has rated so far")
    practice: list[Sample] = Field(description="To hear first. Do not send their ratings.")
    recordings: list[Sample]


@router.post(
    "",
    openapi_extra=describe_body(
        RatingRow, {"assessment": "5f2b7c9e0a1d4e6f8b3c2a10", "rater": "ms-okafor", "score": 6}
    ),
)
def save_ratings(caller: Staff, body: RowsBody, db: Db) -> RatingsSaved:
    """Save ratings from 1 (hard to understand) to 9 (easy). They replace earlier ones."""
    given = Import(body, RatingRow, MAX_RATING_ROWS)
    known = ratings.visible_ids(db, caller, {row.assessment for row in given.rows.values()})
    me = ratings.rater_name(caller)
    scores: dict[tuple[str, str], float] = {}
    for number, row in given.rows.items():
        if row.assessment not in known:
            given.reject(number, f'There is no assessment "{row.assessment}".')
        if scores.setdefault((row.assessment, row.rater or me), row.score) != row.score:
            given.reject(number, "An earlier row has this assessment and rater, and another score.")
    given.raise_if_rejected()
    next_change(db)
    ratings.save_ratings(db, scores)
    db.commit()
    return RatingsSaved(saved=len(scores))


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
    wanted = visible_assessments(caller)
    if assessment:
        wanted &= tables.Rating.assessment_id == assessment
    if rater:
        wanted &= tables.Rating.rater == rater
    items = [Rating.model_validate(row) for row in ratings.list_ratings(db, wanted, limit, offset)]
    return RatingList(items=items, total=ratings.count_ratings(db, wanted))


@router.delete("", status_code=204)
def delete_rating(caller: Staff, db: Db, assessment: Label, rater: Label) -> None:
    ratings.delete_rating(db, find_assessment(db, caller, assessment).id, rater)
    db.commit()


@router.get("/batch")
def get_rating_batch(
    caller: Staff,
    db: Db,
    class_id: Annotated[Id | None, Query(alias="class")] = None,
    size: Annotated[int, Query(ge=1, le=100)] = 20,
) -> RatingBatch:
    """The recordings whose ratings would teach the model most, shuffled, and three for practice."""
    visible = wanted = visible_assessments(caller)
    if class_id:
        wanted &= classes.recorded_for(classes.find_class(db, caller, class_id).id)
    rater = ratings.rater_name(caller)
    pool = ratings.candidates(db, wanted)
    model = with_measures_of(live_regression(db), default_regression())
    practice, batch = plan_session([candidate for _, _, candidate in pool], model, rater, size)

    def shuffled(positions: list[int]) -> list[Sample]:
        order = random.sample(positions, len(positions))
        return [Sample(assessment=pool[index][0], duration_s=pool[index][1]) for index in order]

    return RatingBatch(
        rater=rater,
        rated=ratings.count_ratings(db, visible & (tables.Rating.rater == rater)),
        practice=shuffled(practice),
        recordings=shuffled(batch),
    )
