"""Saves and lists ratings, and chooses what to rate next."""

import random
from collections import defaultdict
from collections.abc import Mapping
from itertools import batched

from sqlalchemy import ColumnElement, delete, func, select
from sqlalchemy.orm import Session

from wellheard.calibration.batch import Candidate, plan_session
from wellheard.calibration.linear import with_measures_of
from wellheard_app.access.caller import Caller
from wellheard_app.access.rules import (
    changeable_ratings,
    may_rate_as,
    recorded_for,
    visible_assessments,
)
from wellheard_app.assessments.listing import find_assessment
from wellheard_app.calibration.models import current_default, live_regression
from wellheard_app.calibration.rated import SPEAKER, scorable
from wellheard_app.calibration.schemas import RatingBatch, RatingList, RatingRow, Sample
from wellheard_app.classes.service import find_class
from wellheard_app.platform.changes import lock_writes
from wellheard_app.platform.database import upsert
from wellheard_app.platform.errors import ForbiddenError, not_found
from wellheard_app.platform.imports import Import, RowsFile
from wellheard_app.platform.schemas import folded
from wellheard_app.tables import Assessment, Rating, Teacher, now

MAX_RATING_ROWS = 50_000

IDS_PER_QUERY = 5000
MAX_CANDIDATES = 2000


def import_ratings(session: Session, caller: Caller, file: RowsFile) -> int:
    """Saves a score for each assessment and rater, in place of any that was there."""
    given = Import(file, RatingRow, MAX_RATING_ROWS)
    lock_writes(session)
    visible: set[str] = set()
    of_others: set[tuple[str, str]] = set()
    for ids in batched(
        {row.assessment for row in given.rows.values()}, IDS_PER_QUERY, strict=False
    ):
        visible.update(
            session.scalars(
                select(Assessment.id).where(Assessment.id.in_(ids), visible_assessments(caller))
            )
        )
        theirs = select(Rating.assessment_id, Rating.rater).where(~changeable_ratings(caller))
        of_others.update(session.execute(theirs.where(Rating.assessment_id.in_(ids))).all())
    teachers = set(session.scalars(select(Teacher.id)))
    spellings = _spellings(session)
    scores: dict[tuple[str, str], float] = {}
    forbidden = {}
    for number, row in given.rows.items():
        rater = spellings.setdefault(folded(row.rater), row.rater) if row.rater else caller.rater
        if row.assessment not in visible:
            given.reject(number, f'There is no assessment "{row.assessment}".')
        if scores.setdefault((row.assessment, rater), row.score) != row.score:
            given.reject(number, "An earlier row has this assessment and rater, and another score.")
        if (row.assessment, rater) in of_others or not may_rate_as(caller, rater, teachers):
            forbidden[number] = f'This rating by "{rater}" is not yours to enter. An admin can.'
    given.raise_if_rejected()
    for number, message in forbidden.items():
        given.reject(number, message)
    given.raise_if_rejected(ForbiddenError, "wrong_rater")
    save_ratings(session, caller, scores)
    session.commit()
    return len(scores)


def _spellings(session: Session) -> dict[str, str]:
    """The name that each rater's ratings are kept under. A teacher's is their sign-in name."""
    raters = select(Rating.rater).group_by(Rating.rater).order_by(func.count())
    names = [*session.scalars(raters), *session.scalars(select(Teacher.id))]
    return {folded(name): name for name in names}


def save_ratings(session: Session, caller: Caller, scores: Mapping[tuple[str, str], float]) -> None:
    """Saves a score for each assessment and rater, in place of any that was there."""
    if not scores:
        return
    insert = upsert(session, Rating).values(rated_at=now(), entered_by=caller.teacher_id)
    replace = insert.on_conflict_do_update(
        index_elements=[Rating.assessment_id, Rating.rater],
        set_={name: insert.excluded[name] for name in ("score", "rated_at", "entered_by")},
    )
    rows = [
        {"assessment_id": assessment_id, "rater": rater, "score": score}
        for (assessment_id, rater), score in scores.items()
    ]
    session.connection().execute(replace, rows)


def list_ratings(
    session: Session,
    caller: Caller,
    assessment_id: str | None,
    rater: str | None,
    limit: int,
    offset: int,
) -> RatingList:
    wanted = visible_assessments(caller)
    if assessment_id:
        wanted &= Rating.assessment_id == assessment_id
    if rater:
        wanted &= Rating.rater.in_([rater, _spellings(session).get(folded(rater))])
    removable = changeable_ratings(caller).label("removable")
    found = (
        select(Rating.__table__, Assessment.learner_id, removable).join(Assessment).where(wanted)
    )
    newest_first = found.order_by(Rating.rated_at.desc(), Rating.assessment_id, Rating.rater)
    items = session.execute(newest_first.limit(limit).offset(offset)).all()
    return RatingList(items=items, total=_count_ratings(session, wanted))


def delete_rating(session: Session, caller: Caller, assessment_id: str, rater: str) -> None:
    lock_writes(session)
    find_assessment(session, caller, assessment_id)
    spelt = _spellings(session).get(folded(rater))
    rating = session.get(Rating, (assessment_id, rater)) or session.get(
        Rating, (assessment_id, spelt or rater)
    )
    if rating is None:
        raise not_found("rating")
    its_row = delete(Rating).filter_by(assessment_id=assessment_id, rater=rating.rater)
    if not session.scalar(its_row.where(changeable_ratings(caller)).returning(Rating.rater)):
        raise ForbiddenError("wrong_rater", "That rating is not yours to remove. An admin can.")
    session.commit()


def next_batch(session: Session, caller: Caller, class_id: str | None, size: int) -> RatingBatch:
    visible = wanted = visible_assessments(caller)
    if class_id:
        wanted &= recorded_for([find_class(session, caller, class_id).id])
    pool = _candidates(session, wanted)
    model = with_measures_of(live_regression(session), current_default(session))
    practice, batch = plan_session([each for _, _, each in pool], model, caller.rater, size)

    def shuffled(positions: list[int]) -> list[Sample]:
        order = random.sample(positions, len(positions))
        return [Sample(assessment=pool[index][0], duration_s=pool[index][1]) for index in order]

    return RatingBatch(
        rater=caller.rater,
        rated=_count_ratings(session, visible & (Rating.rater == caller.rater)),
        practice=shuffled(practice),
        recordings=shuffled(batch),
    )


def _count_ratings(session: Session, wanted: ColumnElement[bool]) -> int:
    counted = select(func.count()).select_from(Rating).join(Assessment).where(wanted)
    return session.scalars(counted).one()


def _candidates(
    session: Session, wanted: ColumnElement[bool]
) -> list[tuple[str, float, Candidate]]:
    """The id and duration of each of the latest recordings that can be heard and scored."""
    latest = (
        select(Assessment.id, Assessment.duration_s, SPEAKER, Assessment.measures)
        .where(wanted, scorable(session), Assessment.audio_kept)
        .order_by(Assessment.recorded_at.desc(), Assessment.id)
    )
    rows = session.execute(latest.limit(MAX_CANDIDATES)).all()
    their_ratings = Rating.assessment_id.in_([row.id for row in rows])
    raters = defaultdict(set)
    for rating in session.scalars(select(Rating).where(their_ratings)):
        raters[rating.assessment_id].add(rating.rater)
    return [
        (row.id, row.duration_s, Candidate(row.speaker, row.measures, frozenset(raters[row.id])))
        for row in rows
    ]
