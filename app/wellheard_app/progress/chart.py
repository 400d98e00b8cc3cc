"""A learner's scores and measures over time. Each query is bounded, and none reads a report."""

from functools import cache
from typing import Any

from sqlalchemy import Select, bindparam, select
from sqlalchemy.orm import Session

from wellheard.measures.catalogue import MEASURES
from wellheard_app.access.caller import AnyCaller, Caller, Role
from wellheard_app.access.rules import visible_assessments, visible_learners
from wellheard_app.assessments.listing import before_page, page_after
from wellheard_app.calibration.models import (
    DEFAULT_DOCUMENT,
    LIVE_DOCUMENT,
    regression_from,
    usable_regression,
)
from wellheard_app.calibration.scores import MEASURED, Measured, shown_scores
from wellheard_app.platform.errors import not_found
from wellheard_app.progress.schemas import MeasureGuide, Progress, ProgressPoint, ProgressQuery
from wellheard_app.tables import Assessment, Document, Learner

EXERCISES_LOOK_BACK = 1000


def chart_progress(
    session: Session, caller: Caller, learner_id: str, query: ProgressQuery
) -> Progress:
    wanted = {**caller.parameters, "learner_id": learner_id, "exercise": query.exercise}
    if not (found := session.connection().execute(_models_query(caller.role), wanted).first()):
        raise not_found("learner")
    live, default = map(regression_from, found)
    model = usable_regression(session, query.model) if query.model else live
    latest = _latest_query(caller.role, one_exercise=query.exercise is not None)
    if query.page:
        latest = before_page(latest.order_by(None), query.page)
    newest = session.connection().execute(latest, wanted | {"limit": query.limit + 1}).all()
    rows, more = [Measured(*row) for row in newest[: query.limit]][::-1], len(newest) > query.limit
    if query.exercise or query.page or more:
        exercises = recent_exercises(session, caller, learner_id)
    else:  # These are all that they have done.
        exercises = sorted({row.exercise for row in rows if row.exercise})
    return Progress(
        learner=learner_id,
        model=model.name,
        exercises=exercises,
        more=more,
        next=page_after(rows[0].recorded_at, rows[0].id) if more else None,
        measures=[
            MeasureGuide(
                name=term.measure, native_range=term.native_range, **vars(MEASURES[term.measure])
            )
            for term in default.terms
        ],
        points=[
            ProgressPoint(assessment=row.id, score=score, **row._asdict())
            for row, score in zip(rows, shown_scores(model, rows), strict=True)
        ],
    )


@cache
def _models_query(role: Role) -> Select[Document, Document]:
    """The live and default models, from the query that checks that the learner is visible."""
    named = Learner.id == bindparam("learner_id")
    return select(LIVE_DOCUMENT, DEFAULT_DOCUMENT).where(named, visible_learners(AnyCaller(role)))


@cache
def _latest_query(role: Role, *, one_exercise: bool) -> Select[*tuple[Any, ...]]:
    query = (
        select(*MEASURED)
        .where(
            Assessment.learner_id == bindparam("learner_id"), visible_assessments(AnyCaller(role))
        )
        .where(Assessment.score.is_not(None))
        .order_by(Assessment.recorded_at.desc(), Assessment.id.desc())
        .limit(bindparam("limit"))
    )
    return query.where(Assessment.exercise == bindparam("exercise")) if one_exercise else query


def recent_exercises(session: Session, caller: Caller, learner_id: str) -> list[str]:
    wanted = {**caller.parameters, "learner_id": learner_id, "limit": EXERCISES_LOOK_BACK}
    return sorted(session.connection().scalars(_exercises_query(caller.role), wanted))


@cache
def _exercises_query(role: Role) -> Select[str]:
    latest = _latest_query(role, one_exercise=False).with_only_columns(Assessment.exercise)
    exercise = latest.subquery().c.exercise
    return select(exercise).where(exercise.is_not(None)).distinct()
