"""Creates, changes and deletes classes."""

from collections import defaultdict

from sqlalchemy import Select, func, select, true, update
from sqlalchemy.orm import Session

from wellheard.report import Accent
from wellheard_app.access.caller import Caller
from wellheard_app.access.homework import end_links_of_leavers
from wellheard_app.access.rules import visible_classes
from wellheard_app.classes import schemas
from wellheard_app.classes.schemas import ClassChange, NewClass
from wellheard_app.platform.changes import lock_writes, mark_assessments, next_change
from wellheard_app.platform.database import insert_new
from wellheard_app.platform.errors import ConflictError, not_found
from wellheard_app.platform.store import Store
from wellheard_app.tables import Assessment, Class, Enrolment, Learner, TeacherClass


def list_classes(session: Session, caller: Caller, only: str | None = None) -> list[schemas.Class]:
    taught_by = defaultdict(list)
    for row in session.scalars(select(TeacherClass).order_by(TeacherClass.teacher_id)):
        taught_by[row.class_id].append(row.teacher_id)
    size = select(func.count()).where(Enrolment.class_id == Class.id).scalar_subquery()
    query = select(Class, size).where(visible_classes(caller), Class.id == only if only else true())
    return [
        schemas.Class(
            id=row.id,
            name=row.name,
            accent=row.accent,
            learners=learners,
            teachers=taught_by[row.id],
        )
        for row, learners in session.execute(query.order_by(Class.id))
    ]


def find_class(session: Session, caller: Caller, class_id: str) -> Class:
    if found := session.scalar(select(Class).where(Class.id == class_id, visible_classes(caller))):
        return found
    raise not_found("class")


def create_class(session: Session, caller: Caller, wanted: NewClass) -> schemas.Class:
    lock_writes(session)
    if not insert_new(session, Class, **wanted.model_dump()):
        raise ConflictError("class_exists", "There is already a class with that id.")
    if caller.teacher_id:
        session.add(TeacherClass(teacher_id=caller.teacher_id, class_id=wanted.id))
    session.commit()
    return list_classes(session, caller, wanted.id)[0]


def update_class(
    session: Session, caller: Caller, class_id: str, change: ClassChange
) -> schemas.Class:
    found = find_class(session, caller, class_id)
    for field, value in change.model_dump(exclude_unset=True).items():
        setattr(found, field, value)
    session.commit()
    return list_classes(session, caller, class_id)[0]


def delete_class(session: Session, caller: Caller, class_id: str) -> None:
    """Its learners stay, and so do its recordings, for admins and for whoever sent them."""
    change = next_change(session)
    found = find_class(session, caller, class_id)
    mark_assessments(session, Assessment.class_id == class_id)
    recorded = select(Assessment.learner_id).where(Assessment.class_id == class_id)
    session.execute(update(Learner).where(Learner.id.in_(recorded)).values(change=change))
    session.execute(update(Assessment).filter_by(class_id=class_id).values(class_deleted=True))
    session.delete(found)
    session.flush()
    end_links_of_leavers(session)
    session.commit()


def usual_accent(store: Store, caller: Caller) -> Accent:
    """That of the class which a learner's token names, or else the service's."""
    of_class = select(Class.accent).where(Class.id == caller.class_id)
    accent = store.read(lambda session: session.scalar(of_class)) if caller.class_id else None
    return accent or store.settings.accent


def member_ids(*class_ids: str) -> Select[str]:
    return select(Enrolment.learner_id).where(Enrolment.class_id.in_(class_ids))
