"""Teachers, and the classes that they teach."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from wellheard_app.errors import Problem, not_found
from wellheard_app.store.changes import next_change
from wellheard_app.store.database import insert_new
from wellheard_app.store.tables import Class, Teacher, TeacherClass


def list_teachers(session: Session) -> Sequence[Teacher]:
    return session.scalars(select(Teacher).order_by(Teacher.id)).all()


def classes_by_teacher(session: Session) -> dict[str, list[str]]:
    taught = defaultdict(list)
    for row in session.scalars(select(TeacherClass).order_by(TeacherClass.class_id)):
        taught[row.teacher_id].append(row.class_id)
    return taught


def find_teacher(session: Session, teacher_id: str) -> Teacher:
    if teacher := session.get(Teacher, teacher_id):
        return teacher
    raise not_found("teacher")


def teacher_named(session: Session, sign_in_name: str) -> Teacher | None:
    """Case is ignored, since phones add a capital. SQLite's `lower` knows only ASCII."""
    for teacher_id in session.scalars(select(Teacher.id)).all():
        if teacher_id.casefold() == sign_in_name.casefold():
            return session.get(Teacher, teacher_id)
    return None


def create_teacher(session: Session, teacher_id: str, name: str | None = None) -> Teacher:
    next_change(session)
    if teacher_named(session, teacher_id):
        raise Problem(409, "teacher_exists", "There is already a teacher with that sign-in name.")
    teacher = Teacher(id=teacher_id, name=name)
    session.add(teacher)
    session.flush()
    return teacher


def assign_classes(session: Session, teacher_id: str, class_ids: Collection[str]) -> None:
    """Gives the teacher these classes and no others. A class is created if it is new."""
    next_change(session)
    session.execute(delete(TeacherClass).where(TeacherClass.teacher_id == teacher_id))
    for class_id in set(class_ids):
        insert_new(session, Class, id=class_id)
        session.add(TeacherClass(teacher_id=teacher_id, class_id=class_id))
    session.flush()
