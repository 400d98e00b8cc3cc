"""Teachers, and the classes that they teach."""

from collections.abc import Collection
from itertools import count

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from wellheard_app.accounts import schemas
from wellheard_app.accounts.passwords import new_password, set_password
from wellheard_app.accounts.schemas import NewTeacher, TeacherChange, TeacherWithPassword
from wellheard_app.platform.changes import lock_writes
from wellheard_app.platform.database import insert_new
from wellheard_app.platform.errors import ConflictError, not_found
from wellheard_app.platform.schemas import MAX_ID_LENGTH, folded
from wellheard_app.tables import Class, Key, Rating, Sharing, Teacher, TeacherClass, now


def list_teachers(session: Session) -> list[schemas.Teacher]:
    return [_describe(session, each) for each in session.scalars(select(Teacher).order_by("id"))]


def create_teacher(session: Session, wanted: NewTeacher) -> TeacherWithPassword:
    add_teacher(session, wanted.id, wanted.name)
    _assign_classes(session, wanted.id, wanted.classes or [])
    session.commit()  # Hashing the password is slow, and should not hold up other writers.
    return reset_password(session, wanted.id)


def update_teacher(session: Session, teacher_id: str, change: TeacherChange) -> schemas.Teacher:
    lock_writes(session)
    teacher = _find_teacher(session, teacher_id)
    classes = _describe(session, teacher).classes if change.classes is None else change.classes
    _assign_classes(session, teacher.id, {*classes, *change.add_classes} - {*change.remove_classes})
    if "name" in change.model_fields_set:
        teacher.name = change.name
    session.commit()
    return _describe(session, teacher)


def reset_password(session: Session, teacher_id: str) -> TeacherWithPassword:
    teacher, password = _find_teacher(session, teacher_id), new_password()
    set_password(session, teacher, password)
    session.commit()
    return TeacherWithPassword(**dict(_describe(session, teacher)), password=password)


def delete_teacher(session: Session, teacher_id: str) -> None:
    lock_writes(session)
    teacher = _find_teacher(session, teacher_id)
    session.execute(
        update(Key).filter_by(teacher_id=teacher.id, revoked_at=None).values(revoked_at=now())
    )
    session.execute(delete(Sharing).filter_by(sender=teacher.id))
    session.delete(teacher)
    session.commit()


def teacher_named(session: Session, sign_in_name: str) -> Teacher | None:
    """Case is ignored, since phones add a capital. SQLite's `lower` knows only ASCII."""
    for teacher_id in session.scalars(select(Teacher.id)).all():
        if folded(teacher_id) == folded(sign_in_name):
            return session.get(Teacher, teacher_id)
    return None


def add_teacher(session: Session, teacher_id: str, name: str | None = None) -> Teacher:
    lock_writes(session)
    if teacher_named(session, teacher_id):
        raise ConflictError("teacher_exists", "There is already a teacher with that sign-in name.")
    _set_aside_ratings(session, teacher_id)
    teacher = Teacher(id=teacher_id, name=name)
    session.add(teacher)
    session.flush()
    return teacher


def _find_teacher(session: Session, teacher_id: str) -> Teacher:
    if teacher := teacher_named(session, teacher_id):
        return teacher
    raise not_found("teacher")


def _set_aside_ratings(session: Session, teacher_id: str) -> None:
    """A new teacher must not inherit the ratings of someone who had their name before."""
    raters = set(session.scalars(select(Rating.rater).distinct()))
    for rater in [each for each in raters if folded(each) == folded(teacher_id)]:
        names = (f"{rater[: MAX_ID_LENGTH - 15]} (earlier {number})" for number in count(1))
        raters.add(free := next(name for name in names if name not in raters))
        session.execute(update(Rating).filter_by(rater=rater).values(rater=free))


def _assign_classes(session: Session, teacher_id: str, class_ids: Collection[str]) -> None:
    """Gives the teacher these classes and no others. A class is created if it is new."""
    lock_writes(session)
    session.execute(delete(TeacherClass).where(TeacherClass.teacher_id == teacher_id))
    for class_id in set(class_ids):
        insert_new(session, Class, id=class_id)
        session.add(TeacherClass(teacher_id=teacher_id, class_id=class_id))
    session.flush()


def _describe(session: Session, teacher: Teacher) -> schemas.Teacher:
    taught = session.scalars(select(TeacherClass.class_id).filter_by(teacher_id=teacher.id))
    return schemas.Teacher(id=teacher.id, name=teacher.name, classes=sorted(taught))
