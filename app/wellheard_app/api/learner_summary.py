"""One learner's line in a class summary: their latest scores, trend and weaknesses."""

from collections.abc import Sequence
from datetime import datetime
from statistics import fmean

from pydantic import Field

from wellheard.confusions.counts import Tally
from wellheard.confusions.rates import PhoneRate, weakest_sounds
from wellheard.scoring.regression import Regression
from wellheard_app.api.schemas import Schema
from wellheard_app.store.classes import Member
from wellheard_app.store.progress import Measured, rescore
from wellheard_app.store.recent_work import RECENT_RECORDINGS, RECENT_SCORES

MIN_SCORES_FOR_TREND = 4
WEAK_SOUNDS = 3
MIN_COST_OF_WEAK_MEASURE = 0.25


class Latest(Schema):
    assessment: str
    recorded_at: datetime
    score: float


class LearnerSummary(Schema):
    id: str
    name: str | None
    first_language: str | None
    latest: Latest | None
    recent_scores: list[float] = Field(description=f"The last {RECENT_SCORES}, in order")
    trend: float | None = Field(description="The mean of their newer half, less the older half's")
    left_out: int = Field(description="Recent recordings whose measures need extracting again")
    weak_measure: str | None = Field(description="The measure that cost them most, if any did")
    weak_sounds: list[PhoneRate] = Field(description=f"In the last {RECENT_RECORDINGS} recordings")


def summarise_learner(
    member: Member, recent: Sequence[Measured], sounds: Tally, model: Regression
) -> LearnerSummary:
    scored = rescore(model, recent)
    scores = [score for _, score in scored]
    return LearnerSummary(
        id=member.id,
        name=member.name,
        first_language=member.first_language,
        latest=_latest(*scored[-1]) if scored else None,
        recent_scores=scores,
        trend=_trend(scores),
        left_out=len(recent) - len(scored),
        weak_measure=_weak_measure([row for row, _ in scored], model),
        weak_sounds=weakest_sounds(sounds.counts, WEAK_SOUNDS),
    )


def _latest(recording: Measured, score: float) -> Latest:
    return Latest(assessment=recording.id, recorded_at=recording.recorded_at, score=score)


def _trend(scores: list[float]) -> float | None:
    if len(scores) < MIN_SCORES_FOR_TREND:
        return None
    half = len(scores) // 2
    return round(fmean(scores[-half:]) - fmean(scores[:half]), 2)


def _weak_measure(recent: Sequence[Measured], model: Regression) -> str | None:
    if not recent:
        return None
    deviations = model.deviations([row.measures for row in recent]).mean(axis=0).tolist()
    cost, name = max(
        (-term.coefficient * deviation, term.measure)
        for term, deviation in zip(model.terms, deviations, strict=True)
    )
    return name if cost >= MIN_COST_OF_WEAK_MEASURE else None
