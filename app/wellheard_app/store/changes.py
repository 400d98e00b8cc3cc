"""Numbers changes in the order in which they commit.

A sequence or a timestamp would let a poll pass over a row whose transaction began earlier and
committed later. Here the counter's row stays locked until the commit, so numbers become visible
strictly in order. Take a number before any other write: that lock then also orders all the
others, and transactions cannot deadlock.
"""

from sqlalchemy import func, select, update
from sqlalchemy.orm import Session

from wellheard_app.store.tables import ChangeCounter, Learner

_ADVANCE = (
    update(ChangeCounter)
    .values(value=ChangeCounter.value + 1)
    .returning(ChangeCounter.value)
    .execution_options(synchronize_session=False)
)
# A host that freezes or vanishes while it holds the lock must not stop all the others.
_ADVANCE_IN_POSTGRES = _ADVANCE.returning(
    func.set_config("idle_in_transaction_session_timeout", "20s", True)
)


def next_change(session: Session) -> int:
    advance = _ADVANCE if session.get_bind().dialect.name == "sqlite" else _ADVANCE_IN_POSTGRES
    change: int = session.scalars(advance).one()
    return change


def last_change(session: Session) -> int:
    return session.scalars(select(ChangeCounter.value)).one()


def mark_learner(session: Session, learner_id: str | None, change: int) -> None:
    if learner_id is not None:
        session.execute(update(Learner).where(Learner.id == learner_id).values(change=change))
