"""Recordings that are made for homework: what the item supplies, and the mark that a try earns."""

from sqlalchemy import Row, false, select
from sqlalchemy.orm import Session

from wellheard.report import Report
from wellheard_app.access.caller import Caller
from wellheard_app.access.homework import is_set_for, visible_assignments
from wellheard_app.platform.changes import mark_learner
from wellheard_app.platform.errors import ForbiddenError, InvalidError, not_found
from wellheard_app.tables import Assessment, Assignment, Attempt, Item

FULL_MARK = 100
LEAST_COMPLETENESS = 50


def find_item(
    session: Session, caller: Caller, item_id: str, learner_id: str | None
) -> Row[Item, Assignment]:
    """An item that the caller can see, and that was set for this learner."""
    if caller.role == "learner" and learner_id != caller.learner_id:
        raise ForbiddenError("wrong_learner", "That learner is not one of yours.")
    wanted = (
        select(Item, Assignment)
        .join(Assignment)
        .where(
            Item.id == item_id,
            visible_assignments(caller),
            is_set_for(learner_id) if learner_id else false(),
        )
    )
    if found := session.execute(wanted).first():
        return found
    raise not_found("item for that learner")


def admit_attempt(session: Session, caller: Caller, item_id: str, assessment: Assessment) -> None:
    """Adds the assessment as a try at the item, which fills in what was said and for whom."""
    item, assignment = find_item(session, caller, item_id, assessment.learner_id)
    if assessment.class_id not in (None, assignment.class_id):
        raise InvalidError("item_conflict", "That item is another class's. Leave `class` out.")
    assessment.class_id, assessment.exercise = assignment.class_id, assignment.title
    assessment.text = None if item.choices else item.text
    assessment.choices, assessment.prompt = item.choices, item.prompt
    assessment.accent = assessment.accent or assignment.accent
    session.add(assessment)
    session.flush()
    session.add(Attempt(assessment_id=assessment.id, item_id=item.id))
    mark_learner(session, assessment.learner_id, assessment.change)


def mark_attempt(session: Session, assessment_id: str, report: Report) -> None:
    if attempt := session.get(Attempt, assessment_id):
        attempt.mark = _mark(session.get_one(Item, attempt.item_id), report)


def _mark(item: Item, report: Report) -> int | None:
    if report.choice:
        is_right = report.choice.heard == item.text
        return FULL_MARK if is_right else 0
    if report.scores is None or report.scores.completeness < LEAST_COMPLETENESS:
        return None
    return report.scores.overall
