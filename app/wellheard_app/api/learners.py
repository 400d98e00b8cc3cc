"""A learner's details on the roster."""

from fastapi import APIRouter
from pydantic import Field
from sqlalchemy.orm import Session

from wellheard_app.api.dependencies import Db, Staff
from wellheard_app.api.schemas import Label, Schema, Strict
from wellheard_app.store import classes
from wellheard_app.store.access import Principal

router = APIRouter(prefix="/v1/learners/{learner_id}", tags=["Learners"])


class LearnerChange(Strict):
    name: Label | None = Field(None, examples=["Ana Souza"])
    first_language: Label | None = Field(None, examples=["Portuguese"])


class Learner(Schema):
    id: str
    name: str | None
    first_language: str | None
    classes: list[str]


@router.get("")
def get_learner(caller: Staff, db: Db, learner_id: str) -> Learner:
    return _describe(db, caller, learner_id)


@router.patch("")
def update_learner(caller: Staff, db: Db, learner_id: str, change: LearnerChange) -> Learner:
    """Change what is given. A null clears it."""
    classes.update_learner(db, caller, learner_id, change.model_dump(exclude_unset=True))
    db.commit()
    return _describe(db, caller, learner_id)


def _describe(db: Session, caller: Principal, learner_id: str) -> Learner:
    learner = classes.find_learner(db, caller, learner_id)
    return Learner(
        id=learner.id,
        name=learner.name,
        first_language=learner.first_language,
        classes=list(classes.classes_of(db, caller, learner.id)),
    )
