"""Each learner's latest scores, trend and weaknesses, made cheap enough to poll."""

from collections.abc import Sequence
from functools import cache
from statistics import fmean
from typing import Any, NamedTuple

from sqlalchemy import Row, Select, bindparam, case, func, select
from sqlalchemy.orm import Session

from wellheard.confusions.counts import Tally
from wellheard.confusions.rates import weak_sounds
from wellheard.report import Accent
from wellheard.scoring.regression import Regression
from wellheard_app.access.caller import AnyCaller, Caller, Role
from wellheard_app.access.rules import visible_classes
from wellheard_app.calibration.models import LIVE_DOCUMENT, regression_from
from wellheard_app.calibration.scores import Measured, shown_scores
from wellheard_app.classes.learners import details_for
from wellheard_app.platform.errors import not_found
from wellheard_app.progress.recent_work import (
    FINISHED_RECORDINGS,
    MEMBERS_CHANGE,
    recent_scores,
    recent_sounds,
)
from wellheard_app.progress.schemas import ClassSummary, Latest, LearnerSummary
from wellheard_app.tables import Class, Document, Enrolment, Learner

MIN_SCORES_FOR_TREND = 4
WEAK_SOUNDS = 3
MIN_COST_OF_WEAK_MEASURE = 0.25

type Member = Row[*tuple[Any, ...]]


class ClassState(NamedTuple):
    name: str | None
    accent: Accent
    size: int
    last_change: int
    live_model: Regression

    @property
    def scored_by(self) -> str:
        return f"{self.live_model.name}_{self.live_model.extractor}_{self.accent}"

    @property
    def cursor(self) -> str:
        return f"{self.last_change}_{self.scored_by}"


def class_state(
    session: Session, caller: Caller, class_id: str, default_accent: Accent
) -> ClassState:
    """All that an idle poll reads. Any change to the class's summary changes one of these."""
    wanted = caller.parameters | {"class_id": class_id}
    if state := session.connection().execute(_state_query(caller.role), wanted).first():
        name, accent, size, last_change, model = state
        return ClassState(name, accent or default_accent, size, last_change, regression_from(model))
    raise not_found("class")


@cache
def _state_query(role: Role) -> Select[str | None, Accent | None, int, int, Document]:
    last_change = func.coalesce(func.max(MEMBERS_CHANGE), 0)
    return (
        select(
            Class.name, Class.accent, func.count(Enrolment.learner_id), last_change, LIVE_DOCUMENT
        )
        .outerjoin_from(Class, Enrolment)
        .where(Class.id == bindparam("class_id"), visible_classes(AnyCaller(role)))
        .group_by(Class.id)
    )


def summarise_class(
    session: Session, caller: Caller, class_id: str, state: ClassState, since: str | None
) -> ClassSummary:
    model = state.live_model
    seen = _seen(since, state)
    wanted = {**caller.parameters, "class_id": class_id, "after": seen}
    members = session.connection().execute(_members_query(caller.role), wanted).all()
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
            _summarise_learner(member, scored[member.id], Tally(sounds[member.id]), state)
            for member in changed
        ],
    )


@cache
def _members_query(role: Role) -> Select[*tuple[Any, ...]]:
    recordings = case((Learner.change > bindparam("after"), FINISHED_RECORDINGS))
    return (
        select(
            Learner.id,
            *details_for(AnyCaller(role)),
            Learner.change,
            recordings.label("recordings"),
        )
        .join_from(Learner, Enrolment)
        .where(Enrolment.class_id == bindparam("class_id"))
        .order_by(Learner.id)
    )


def _seen(cursor: str | None, state: ClassState) -> int:
    """The last change that the caller has. A new model, or a restored backup, changes everyone."""
    change, _, scored_by = (cursor or "").partition("_")
    is_current = scored_by == state.scored_by and int(change) <= state.last_change
    return int(change) if is_current else -1


def _summarise_learner(
    member: Member, recent: Sequence[Measured], sounds: Tally, state: ClassState
) -> LearnerSummary:
    model = state.live_model
    scores = shown_scores(model, recent)
    latest = None
    if recent:
        latest = Latest(
            assessment=recent[-1].id, recorded_at=recent[-1].recorded_at, score=scores[-1]
        )
    return LearnerSummary(
        **member._asdict(),
        latest=latest,
        recent_scores=scores,
        trend=_trend(scores),
        weak_measure=_weak_measure(recent, model),
        weak_sounds=weak_sounds(sounds, state.accent, WEAK_SOUNDS),
    )


def _trend(scores: list[float]) -> float | None:
    if len(scores) < MIN_SCORES_FOR_TREND:
        return None
    half = len(scores) // 2
    return round(fmean(scores[-half:]) - fmean(scores[:half]), 2)


def _weak_measure(recent: Sequence[Measured], model: Regression) -> str | None:
    if not recent:
        return None
    # A measure that is newer than a recording counts as average in it.
    average = {term.measure: term.mean for term in model.terms}
    deviations = model.deviations([average | row.measures for row in recent]).mean(axis=0).tolist()
    cost, name = max(
        (-term.coefficient * deviation, term.measure)
        for term, deviation in zip(model.terms, deviations, strict=True)
    )
    return name if cost >= MIN_COST_OF_WEAK_MEASURE else None
