"""What workers record about themselves, for readiness and metrics."""

import socket
from collections.abc import Mapping
from datetime import timedelta

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from wellheard_app.platform.database import upsert
from wellheard_app.tables import Heartbeat, StageTime, now


def worker_name(pid: int | str) -> str:
    return f"{socket.gethostname()}/{pid}"


def record_heartbeat(session: Session, worker: str, lease_s: float) -> None:
    until = {"alive_until": now() + timedelta(seconds=lease_s)}
    insert = upsert(session, Heartbeat).values(worker=worker, **until)
    session.execute(insert.on_conflict_do_update(index_elements=["worker"], set_=until))


def remove_heartbeat(session: Session, worker: str) -> None:
    session.execute(delete(Heartbeat).where(Heartbeat.worker == worker))


def live_workers(session: Session, *, on_this_host: bool = False) -> int:
    alive = select(func.count()).where(Heartbeat.alive_until > now())
    if on_this_host:
        alive = alive.where(Heartbeat.worker.startswith(worker_name(""), autoescape=True))
    return session.scalars(alive).one()


def add_stage_times(session: Session, seconds: Mapping[str, float], recordings: int) -> None:
    if not seconds:
        return
    insert = upsert(session, StageTime)
    totals = {
        "seconds": StageTime.seconds + insert.excluded.seconds,
        "recordings": StageTime.recordings + insert.excluded.recordings,
    }
    rows = [{"stage": name, "seconds": seconds[name], "recordings": recordings} for name in seconds]
    session.execute(insert.on_conflict_do_update(index_elements=["stage"], set_=totals), rows)
