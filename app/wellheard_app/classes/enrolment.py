"""Puts learners in a class, by a roster or by an upload that names both, and takes them out."""

from collections.abc import Mapping, Sequence

from sqlalchemy import delete, func, select, update
from sqlalchemy.orm import Session

from wellheard_app.access.caller import Caller
from wellheard_app.access.rules import learners_of_others, visible_classes
from wellheard_app.classes.schemas import RosterImported, RosterRow
from wellheard_app.classes.service import find_class
from wellheard_app.platform.changes import mark_learner, next_change
from wellheard_app.platform.database import insert_new, upsert
from wellheard_app.platform.errors import ForbiddenError, UnauthenticatedError, not_found
from wellheard_app.platform.imports import Import, RowsFile
from wellheard_app.tables import Class, Enrolment, Learner, TeacherClass

MAX_ROSTER_ROWS = 5000


def import_roster(
    session: Session, caller: Caller, class_id: str, file: RowsFile
) -> RosterImported:
    find_class(session, caller, class_id)
    roster = Import(file, RosterRow, MAX_ROSTER_ROWS)
    change = next_change(session)
    refused = learners_of_others(session, caller, {row.learner for row in roster.rows.values()})
    learners: dict[str, RosterRow] = {}
    for number, row in roster.rows.items():
        if row.learner in refused:
            roster.reject(number, "That learner is not in a class of yours. An admin can add them.")
        if learners.setdefault(row.learner, row) != row:
            roster.reject(number, "An earlier row has the same learner, with other details.")
    roster.raise_if_rejected()
    details = [
        {"id": row.learner, "name": row.name, "first_language": row.first_language}
        for row in learners.values()
    ]
    _enrol(session, class_id, details, change)
    session.commit()
    return RosterImported(learners=len(learners))


def admit_upload(
    session: Session, caller: Caller, learner_id: str | None, class_id: str | None, change: int
) -> None:
    """Creates the learner and the class on first use, and puts one in the other."""
    if caller.role == "teacher":
        if session.scalar(select(Class.id).where(Class.id == class_id, ~visible_classes(caller))):
            raise ForbiddenError("wrong_class", "That class is not one of yours.")
        if learner_id and learners_of_others(session, caller, [learner_id]):
            raise ForbiddenError("wrong_learner", "That learner is not in one of your classes.")
    if class_id and insert_new(session, Class, id=class_id) and caller.teacher_id:
        session.add(TeacherClass(teacher_id=caller.teacher_id, class_id=class_id))
    if learner_id:
        # A token that was checked just before its learner was deleted must not bring them back.
        if insert_new(session, Learner, id=learner_id) and caller.role == "learner":
            raise UnauthenticatedError("bad_key", "This token's learner has been deleted.")
        if caller.is_staff:
            session.execute(update(Learner).filter_by(id=learner_id).values(known_to_staff=True))
        if class_id and insert_new(session, Enrolment, class_id=class_id, learner_id=learner_id):
            mark_learner(session, learner_id, change)


def withdraw(session: Session, caller: Caller, class_id: str, learner_id: str) -> None:
    find_class(session, caller, class_id)
    enrolment = delete(Enrolment).filter_by(class_id=class_id, learner_id=learner_id)
    if session.scalar(enrolment.returning(Enrolment.learner_id)) is None:
        raise not_found("learner in that class")
    session.commit()


def _enrol(
    session: Session, class_id: str, learners: Sequence[Mapping[str, str | None]], change: int
) -> None:
    """Each has an `id`, a `name` and a `first_language`. A null leaves what was known before."""
    if not learners:
        return
    insert = upsert(session, Learner)
    details = {
        column: func.coalesce(insert.excluded[column], Learner.__table__.c[column])
        for column in ("name", "first_language", "change", "known_to_staff")
    }
    session.connection().execute(
        insert.on_conflict_do_update(index_elements=[Learner.id], set_=details),
        [{**learner, "change": change, "known_to_staff": True} for learner in learners],
    )
    session.connection().execute(
        upsert(session, Enrolment).on_conflict_do_nothing(),
        [{"class_id": class_id, "learner_id": learner["id"]} for learner in learners],
    )
