"""Each piece of work has a ticket, which a worker claims.

Tickets are served in order of `turn`: the time of arrival, plus the recording's length for each
ticket of the same lane. So short work passes long work, a lone recording passes a bulk import,
and nothing waits for ever. A worker holds a ticket by a lease that it keeps renewing. Whoever
deletes the ticket writes the result in the same transaction, so there is exactly one.
"""

from collections.abc import Collection, Sequence
from datetime import datetime, timedelta

from sqlalchemy import ColumnElement, delete, func, or_, select, update
from sqlalchemy.orm import Session

from wellheard_app.platform.changes import lock_writes, next_change
from wellheard_app.platform.errors import OverLimitError, UnavailableError
from wellheard_app.platform.logs import request_id
from wellheard_app.tables import Assessment, Job, Ticket, new_id, now

MAX_ATTEMPTS = 3
# Work past this length is never batched, and the worker keeps serving shorter work beside it.
LONG_SECONDS = 45
# A background job queues as a recording of this length would.
JOB_SECONDS = 60
WAITING = "waiting/"
SPEAKING = "speech/"


def lane_of(caller: str, waiting: bool) -> str:
    """Someone who waits for the answer does not stand behind their own app's bulk import."""
    return WAITING + caller if waiting else caller


def check_room(session: Session, quota_key: str, max_queue: int) -> None:
    """A caller may take a quarter of the queue, and a key with all its learners' tokens a half."""
    kinds = "", WAITING, SPEAKING
    lanes = [kind + quota_key for kind in kinds]
    key = "/".join(quota_key.split("/")[:2])
    of_key = or_(*(Ticket.lane.startswith(f"{kind}{key}/", autoescape=True) for kind in kinds))
    counts = select(
        func.count(), func.count().filter(Ticket.lane.in_(lanes)), func.count().filter(of_key)
    )
    total, own, with_tokens = session.execute(counts.select_from(Ticket)).one()
    if total >= max_queue:
        raise UnavailableError("queue_full", "Too many recordings are waiting to be scored.", 30)
    if own >= max_queue // 4 or with_tokens >= max_queue // 2:
        detail = f"You already have {max(own, with_tokens)} recordings waiting to be scored."
        raise OverLimitError("too_many_queued", detail, 10)


def add_ticket(
    session: Session, work: Assessment | Job, lane: str, job_seconds: float = JOB_SECONDS
) -> None:
    seconds = work.duration_s if isinstance(work, Assessment) else job_seconds
    ticket = Ticket(
        assessment_id=work.id if isinstance(work, Assessment) else None,
        job_id=work.id if isinstance(work, Job) else None,
        lane=lane,
        seconds=seconds,
        turn=_next_turn(session, lane, seconds),
        request_id=request_id.get(),
    )
    session.add(ticket)


def prioritise(session: Session, assessment_id: str) -> None:
    """Moves a recording to its caller's waiting lane."""
    mine = Ticket.assessment_id == assessment_id
    ticket = session.scalar(select(Ticket).where(mine, ~Ticket.lane.startswith(WAITING)))
    if ticket is None:
        return
    lane = lane_of(ticket.lane, waiting=True)
    turn = min(ticket.turn, _next_turn(session, lane, ticket.seconds))
    session.execute(update(Ticket).where(mine).values(lane=lane, turn=turn))


def _next_turn(session: Session, lane: str, seconds: float) -> datetime:
    ahead = session.scalars(select(func.count()).where(Ticket.lane == lane)).one()
    return now() + timedelta(seconds=seconds * (ahead + 1))


def has_work(session: Session, *, short_only: bool = False) -> bool:
    return session.scalar(select(Ticket.id).where(_claimable(short_only)).limit(1)) is not None


def claim(
    session: Session, worker: str, most: int, lease_s: float, *, short_only: bool = False
) -> list[Ticket]:
    """The next ticket and, if it is short work, up to `most` in all to batch with it."""
    if not has_work(session, short_only=short_only):
        return []
    change = next_change(session)
    in_turn = select(Ticket).where(_claimable(short_only)).order_by(Ticket.turn).limit(most)
    # The lock keeps out a job that is being finished by a worker whose lease ran out.
    tickets = _batch(session.scalars(in_turn.with_for_update(skip_locked=True)).all())
    for position, ticket in enumerate(tickets):
        ticket.attempts += 1
        ticket.lease = f"{worker}/{new_id()}"
        ticket.available_at = now() + timedelta(seconds=lease_s)
        if ticket.job_id:
            session.execute(update(Job).where(Job.id == ticket.job_id).values(state="running"))
        else:
            running = update(Assessment).where(Assessment.id == ticket.assessment_id)
            change = next_change(session) if position else change
            session.execute(running.values(state="running", change=change))
    return tickets


def holds_work(session: Session, worker: str) -> bool:
    """Whether the worker has a lease. It can take no new one until this transaction ends."""
    lock_writes(session)
    leased = select(Ticket.id).where(Ticket.lease.startswith(f"{worker}/", autoescape=True))
    return session.scalar(leased.limit(1)) is not None


def is_long(ticket: Ticket) -> bool:
    return ticket.seconds > LONG_SECONDS


def _claimable(short_only: bool) -> ColumnElement[bool]:
    available = Ticket.available_at <= now()
    if short_only:
        return available & (Ticket.seconds <= LONG_SECONDS) & (Ticket.attempts == 0)
    return available


def _batch(tickets: Sequence[Ticket]) -> list[Ticket]:
    """A ticket that has been tried goes alone, so that a crash is blamed on the right one."""
    batchable = [
        ticket
        for ticket in tickets
        if ticket.assessment_id and not ticket.attempts and not is_long(ticket)
    ]
    return batchable if tickets and tickets[0] in batchable else list(tickets[:1])


def renew(session: Session, ticket: Ticket, lease_s: float) -> None:
    until = now() + timedelta(seconds=lease_s)
    session.execute(update(Ticket).where(_held(ticket)).values(available_at=until))


def release(session: Session, ticket: Ticket, after_s: float, *, blameless: bool) -> None:
    """Ends a lease early. An outage is not the recording's fault, and costs it no attempt."""
    until, attempts = now() + timedelta(seconds=after_s), ticket.attempts - blameless
    held = update(Ticket).where(_held(ticket))
    session.execute(held.values(lease=None, available_at=until, attempts=attempts))


def take(session: Session, ticket: Ticket) -> bool:
    """Removes the ticket. False if the work has a result already, or has been deleted."""
    taken = delete(Ticket).where(Ticket.id == ticket.id).returning(Ticket.id)
    return session.scalar(taken.execution_options(synchronize_session=False)) is not None


def _held(ticket: Ticket) -> ColumnElement[bool]:
    return (Ticket.id == ticket.id) & (Ticket.lease == ticket.lease)


def unfinished(session: Session, ids: Collection[str]) -> set[str | None]:
    return set(session.scalars(select(Ticket.assessment_id).where(Ticket.assessment_id.in_(ids))))
