"""Classes and their rosters."""

from collections import defaultdict

from fastapi import APIRouter
from pydantic import Field
from sqlalchemy.orm import Session

from wellheard_app.api.dependencies import Admin, Db, Staff
from wellheard_app.api.imports import Import, ImportedRow, RowsBody, describe_body
from wellheard_app.api.schemas import Id, Label, Schema, Strict
from wellheard_app.store import classes, teachers
from wellheard_app.store.access import Principal
from wellheard_app.store.changes import next_change

MAX_ROSTER_ROWS = 5000

router = APIRouter(prefix="/v1/classes", tags=["Classes"])


class ClassChange(Strict):
    name: Label | None = Field(None, examples=["Year 7, set B"])


class NewClass(ClassChange):
    id: Id = Field(examples=["7b"])


class Class(Schema):
    id: str
    name: str | None
    learners: int
    teachers: list[str]


class ClassList(Schema):
    items: list[Class]


class RosterRow(ImportedRow):
    learner: Id
    name: Label | None = None
    first_language: Label | None = None


class RosterImported(Schema):
    learners: int


@router.get("")
def list_classes(caller: Staff, db: Db) -> ClassList:
    return ClassList(items=list(_classes_of(db, caller).values()))


@router.post("", status_code=201)
def create_class(caller: Staff, db: Db, wanted: NewClass) -> Class:
    """Make a class. A teacher's new class is theirs."""
    classes.create_class(db, caller, wanted.id, wanted.name)
    db.commit()
    return _classes_of(db, caller)[wanted.id]


@router.patch("/{class_id}")
def rename_class(caller: Staff, db: Db, class_id: str, change: ClassChange) -> Class:
    found = classes.find_class(db, caller, class_id)
    if "name" in change.model_fields_set:
        found.name = change.name
    db.commit()
    return _classes_of(db, caller)[class_id]


@router.delete("/{class_id}", status_code=204)
def delete_class(caller: Admin, db: Db, class_id: str) -> None:
    """Delete a class. Its learners stay, and so do their recordings, in no class."""
    classes.delete_class(db, caller, class_id)
    db.commit()


@router.post(
    "/{class_id}/roster",
    openapi_extra=describe_body(
        RosterRow, {"learner": "ana", "name": "Ana Souza", "first_language": "Portuguese"}
    ),
)
def import_roster(caller: Staff, body: RowsBody, db: Db, class_id: str) -> RosterImported:
    """Add learners to a class, and update their details. Nobody is removed."""
    classes.find_class(db, caller, class_id)
    roster = Import(body, RosterRow, MAX_ROSTER_ROWS)
    change = next_change(db)
    ids = {row.learner for row in roster.rows.values()}
    refused = classes.learners_of_others(db, caller, ids)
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
    classes.enrol(db, class_id, details, change)
    db.commit()
    return RosterImported(learners=len(learners))


@router.delete("/{class_id}/learners/{learner_id}", status_code=204)
def remove_from_class(caller: Staff, db: Db, class_id: str, learner_id: str) -> None:
    """Take a learner off the roster. What they recorded for the class stays with it."""
    classes.withdraw(db, classes.find_class(db, caller, class_id).id, learner_id)
    db.commit()


def _classes_of(db: Session, caller: Principal) -> dict[str, Class]:
    sizes = classes.class_sizes(db, caller)
    taught_by = defaultdict(list)
    for teacher_id, class_ids in sorted(teachers.classes_by_teacher(db).items()):
        for class_id in class_ids:
            taught_by[class_id].append(teacher_id)
    return {
        row.id: Class(
            id=row.id, name=row.name, learners=sizes.get(row.id, 0), teachers=taught_by[row.id]
        )
        for row in classes.list_classes(db, caller)
    }
