"""A learner's link: their lasting way in, with no password."""

from datetime import UTC, datetime

import segno
from sqlalchemy import delete, exists, select, update
from sqlalchemy.orm import Session

from wellheard_app.access.caller import LINK_PREFIX, Caller
from wellheard_app.access.credentials import LEARNER_TOKEN_PREFIX, hash_secret, new_secret
from wellheard_app.access.homework import managed_enrolments
from wellheard_app.access.rules import visible_assessments, visible_details
from wellheard_app.assignments.schemas import Link, LinkHolders
from wellheard_app.classes.learners import find_learner
from wellheard_app.classes.service import find_class
from wellheard_app.platform.changes import lock_writes
from wellheard_app.platform.errors import ConflictError, ForbiddenError
from wellheard_app.tables import Assessment, Enrolment, Key, Learner, Token, new_id

NEVER = datetime(9000, 1, 1, tzinfo=UTC)


def replace_link(session: Session, caller: Caller, learner_id: str, site: str) -> Link:
    _end_link(session, caller, learner_id)
    if not session.scalar(select(exists().where(Enrolment.learner_id == learner_id))):
        raise ConflictError("not_enrolled", "Only a learner who is in a class can have a link.")
    key_id, secret = LINK_PREFIX + new_id(), new_secret(LEARNER_TOKEN_PREFIX)
    # No secret has such a hash.
    session.add(Key(id=key_id, hash=key_id, role="app", name=caller.sender))
    session.flush()
    token = Token(hash=hash_secret(secret), kind="learner", expires_at=NEVER)
    token.key_id, token.learner_id = key_id, learner_id
    session.add(token)
    reached = update(Enrolment).where(managed_enrolments(caller, learner_id))
    session.execute(reached.values(link_key_id=key_id))
    # It takes over what earlier links sent, but only what its maker, who could open it, can see.
    earlier = select(Assessment.id).where(
        Assessment.learner_id == learner_id,
        Assessment.key_id.startswith(LINK_PREFIX),
        visible_assessments(caller),
    )
    session.execute(update(Assessment).where(Assessment.id.in_(earlier)).values(key_id=key_id))
    session.commit()
    # A browser sends nothing after the "#", so the token is in no log and no Referer.
    url = f"{site.rstrip('/')}/learn#{secret}"
    rows = ["".join(map(str, row)) for row in segno.make_qr(url, error="m").matrix]
    return Link(token=secret, url=url, qr=rows)


def end_link(session: Session, caller: Caller, learner_id: str) -> None:
    _end_link(session, caller, learner_id)
    session.commit()


def _end_link(session: Session, caller: Caller, learner_id: str) -> None:
    """Ends each link that reaches one of the caller's classes, in all the classes it reaches."""
    lock_writes(session)
    find_learner(session, caller, learner_id)
    if not session.scalar(select(visible_details(caller)).where(Learner.id == learner_id)):
        detail = "Another class has this id under a name that you cannot see. Ask an admin."
        raise ForbiddenError("wrong_learner", detail)
    reaching = select(Enrolment.link_key_id).where(managed_enrolments(caller, learner_id))
    ended = session.scalars(reaching).all()
    session.execute(delete(Token).where(Token.learner_id == learner_id, Token.key_id.in_(ended)))
    theirs = update(Enrolment).filter_by(learner_id=learner_id)
    session.execute(theirs.where(Enrolment.link_key_id.in_(ended)).values(link_key_id=None))


def link_holders(session: Session, caller: Caller, class_id: str) -> LinkHolders:
    find_class(session, caller, class_id)
    holders = select(Enrolment.learner_id).where(
        Enrolment.class_id == class_id, Enrolment.link_key_id.is_not(None)
    )
    return LinkHolders(learners=session.scalars(holders.order_by(Enrolment.learner_id)).all())
