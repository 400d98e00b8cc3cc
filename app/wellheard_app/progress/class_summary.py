"""Each learner's latest scores, trend and weaknesses, made cheap enough to poll."""

from collections.abc import Sequence
from functools import cache
from statistics import fmean
from typing import NamedTuple

from sqlalchemy import Row, Select, bindparam, func, select
from sqlalchemy.orm import Session

from wellheard.confusions.counts import Tally
from wellheard.confusions.rates import weakest_sounds
from wellheard.scoring.regression import Regression
from wellheard_app.access.caller import AnyCaller, Caller, Role
from wellheard_app.access.rules import visible_classes
from wellheard_app.calibration.models import LIVE_DOCUMENT, live_from
from wellheard_app.platform.errors import not_found
from wellheard_app.progress.chart import Measured, rescore
from wellheard_app.progress.recent_work import MEMBERS_CHANGE, recent_scores, recent_sounds
from wellheard_app.progress.schemas import ClassSummary, Latest, LearnerSummary
from wellheard_app.tables import Class, Document, Enrolment, Learner

MIN_SCORES_FOR_TREND = 4
WEAK_SOUNDS = 3
MIN_COST_OF_WEAK_MEASURE = 0.25

type Member = Row[str, str | None, str | None, int]

_MEMBERS = (
    select(Learner.id, Learner.name, Learner.first_language, Learner.change)
    .join(Enrolment)
    .where(Enrolment.class_id == bindparam("class_id"))
    .order_by(Learner.id)
)


class ClassState(NamedTuple):
    name: str | None
    size: int
    last_change: int
    live_model: Regression

    @property
    def scored_by(self) -> str:
        return f"{self.live_model.name}_{self.live_model.extractor}"

    @property
    def cursor(self) -> str:
        return f"{self.last_change}_{self.scored_by}"


def class_state(session: Session, caller: Caller, class_id: str) -> ClassState:
    """All that an idle poll reads. Any change to the class's summary changes one of these."""
    wanted = caller.parameters | {"class_id": class_id}
    if state := session.connection().execute(_state_query(caller.role), wanted).first():
        name, size, last_change, model = state
        return ClassState(name, size, last_change, live_from(model))
    raise not_found("class")


@cache
def _state_query(role: Role) -> Select[str | None, int, int, Document]:
    last_change = func.coalesce(func.max(MEMBERS_CHANGE), 0)
    return (
        select(Class.name, func.count(Enrolment.learner_id), last_change, LIVE_DOCUMENT)
        .outerjoin_from(Class, Enrolment)
        .where(Class.id == bindparam("class_id"), visible_classes(AnyCaller(role)))
        .group_by(Class.id)
    )


def summarise_class(
    session: Session, class_id: str, state: ClassState, since: str | None
) -> ClassSummary:
    model = state.live_model
    members = session.connection().execute(_MEMBERS, {"class_id": class_id}).all()
    seen = _seen(since, state)
    changed = [member for member in members if member.change > seen]
    scored = recent_scores(session, class_id, seen) if changed else {}
    sounds = recent_sounds(session, class_id, seen) if changed else {}
    return ClassSummary(
        id=class_id,
        name=state.name,
        model=model.name,
        cursor=state.cursor,
        members=[member.id for member in members],
        learners=[
            _summarise_learner(member, scored[member.id], Tally(sounds[member.id]), model)
            for member in changed
        ],
    )


def _seen(cursor: str | None, state: ClassState) -> int:
    """The last change that the caller has. A new model, or a restored backup, changes everyone."""
    change, _, scored_by = (cursor or "").partition("_")
    is_current = scored_by == state.scored_by and int(change) <= state.last_change
    return int(change) if is_current else -1


def _summarise_learner(
    member: Member, recent: Sequence[Measured], sounds: Tally, model: Regression
) -> LearnerSummary:
    scored = rescore(model, recent)
    scores = [score for _, score in scored]
    latest = None
    if scored:
        last, score = scored[-1]
        latest = Latest(assessment=last.id, recorded_at=last.recorded_at, score=score)
    return LearnerSummary(
        id=member.id,
        name=member.name,
        first_language=member.first_language,
        latest=latest,
        recent_scores=scores,
        trend=_trend(scores),
        left_out=len(recent) - len(scored),
        weak_measure=_weak_measure([row for row, _ in scored], model),
        weak_sounds=weakest_sounds(sounds.counts, WEAK_SOUNDS),
    )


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
