"""The rated recordings that a model is fitted to, or compared with."""

from collections import defaultdict
from collections.abc import Iterator

from sqlalchemy import ColumnElement, and_, func, select
from sqlalchemy.orm import Session

from wellheard.calibration.ratings import RatedRecording
from wellheard_app.access.rules import recorded_for
from wellheard_app.calibration.models import current_default
from wellheard_app.calibration.schemas import RatingSelection
from wellheard_app.tables import Assessment, Rating

# A recording with no learner is taken to be its own speaker's only one.
SPEAKER = func.coalesce(Assessment.learner_id, Assessment.id).label("speaker")


def rated_recordings(session: Session, selection: RatingSelection) -> dict[str, RatedRecording]:
    """The rated recordings that a model can score, by id and in a fixed order."""
    chosen = (
        select(Rating.assessment_id)
        .join(Assessment)
        .where(scorable(session), *_selected(selection))
    )
    scores: defaultdict[str, dict[str, float]] = defaultdict(dict)
    connection = session.connection()
    for assessment_id, rater, score in connection.execute(
        chosen.add_columns(Rating.rater, Rating.score)
    ):
        scores[assessment_id][rater] = score
    measured = select(Assessment.id, SPEAKER, Assessment.measures).where(
        Assessment.id.in_(chosen.correlate(None))
    )
    return {
        row.id: RatedRecording(row.speaker, row.measures, scores[row.id])
        for row in connection.execute(measured.order_by(Assessment.id))
        if row.id in scores  # One may have been rated between the two queries.
    }


def count_rated(session: Session) -> tuple[int, int]:
    """How many recordings, and how many learners, a retraining would have."""
    counts = select(func.count(Assessment.id.distinct()), func.count(SPEAKER.distinct()))
    recordings, learners = session.execute(counts.join(Rating).where(scorable(session))).one()
    return recordings, learners


def scorable(session: Session) -> ColumnElement[bool]:
    is_current = Assessment.extractor == current_default(session).extractor
    return and_(Assessment.score.is_not(None), is_current)


def count_stale(session: Session) -> int:
    return session.scalars(select(func.count()).where(stale(session))).one()


def stale(session: Session) -> ColumnElement[bool]:
    is_old = Assessment.extractor != current_default(session).extractor
    return and_(is_old, Assessment.score.is_not(None), Assessment.audio_kept)


def _selected(selection: RatingSelection) -> Iterator[ColumnElement[bool]]:
    if selection.classes:
        yield recorded_for(selection.classes)
    if selection.learners:
        yield Assessment.learner_id.in_(selection.learners)
    if selection.exercises:
        yield Assessment.exercise.in_(selection.exercises)
    if selection.raters:
        yield Rating.rater.in_(selection.raters)
    if selection.rated_after:
        yield Rating.rated_at >= selection.rated_after
