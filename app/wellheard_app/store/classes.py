"""Classes, and the learners in them."""

from collections.abc import Collection, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from sqlalchemy import (
    ColumnElement,
    Row,
    Select,
    and_,
    bindparam,
    delete,
    exists,
    func,
    or_,
    select,
    update,
)
from sqlalchemy.orm import Session

from wellheard.scoring.regression import Regression
from wellheard_app.errors import Problem, not_found
from wellheard_app.store.access import (
    AnyOf,
    Principal,
    Role,
    visible_assessments,
    visible_classes,
    visible_learners,
)
from wellheard_app.store.changes import mark_assessments, next_change
from wellheard_app.store.database import upsert
from wellheard_app.store.models import LIVE_DOCUMENT, live_from
from wellheard_app.store.tables import Assessment, Class, Document, Enrolment, Learner, TeacherClass

type Member = Row[str, str | None, str | None, int]

# As a join, Postgres would read every learner until there were several thousand.
MEMBERS_CHANGE = select(Learner.change).where(Learner.id == Enrolment.learner_id).scalar_subquery()

_MEMBERS = (
    select(Learner.id, Learner.name, Learner.first_language, Learner.change)
    .join(Enrolment)
    .where(Enrolment.class_id == bindparam("class_id"))
    .order_by(Learner.id)
)


class ClassState(NamedTuple):
    name: str | None
    size: int
    last_change: int
    live_model: Regression


def list_classes(session: Session, principal: Principal) -> Sequence[Class]:
    return session.scalars(select(Class).where(visible_classes(principal)).order_by(Class.id)).all()


def class_sizes(session: Session, principal: Principal) -> dict[str, int]:
    sizes = select(Class.id, func.count()).join(Enrolment).where(visible_classes(principal))
    return dict(session.execute(sizes.group_by(Class.id)).all())


def find_class(session: Session, principal: Principal, class_id: str) -> Class:
    if found := session.scalar(
        select(Class).where(Class.id == class_id, visible_classes(principal))
    ):
        return found
    raise not_found("class")


def create_class(session: Session, principal: Principal, class_id: str, name: str | None) -> None:
    next_change(session)
    if session.get(Class, class_id):
        raise Problem(409, "class_exists", "There is already a class with that id.")
    session.add(Class(id=class_id, name=name))
    session.flush()
    if principal.teacher_id:
        session.add(TeacherClass(teacher_id=principal.teacher_id, class_id=class_id))


def delete_class(session: Session, principal: Principal, class_id: str) -> None:
    """Its learners stay, and so do its recordings, in no class."""
    change = next_change(session)
    found = find_class(session, principal, class_id)
    mark_assessments(session, Assessment.class_id == class_id)
    recorded = select(Assessment.learner_id).where(Assessment.class_id == class_id)
    session.execute(update(Learner).where(Learner.id.in_(recorded)).values(change=change))
    session.delete(found)


def class_state(session: Session, principal: Principal, class_id: str) -> ClassState:
    """All that an idle poll reads. Any change to the class's summary changes one of these."""
    wanted = principal.parameters | {"class_id": class_id}
    if state := session.connection().execute(_state_query(principal.role), wanted).first():
        name, size, last_change, model = state
        return ClassState(name, size, last_change, live_from(model))
    raise not_found("class")


@cache
def _state_query(role: Role) -> Select[str | None, int, int, Document]:
    last_change = func.coalesce(func.max(MEMBERS_CHANGE), 0)
    return (
        select(Class.name, func.count(Enrolment.learner_id), last_change, LIVE_DOCUMENT)
        .outerjoin_from(Class, Enrolment)
        .where(Class.id == bindparam("class_id"), visible_classes(AnyOf(role)))
        .group_by(Class.id)
    )


def members(session: Session, class_id: str) -> Sequence[Member]:
    return session.connection().execute(_MEMBERS, {"class_id": class_id}).all()


def member_ids(*class_ids: str) -> Select[str]:
    return select(Enrolment.learner_id).where(Enrolment.class_id.in_(class_ids))


def recorded_for(*class_ids: str) -> ColumnElement[bool]:
    """A class's recordings: those sent to it, and those of its learners that name no class."""
    by_members = Assessment.learner_id.in_(member_ids(*class_ids))
    classless = and_(Assessment.class_id.is_(None), by_members)
    return or_(Assessment.class_id.in_(class_ids), classless)


def find_learner(session: Session, principal: Principal, learner_id: str) -> Learner:
    wanted = select(Learner).where(Learner.id == learner_id, visible_learners(principal))
    if learner := session.scalar(wanted):
        return learner
    raise not_found("learner")


def update_learner(
    session: Session, principal: Principal, learner_id: str, details: Mapping[str, str | None]
) -> None:
    change = next_change(session)
    named = Learner.id == find_learner(session, principal, learner_id).id
    session.execute(
        update(Learner).where(named).values(**details, change=change, known_to_staff=True)
    )


def classes_of(session: Session, principal: Principal, learner_id: str) -> Sequence[str]:
    attended = select(Class.id).join(Enrolment).where(Enrolment.learner_id == learner_id)
    return session.scalars(attended.where(visible_classes(principal)).order_by(Class.id)).all()


def learners_of_others(session: Session, principal: Principal, ids: Collection[str]) -> set[str]:
    """Those whom the caller may not enrol, since that would show them another teacher's work."""
    hidden = visible_assessments(principal).is_not(True)
    has_hidden_work = exists().where(Assessment.learner_id == Learner.id, hidden)
    is_enrolled = exists().where(Enrolment.learner_id == Learner.id)
    strangers = select(Learner.id).where(Learner.id.in_(ids), ~visible_learners(principal))
    return set(session.scalars(strangers.where(is_enrolled | has_hidden_work)))


def enrol(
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


def withdraw(session: Session, class_id: str, learner_id: str) -> None:
    enrolment = delete(Enrolment).filter_by(class_id=class_id, learner_id=learner_id)
    if session.scalar(enrolment.returning(Enrolment.learner_id)) is None:
        raise not_found("learner in that class")
