"""Numbers changes in the order in which they commit.

A sequence or a timestamp would let a poll pass over a row whose transaction began earlier and
committed later. Here the counter's row stays locked until the commit, so numbers become visible
strictly in order. Take a number before any other write: that lock then also orders all the
others, and transactions cannot deadlock.
"""

from sqlalchemy import ColumnElement, bindparam, func, insert, select, update
from sqlalchemy.orm import Session

from wellheard_app.tables import Assessment, ChangeCounter, Deletion, Learner

_ADVANCE = (
    update(ChangeCounter)
    .values(value=ChangeCounter.value + bindparam("count"))
    .returning(ChangeCounter.value)
    .execution_options(synchronize_session=False)
)
# A host that freezes or vanishes while it holds the lock must not stop all the others.
_ADVANCE_IN_POSTGRES = _ADVANCE.returning(
    func.set_config("idle_in_transaction_session_timeout", "20s", True)
)


def lock_writes(session: Session) -> None:
    """Waits for other writers, and keeps them out until this transaction ends."""
    next_changes(session, 1)


def next_change(session: Session) -> int:
    return next_changes(session, 1)[0]


def next_changes(session: Session, count: int) -> range:
    advance = _ADVANCE if session.get_bind().dialect.name == "sqlite" else _ADVANCE_IN_POSTGRES
    last = session.scalars(advance, {"count": count}).one()
    return range(last - count + 1, last + 1)


def last_change(session: Session) -> int:
    return session.scalars(select(ChangeCounter.value)).one()


def mark_learner(session: Session, learner_id: str | None, change: int) -> None:
    if learner_id is not None:
        session.execute(update(Learner).where(Learner.id == learner_id).values(change=change))


def mark_assessments(session: Session, which: ColumnElement[bool]) -> None:
    """Each gets a number of its own, so that a page of a poll can end at any of them."""
    ids = session.scalars(select(Assessment.id).where(which)).all()
    numbered = zip(ids, next_changes(session, len(ids)), strict=True)
    session.execute(update(Assessment), [{"id": id_, "change": change} for id_, change in numbered])


def note_deletions(session: Session, which: ColumnElement[bool]) -> None:
    """Call it before these assessments are deleted, so that polls list them."""
    owners = Assessment.key_id, Assessment.teacher_id, Assessment.learner_id, Assessment.class_id
    if doomed := session.execute(select(Assessment.id, *owners).where(which)).mappings().all():
        numbered = zip(doomed, next_changes(session, len(doomed)), strict=True)
        session.execute(insert(Deletion), [{**row, "change": change} for row, change in numbered])
