"""Puts learners in a class, and takes them out."""

from collections.abc import Collection

from sqlalchemy import ColumnElement, delete, select, update
from sqlalchemy.orm import Session

from wellheard_app.access.caller import Caller
from wellheard_app.access.homework import end_links_of_leavers, extend_own_links
from wellheard_app.access.rules import check_upload, senders_seen_by, visible_details
from wellheard_app.classes.service import find_class
from wellheard_app.platform.changes import lock_writes, mark_learner
from wellheard_app.platform.database import insert_new, upsert
from wellheard_app.platform.errors import UnauthenticatedError, not_found
from wellheard_app.tables import Class, Enrolment, Learner, Sharing, TeacherClass, Token


def enrol(session: Session, caller: Caller, class_id: str, learner_ids: Collection[str]) -> bool:
    """Shows the class what the caller can see of these learners. False if nothing is new."""
    if not learner_ids:
        return False
    connection = session.connection()
    enrolments = [{"class_id": class_id, "learner_id": each} for each in learner_ids]
    connection.execute(upsert(session, Enrolment).on_conflict_do_nothing(), enrolments)
    shared = {(each, caller.sender) for each in learner_ids}
    if caller.role == "teacher":
        shared.update(
            session.execute(
                senders_seen_by(caller).where(Sharing.learner_id.in_(learner_ids))
            ).all()
        )
    sharings = [{"class_id": class_id, "learner_id": each, "sender": by} for each, by in shared]
    share = upsert(session, Sharing).on_conflict_do_nothing().returning(Sharing.sender)
    is_new = bool(connection.execute(share, sharings).all())
    if caller.is_staff:
        named = select(Learner.id).where(
            Learner.id.in_(learner_ids), Learner.name.is_not(None), visible_details(caller)
        )
        share_names(session, Enrolment.class_id == class_id, Enrolment.learner_id.in_(named))
        extend_own_links(session, caller, class_id, learner_ids)
    return is_new


def share_names(session: Session, *enrolments: ColumnElement[bool]) -> None:
    session.connection().execute(update(Enrolment).where(*enrolments).values(knows_name=True))


def unshare_names(session: Session, learner_ids: Collection[str]) -> None:
    """For learners who had no name. A class must not get one only because it was there first."""
    theirs = update(Enrolment).where(Enrolment.learner_id.in_(learner_ids))
    session.connection().execute(theirs.values(knows_name=False))


def admit_upload(
    session: Session, caller: Caller, learner_id: str | None, class_id: str | None, change: int
) -> None:
    """Creates the learner and the class on first use, and puts one in the other."""
    check_upload(session, caller, learner_id, class_id)
    # A token that was checked just before it was deleted must not undo a withdrawal or an erasure.
    if caller.token and not session.get(Token, caller.token):
        raise UnauthenticatedError("bad_key", "That token has been withdrawn.")
    if class_id and insert_new(session, Class, id=class_id) and caller.teacher_id:
        session.add(TeacherClass(teacher_id=caller.teacher_id, class_id=class_id))
    if learner_id:
        insert_new(session, Learner, id=learner_id)
        if caller.is_staff:
            session.execute(update(Learner).filter_by(id=learner_id).values(known_to_staff=True))
        if class_id and enrol(session, caller, class_id, [learner_id]):
            mark_learner(session, learner_id, change)


def withdraw(session: Session, caller: Caller, class_id: str, learner_id: str) -> None:
    """Also ends the tokens with which the learner would enrol again."""
    lock_writes(session)
    find_class(session, caller, class_id)
    enrolment = delete(Enrolment).filter_by(class_id=class_id, learner_id=learner_id)
    if session.scalar(enrolment.returning(Enrolment.learner_id)) is None:
        raise not_found("learner in that class")
    session.execute(delete(Token).filter_by(class_id=class_id, learner_id=learner_id))
    end_links_of_leavers(session)
    session.commit()
