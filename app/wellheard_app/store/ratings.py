"""Ratings, and the recordings that they are of."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from sqlalchemy import ColumnElement, and_, delete, func, select
from sqlalchemy.orm import Session

from wellheard.calibration.batch import Candidate
from wellheard.calibration.ratings import RatedRecording
from wellheard.scoring.regression import default_regression
from wellheard_app.errors import not_found
from wellheard_app.store.access import Principal, visible_assessments
from wellheard_app.store.classes import recorded_for
from wellheard_app.store.database import upsert
from wellheard_app.store.tables import Assessment, Rating, now

IDS_PER_QUERY = 5000
MAX_CANDIDATES = 2000

# A recording with no learner is taken to be its own speaker's only one.
_SPEAKER = func.coalesce(Assessment.learner_id, Assessment.id).label("speaker")


@dataclass(frozen=True)
class Selection:
    """Which ratings to use. What is left empty rules nothing out."""

    classes: list[str] = field(default_factory=list)
    learners: list[str] = field(default_factory=list)
    exercises: list[str] = field(default_factory=list)
    raters: list[str] = field(default_factory=list)
    rated_after: datetime | None = None

    def conditions(self) -> list[ColumnElement[bool]]:
        chosen = {
            Assessment.learner_id: self.learners,
            Assessment.exercise: self.exercises,
            Rating.rater: self.raters,
        }
        conditions: list[ColumnElement[bool]] = [
            column.in_(values) for column, values in chosen.items() if values
        ]
        if self.classes:
            conditions.append(recorded_for(*self.classes))
        if self.rated_after:
            conditions.append(Rating.rated_at >= self.rated_after)
        return conditions


def rater_name(principal: Principal) -> str:
    return principal.teacher_id or f"admin-{str(principal.key_id)[:6]}"


def visible_ids(session: Session, principal: Principal, ids: Collection[str]) -> set[str]:
    visible = select(Assessment.id).where(visible_assessments(principal))
    wanted = list(ids)
    found: set[str] = set()
    for start in range(0, len(wanted), IDS_PER_QUERY):
        some = Assessment.id.in_(wanted[start : start + IDS_PER_QUERY])
        found.update(session.scalars(visible.where(some)))
    return found


def save_ratings(session: Session, scores: Mapping[tuple[str, str], float]) -> None:
    """Saves a score for each assessment and rater, in place of any that was there."""
    if not scores:
        return
    insert = upsert(session, Rating).values(rated_at=now())
    replace = insert.on_conflict_do_update(
        index_elements=[Rating.assessment_id, Rating.rater],
        set_={"score": insert.excluded.score, "rated_at": insert.excluded.rated_at},
    )
    rows = [
        {"assessment_id": assessment_id, "rater": rater, "score": score}
        for (assessment_id, rater), score in scores.items()
    ]
    session.connection().execute(replace, rows)


def list_ratings(
    session: Session, wanted: ColumnElement[bool], limit: int, offset: int
) -> Sequence[Rating]:
    found = select(Rating).join(Assessment).where(wanted)
    newest_first = found.order_by(Rating.rated_at.desc(), Rating.assessment_id, Rating.rater)
    return session.scalars(newest_first.limit(limit).offset(offset)).all()


def count_ratings(session: Session, wanted: ColumnElement[bool]) -> int:
    counted = select(func.count()).select_from(Rating).join(Assessment).where(wanted)
    return session.scalars(counted).one()


def delete_rating(session: Session, assessment_id: str, rater: str) -> None:
    rating = delete(Rating).filter_by(assessment_id=assessment_id, rater=rater)
    if session.scalar(rating.returning(Rating.rater)) is None:
        raise not_found("rating")


def rated_recordings(session: Session, selection: Selection) -> list[RatedRecording]:
    """The rated recordings that a model can score, in a fixed order."""
    chosen = (
        select(Rating.assessment_id).join(Assessment).where(_scorable(), *selection.conditions())
    )
    scores: defaultdict[str, dict[str, float]] = defaultdict(dict)
    connection = session.connection()
    for assessment_id, rater, score in connection.execute(
        chosen.add_columns(Rating.rater, Rating.score)
    ):
        scores[assessment_id][rater] = score
    measured = select(Assessment.id, _SPEAKER, Assessment.measures).where(
        Assessment.id.in_(chosen.correlate(None))
    )
    return [
        RatedRecording(row.speaker, row.measures, scores[row.id])
        for row in connection.execute(measured.order_by(Assessment.id))
        if row.id in scores  # One may have been rated between the two queries.
    ]


def count_rated(session: Session) -> tuple[int, int]:
    """How many recordings, and how many learners, a retraining would have."""
    counts = select(func.count(Assessment.id.distinct()), func.count(_SPEAKER.distinct()))
    recordings, learners = session.execute(counts.join(Rating).where(_scorable())).one()
    return recordings, learners


def candidates(session: Session, wanted: ColumnElement[bool]) -> list[tuple[str, float, Candidate]]:
    """The id and duration of each of the latest recordings that can be heard and scored."""
    latest = (
        select(Assessment.id, Assessment.duration_s, _SPEAKER, Assessment.measures)
        .where(wanted, _scorable(), Assessment.audio_kept)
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


def _scorable() -> ColumnElement[bool]:
    is_current = Assessment.extractor == default_regression().extractor
    return and_(Assessment.score.is_not(None), is_current)
