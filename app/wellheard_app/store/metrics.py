"""The figures behind `/metrics`."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from wellheard_app.store.tables import StageTime, Ticket, now


class Backlog(NamedTuple):
    recordings: int
    audio_s: float
    oldest_age_s: float
    jobs: int


def backlog(session: Session) -> Backlog:
    totals = select(func.count(), func.sum(Ticket.seconds), func.min(Ticket.queued_at))
    recordings, audio_s, oldest = session.execute(totals.where(Ticket.job_id.is_(None))).one()
    return Backlog(
        recordings=recordings,
        audio_s=audio_s or 0,
        oldest_age_s=(now() - oldest).total_seconds() if oldest else 0,
        jobs=session.scalars(select(func.count(Ticket.job_id))).one(),
    )


def stage_times(session: Session) -> Sequence[StageTime]:
    return session.scalars(select(StageTime).order_by(StageTime.stage)).all()
