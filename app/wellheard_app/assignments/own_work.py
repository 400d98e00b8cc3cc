"""What a learner sees of homework: their own assignments, tries and comments."""

from collections import defaultdict

from sqlalchemy import select
from sqlalchemy.orm import Session

from wellheard_app.access.caller import Caller
from wellheard_app.access.homework import is_set_for, reached_by, visible_assignments
from wellheard_app.access.rules import visible_assessments
from wellheard_app.assignments.comments import find_comments
from wellheard_app.assignments.schemas import OwnAssignment, OwnAssignments, OwnItem
from wellheard_app.assignments.service import describe_assignments
from wellheard_app.assignments.tries import find_tries, item_result, overall_progress
from wellheard_app.platform.errors import ForbiddenError
from wellheard_app.tables import Assessment, Assignment, Class, Enrolment, Learner


def own_assignments(session: Session, caller: Caller) -> OwnAssignments:
    if caller.learner_id is None:
        raise ForbiddenError("wrong_role", "This needs a learner's link or token.")
    # A link has the name only if one of its classes has. An app's token reaches no class.
    named = select(Learner.name).join(Enrolment).where(reached_by(caller), Enrolment.knows_name)
    return OwnAssignments(
        learner=caller.learner_id,
        name=session.scalar(named),
        items=assignments_of(session, caller, caller.learner_id),
    )


def assignments_of(session: Session, caller: Caller, learner_id: str) -> list[OwnAssignment]:
    """A learner's homework, as far as the caller may see it. It names no other learner."""
    wanted = select(Assignment).where(visible_assignments(caller), is_set_for(learner_id))
    found = session.scalars(wanted.order_by(Assignment.created_at.desc())).all()
    theirs = Assessment.learner_id == learner_id, visible_assessments(caller)
    tries = find_tries(session, *theirs)
    comments = defaultdict(list)
    for comment in find_comments(session, caller, *theirs):
        comments[comment.assessment].append(comment)

    own = []
    for assignment in describe_assignments(session, found):
        items = [
            OwnItem(
                **dict(item),
                result=item_result(item.id, tries[learner_id, item.id]),
                comments=[each for row in tries[learner_id, item.id] for each in comments[row.id]],
            )
            for item in assignment.items
        ]
        state = overall_progress([item.result for item in items])
        accent = assignment.accent or session.get_one(Class, assignment.class_id).accent
        changed = {"items": items, "state": state, "accent": accent}
        own.append(OwnAssignment(**dict(assignment) | changed))
    return own
