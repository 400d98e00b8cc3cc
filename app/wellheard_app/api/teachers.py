"""An admin gives teachers their sign-ins and their classes."""

from fastapi import APIRouter
from pydantic import Field
from sqlalchemy.orm import Session

from wellheard_app.api.dependencies import Db, allow
from wellheard_app.api.schemas import Id, Label, Schema, Strict
from wellheard_app.store import sign_ins, tables, teachers
from wellheard_app.store.changes import next_change

MAX_CLASSES = 500

router = APIRouter(prefix="/v1/admin/teachers", tags=["Teachers"], dependencies=[allow()])


class TeacherChange(Strict):
    name: Label | None = Field(None, examples=["Ngozi Okafor"])
    classes: list[Id] | None = Field(None, max_length=MAX_CLASSES, examples=[["7b"]])


class NewTeacher(TeacherChange):
    id: Id = Field(description="The name to sign in with", examples=["ms-okafor"])


class Teacher(Schema):
    id: str
    name: str | None
    classes: list[str]


class TeacherWithPassword(Teacher):
    password: str = Field(description="Shown this once")


class TeacherList(Schema):
    items: list[Teacher]


@router.get("")
def list_teachers(db: Db) -> TeacherList:
    taught = teachers.classes_by_teacher(db)
    return TeacherList(items=[_describe(each, taught) for each in teachers.list_teachers(db)])


@router.post("", status_code=201)
def create_teacher(db: Db, wanted: NewTeacher) -> TeacherWithPassword:
    teacher = teachers.create_teacher(db, wanted.id, wanted.name)
    teachers.assign_classes(db, teacher.id, wanted.classes or [])
    db.commit()
    return _give_password(db, teacher)


@router.patch("/{teacher_id}")
def update_teacher(db: Db, teacher_id: str, change: TeacherChange) -> Teacher:
    """Change what is given. `classes` replaces the teacher's whole list."""
    teacher = teachers.find_teacher(db, teacher_id)
    if change.classes is not None:
        teachers.assign_classes(db, teacher.id, change.classes)
    if "name" in change.model_fields_set:
        teacher.name = change.name
    db.commit()
    return _describe(teacher, teachers.classes_by_teacher(db))


@router.post("/{teacher_id}/password")
def reset_password(db: Db, teacher_id: str) -> TeacherWithPassword:
    """Give a teacher a new password, which ends their sign-ins."""
    return _give_password(db, teachers.find_teacher(db, teacher_id))


@router.delete("/{teacher_id}", status_code=204)
def delete_teacher(db: Db, teacher_id: str) -> None:
    """End a teacher's sign-ins and keys. Their classes and ratings stay."""
    next_change(db)
    db.delete(teachers.find_teacher(db, teacher_id))
    db.commit()


def _give_password(db: Session, teacher: tables.Teacher) -> TeacherWithPassword:
    password = sign_ins.new_password()
    sign_ins.set_password(db, teacher, password)
    db.commit()
    described = _describe(teacher, teachers.classes_by_teacher(db))
    return TeacherWithPassword(**dict(described), password=password)


def _describe(teacher: tables.Teacher, taught: dict[str, list[str]]) -> Teacher:
    return Teacher(id=teacher.id, name=teacher.name, classes=taught.get(teacher.id, []))
