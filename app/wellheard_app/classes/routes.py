"""Classes, their rosters, and their learners' details."""

from typing import Annotated

from fastapi import APIRouter, Query

from wellheard_app.classes import enrolment, learners, roster, service
from wellheard_app.classes.schemas import (
    Class,
    ClassChange,
    ClassList,
    Learner,
    LearnerChange,
    LearnerList,
    LearnerQuery,
    NewClass,
    RosterChoices,
    RosterImported,
    RosterRow,
)
from wellheard_app.http.dependencies import Admin, Db, Staff
from wellheard_app.http.rows import RowsBody, describe_body

router = APIRouter(prefix="/v1/classes", tags=["Classes"])
learner_router = APIRouter(prefix="/v1/learners", tags=["Learners"])

ROSTER_EXAMPLE = {"learner": "ana", "name": "Ana Souza", "first_language": "Portuguese"}


@router.get("")
def list_classes(caller: Staff, db: Db) -> ClassList:
    return ClassList(items=service.list_classes(db, caller))


@router.post("", status_code=201)
def create_class(caller: Staff, db: Db, wanted: NewClass) -> Class:
    """Make a class. A teacher's new class is theirs."""
    return service.create_class(db, caller, wanted)


@router.patch("/{class_id}")
def rename_class(caller: Staff, db: Db, class_id: str, change: ClassChange) -> Class:
    return service.update_class(db, caller, class_id, change)


@router.delete("/{class_id}", status_code=204)
def delete_class(caller: Admin, db: Db, class_id: str) -> None:
    """Delete a class. Its learners stay, and so do its recordings, for admins and their senders."""
    service.delete_class(db, caller, class_id)


@router.post("/{class_id}/roster", openapi_extra=describe_body(RosterRow, ROSTER_EXAMPLE))
def import_roster(
    caller: Staff, body: RowsBody, db: Db, class_id: str, choices: Annotated[RosterChoices, Query()]
) -> RosterImported:
    """Add learners to a class, and update their details. Nobody is removed."""
    return roster.import_roster(db, caller, class_id, body, choices)


@router.delete("/{class_id}/learners/{learner_id}", status_code=204)
def remove_from_class(caller: Staff, db: Db, class_id: str, learner_id: str) -> None:
    """Take a learner off the roster. What they recorded for the class stays with it."""
    enrolment.withdraw(db, caller, class_id, learner_id)


@learner_router.get("")
def list_learners(caller: Staff, db: Db, query: Annotated[LearnerQuery, Query()]) -> LearnerList:
    """List or search the learners, by name. Case and accents are ignored."""
    return learners.search_learners(db, caller, query)


@learner_router.get("/{learner_id}")
def get_learner(caller: Staff, db: Db, learner_id: str) -> Learner:
    return learners.describe_learner(db, caller, learner_id)


@learner_router.patch("/{learner_id}")
def update_learner(caller: Staff, db: Db, learner_id: str, change: LearnerChange) -> Learner:
    """Change what is given. A null clears it."""
    return learners.update_learner(db, caller, learner_id, change)
