"""What the members of a class have done lately, in one query for any number of them."""

from collections import defaultdict
from functools import cache
from typing import Any

from sqlalchemy import ColumnElement, Select, any_, bindparam, case, func, select
from sqlalchemy.orm import InstrumentedAttribute, Session, aliased

from wellheard_app.access.rules import shared_with
from wellheard_app.calibration.scores import MEASURED, Measured
from wellheard_app.progress.schemas import RECENT_RECORDINGS, RECENT_SCORES
from wellheard_app.tables import Assessment, Enrolment, Learner, SoundCounts

# As a join, Postgres would read every learner until there were several thousand.
MEMBERS_CHANGE = select(Learner.change).where(Learner.id == Enrolment.learner_id).scalar_subquery()

_recent = aliased(Assessment)
_MEMBERS_WORK = (
    select(_recent.id)
    .where(
        _recent.learner_id == Enrolment.learner_id,
        # Given an OR, Postgres would read all the learner's and all the class's rows.
        case(
            (_recent.class_id.is_(None), shared_with([Enrolment.class_id], _recent)),
            else_=_recent.class_id == Enrolment.class_id,
        ),
    )
    .order_by(_recent.recorded_at.desc(), _recent.id.desc())
    .correlate(Enrolment)
)
FINISHED_RECORDINGS = (
    _MEMBERS_WORK.where(_recent.finished_at.is_not(None))
    .with_only_columns(func.count())
    .order_by(None)
    .scalar_subquery()
)
_CHANGED_MEMBERS = select(Enrolment.learner_id).where(
    Enrolment.class_id == bindparam("class_id"), bindparam("after") < MEMBERS_CHANGE
)


def recent_scores(session: Session, class_id: str, after: int) -> dict[str, list[Measured]]:
    """The last few with a score, oldest first, of each member who changed after that number."""
    connection = session.connection()
    query = _scored_query(connection.dialect.name)
    by_learner = defaultdict(list)
    for learner_id, *row in connection.execute(query, {"class_id": class_id, "after": after}).all():
        by_learner[learner_id].append(Measured(*row))
    return by_learner


def recent_sounds(session: Session, class_id: str, after: int) -> dict[str, bytes]:
    """The same members' tallied cells. Single words count: they have sounds, though no score."""
    connection = session.connection()
    query = _sounds_query(connection.dialect.name)
    by_learner: dict[str, bytes] = defaultdict(bytes)
    for learner_id, cells in connection.execute(
        query, {"class_id": class_id, "after": after}
    ).all():
        by_learner[learner_id] += cells
    return by_learner


@cache
def _scored_query(dialect: str) -> Select[*tuple[Any, ...]]:
    recent = _MEMBERS_WORK.where(_recent.score.is_not(None)).limit(RECENT_SCORES)
    joined = _CHANGED_MEMBERS.join(Assessment, _among(Assessment.id, recent, dialect))
    return joined.add_columns(*MEASURED).order_by(Assessment.recorded_at, Assessment.id)


@cache
def _sounds_query(dialect: str) -> Select[str, bytes]:
    recent = _MEMBERS_WORK.where(_recent.state == "done", _recent.unscorable.is_(None)).limit(
        RECENT_RECORDINGS
    )
    joined = _CHANGED_MEMBERS.join(SoundCounts, _among(SoundCounts.assessment_id, recent, dialect))
    return joined.add_columns(SoundCounts.cells).where(SoundCounts.source == "wellheard")


def _among(key: InstrumentedAttribute[str], ids: Select[str], dialect: str) -> ColumnElement[bool]:
    """Postgres looks a correlated list up in the key's index only if the list is an array."""
    if dialect == "sqlite":
        return key.in_(ids)
    return key == any_(func.array(ids.scalar_subquery()))
