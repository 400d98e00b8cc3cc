"""A learner's details."""

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from wellheard_app.access.caller import Caller
from wellheard_app.access.rules import visible_classes, visible_learners
from wellheard_app.classes import schemas
from wellheard_app.classes.schemas import LearnerChange
from wellheard_app.platform.changes import next_change
from wellheard_app.platform.errors import not_found
from wellheard_app.tables import Class, Enrolment, Learner


def find_learner(session: Session, caller: Caller, learner_id: str) -> Learner:
    wanted = select(Learner).where(Learner.id == learner_id, visible_learners(caller))
    if learner := session.scalar(wanted):
        return learner
    raise not_found("learner")


def describe_learner(session: Session, caller: Caller, learner_id: str) -> schemas.Learner:
    learner = find_learner(session, caller, learner_id)
    attended = select(Class.id).join(Enrolment).where(Enrolment.learner_id == learner_id)
    classes = sorted(session.scalars(attended.where(visible_classes(caller))))
    return schemas.Learner(
        id=learner.id, name=learner.name, first_language=learner.first_language, classes=classes
    )


def update_learner(
    session: Session, caller: Caller, learner_id: str, details: LearnerChange
) -> schemas.Learner:
    change = next_change(session)
    named = update(Learner).where(Learner.id == find_learner(session, caller, learner_id).id)
    given = details.model_dump(exclude_unset=True)
    session.execute(named.values(**given, change=change, known_to_staff=True))
    session.commit()
    return describe_learner(session, caller, learner_id)
