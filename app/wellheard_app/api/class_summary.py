"""How a class is doing, for polling and for a spreadsheet. All scores come from the live model."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from statistics import fmean
from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, Query, Request, Response
from pydantic import Field
from sqlalchemy.orm import Session

from wellheard.measures.catalogue import MEASURES
from wellheard.scoring.regression import Regression
from wellheard.sensitivity.rates import PhoneRate, weakest_sounds
from wellheard.spreadsheet import write_table
from wellheard_app.api.dependencies import Db, Staff
from wellheard_app.api.etags import answer_if_changed
from wellheard_app.api.schemas import NOT_MODIFIED, Schema
from wellheard_app.store import classes, progress
from wellheard_app.store.models import live_regression

MIN_SCORES_FOR_TREND = 4
WEAK_SOUNDS = 3
MIN_COST_OF_WEAK_MEASURE = 0.25
EXPORT_COLUMNS = [
    *("assessment", "learner", "name", "first_language", "exercise", "recorded_at_utc"),
    *("duration_s", "text", "live_score", "live_model", "reported_score", *MEASURES),
]

router = APIRouter(prefix="/v1/classes/{class_id}", tags=["Classes"])


class Latest(Schema):
    assessment: str
    recorded_at: datetime
    score: float


class LearnerSummary(Schema):
    id: str
    name: str | None
    first_language: str | None
    latest: Latest | None
    recent_scores: list[float] = Field(description=f"The last {progress.RECENT_SCORES}, in order")
    trend: float | None = Field(description="The mean of their newer half, less the older half's")
    left_out: int = Field(description="Recent recordings whose measures need extracting again")
    weak_measure: str | None = Field(description="The measure that cost them most, if any did")
    weak_sounds: list[PhoneRate] = Field(
        description=f"In the last {progress.RECENT_RECORDINGS} recordings"
    )


class ClassSummary(Schema):
    id: str
    name: str | None
    model: str
    cursor: str = Field(description="Pass as `since` to get only the learners who change next")
    members: list[str] = Field(description="Everyone in the class, whether changed or not")
    learners: list[LearnerSummary]


@router.get("/summary", response_model=ClassSummary, responses=NOT_MODIFIED)
def get_class_summary(
    request: Request,
    caller: Staff,
    db: Db,
    class_id: str,
    since: Annotated[
        str | None, Query(pattern=r"^[0-9]{1,18}_.{1,100}$", description="An earlier `cursor`")
    ] = None,
) -> Response:
    """Each learner's latest score, trend and weakest sounds. Cheap to poll."""
    # Read before the results, so that what commits in between is sent twice and not never.
    state = classes.class_state(db, caller, class_id)
    model = live_regression(db)

    def summarise() -> ClassSummary:
        members = classes.members(db, class_id)
        seen = _seen(since, state.last_change, model)
        return ClassSummary(
            id=class_id,
            name=state.name,
            model=model.name,
            cursor=f"{state.last_change}_{model.name}",
            members=[member.id for member in members],
            learners=[
                _summarise(db, class_id, each, model) for each in members if each.change > seen
            ],
        )

    return answer_if_changed(request, repr((state, model.name, model.extractor)), summarise)


@router.get("/export", response_class=Response, responses={200: {"content": {"text/csv": {}}}})
def export_class(caller: Staff, db: Db, class_id: str) -> Response:
    """A CSV with a row for each of the class's recordings that has a score."""
    classes.find_class(db, caller, class_id)
    table = write_table(EXPORT_COLUMNS, _export_rows(db, class_id))
    attachment = f"attachment; filename*=UTF-8''{quote(class_id, safe='')}.csv"
    return Response(table, media_type="text/csv", headers={"Content-Disposition": attachment})


def _seen(cursor: str | None, newest: int, model: Regression) -> int:
    """The last change that the caller has. A new model, or a restored backup, changes everyone."""
    change, _, model_name = (cursor or "").partition("_")
    return int(change) if model_name == model.name and int(change) <= newest else -1


def _summarise(
    db: Session, class_id: str, member: classes.Member, model: Regression
) -> LearnerSummary:
    recent = progress.recent_scored(db, class_id, member.id)
    counts = progress.recent_sounds(db, class_id, member.id)
    scored = [
        Latest(assessment=row.id, recorded_at=row.recorded_at, score=score)
        for row in recent
        if (score := progress.rescore(model, row.measures, row.extractor)) is not None
    ]
    scores = [each.score for each in scored]
    return LearnerSummary(
        id=member.id,
        name=member.name,
        first_language=member.first_language,
        latest=scored[-1] if scored else None,
        recent_scores=scores,
        trend=_trend(scores),
        left_out=len(recent) - len(scored),
        weak_measure=_weak_measure(recent, model),
        weak_sounds=[] if counts is None else weakest_sounds(counts, WEAK_SOUNDS),
    )


def _trend(scores: list[float]) -> float | None:
    if len(scores) < MIN_SCORES_FOR_TREND:
        return None
    half = len(scores) // 2
    return round(fmean(scores[-half:]) - fmean(scores[:half]), 2)


def _weak_measure(recent: Sequence[progress.Measured], model: Regression) -> str | None:
    usable = [row.measures for row in recent if row.extractor == model.extractor]
    if not usable:
        return None
    cost, name = max(
        (
            -term.coefficient * fmean(term.standardise(each[term.measure]) for each in usable),
            term.measure,
        )
        for term in model.terms
    )
    return name if cost >= MIN_COST_OF_WEAK_MEASURE else None


def _export_rows(db: Session, class_id: str) -> Iterator[list[object]]:
    model = live_regression(db)
    for recording, learner in progress.all_scored(db, classes.recorded_for(class_id)):
        score = progress.rescore(model, recording.measures, recording.extractor)
        measures = recording.measures if recording.measures and score is not None else {}
        yield [
            recording.id,
            recording.learner_id,
            learner and learner.name,
            learner and learner.first_language,
            recording.exercise,
            f"{recording.recorded_at:%Y-%m-%d %H:%M:%S}",
            recording.duration_s,
            recording.text,
            score,
            model.name,
            recording.score,
            *(round(measures[name], 3) if name in measures else None for name in MEASURES),
        ]
