"""Finds learners, and changes their details."""

import unicodedata
from collections import defaultdict
from collections.abc import Sequence

from sqlalchemy import ColumnElement, case, exists, select, update
from sqlalchemy.orm import Session

from wellheard_app.access.caller import AnyCaller, Caller
from wellheard_app.access.rules import visible_classes, visible_details, visible_learners
from wellheard_app.classes import schemas
from wellheard_app.classes.enrolment import share_names, unshare_names
from wellheard_app.classes.schemas import LearnerChange, LearnerList, LearnerQuery
from wellheard_app.platform.changes import next_change
from wellheard_app.platform.errors import ConflictError, not_found
from wellheard_app.platform.schemas import folded
from wellheard_app.tables import Class, Enrolment, Learner


def find_learner(session: Session, caller: Caller, learner_id: str) -> Learner:
    wanted = select(Learner).where(Learner.id == learner_id, visible_learners(caller))
    if learner := session.scalar(wanted):
        return learner
    raise not_found("learner")


def details_for(caller: Caller | AnyCaller) -> list[ColumnElement[str | None]]:
    """A learner's name and first language, which are null where the caller may not see them."""
    return [
        case((visible_details(caller), column)).label(column.key)
        for column in (Learner.name, Learner.first_language)
    ]


def describe_learner(session: Session, caller: Caller, learner_id: str) -> schemas.Learner:
    return _describe(session, caller, [find_learner(session, caller, learner_id).id])[0]


def search_learners(session: Session, caller: Caller, query: LearnerQuery) -> LearnerList:
    """Matches and sorts here, since SQLite knows the cases of ASCII letters only."""
    visible = select(Learner.id, *details_for(caller)).where(visible_learners(caller))
    if query.unenrolled:
        visible = visible.where(~exists().where(Enrolment.learner_id == Learner.id))
    words = _unaccented(query.q).split()
    keyed = (
        (_unaccented(f"{row.name or ''} {row.id}"), row.id) for row in session.execute(visible)
    )
    found = sorted(each for each in keyed if all(word in each[0] for word in words))
    page = [learner_id for _, learner_id in found[query.offset : query.offset + query.limit]]
    return LearnerList(items=_describe(session, caller, page), total=len(found))


def update_learner(
    session: Session, caller: Caller, learner_id: str, details: LearnerChange
) -> schemas.Learner:
    change = next_change(session)
    learner = find_learner(session, caller, learner_id)
    gives_their_name = details.name and folded(details.name) == folded(learner.name or "")
    if not gives_their_name and not session.scalar(
        select(visible_details(caller)).where(Learner.id == learner_id)
    ):
        detail = "Another class has this id under a name that you cannot see. Ask an admin."
        raise ConflictError("learner_conflict", detail)
    if learner.name is None:
        unshare_names(session, [learner_id])
    if details.name:
        own_classes = select(Class.id).where(visible_classes(caller))
        share_names(
            session, Enrolment.learner_id == learner_id, Enrolment.class_id.in_(own_classes)
        )
    given = details.model_dump(exclude_unset=True) | {"change": change, "known_to_staff": True}
    session.execute(update(Learner).filter_by(id=learner_id).values(given))
    session.commit()
    return describe_learner(session, caller, learner_id)


def _describe(session: Session, caller: Caller, ids: Sequence[str]) -> list[schemas.Learner]:
    classes = defaultdict(list)
    attended = (
        select(Enrolment).join(Class).where(Enrolment.learner_id.in_(ids), visible_classes(caller))
    )
    for enrolment in session.scalars(attended.order_by(Class.id)):
        classes[enrolment.learner_id].append(enrolment.class_id)
    details = select(Learner.id, *details_for(caller)).where(Learner.id.in_(ids))
    rows = {row.id: row._asdict() for row in session.execute(details)}
    return [schemas.Learner(**rows[each], classes=classes[each]) for each in ids if each in rows]


def _unaccented(text: str) -> str:
    letters = unicodedata.normalize("NFD", folded(text))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))
