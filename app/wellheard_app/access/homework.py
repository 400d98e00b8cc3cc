"""Who may see an assignment, and what a learner's link is.

A link is a learner's token that never expires, made by a key of its own that has no secret. So it
can do just what a token can: send its learner's recordings, and read those that it sent.
"""

from sqlalchemy import ColumnElement, SQLColumnExpression, and_, delete, exists, or_, select
from sqlalchemy.orm import Session, aliased

from wellheard_app.access.caller import LINK_PREFIX, AnyCaller, Caller
from wellheard_app.access.rules import visible_classes
from wellheard_app.tables import Assignee, Assignment, Class, Comment, Enrolment, Token

IS_LINK = Token.key_id.startswith(LINK_PREFIX)


def managed_assignments(caller: Caller | AnyCaller) -> ColumnElement[bool]:
    return Assignment.class_id.in_(select(Class.id).where(visible_classes(caller)))


def visible_assignments(caller: Caller) -> ColumnElement[bool]:
    """Staff see their classes', and a link its learner's. An app's token sees none."""
    if caller.has_link and caller.learner_id:
        return is_set_for(caller.learner_id)
    return managed_assignments(caller)


def is_set_for(learner_id: str | SQLColumnExpression[str]) -> ColumnElement[bool]:
    enrolled = aliased(Enrolment)
    in_class = exists().where(
        enrolled.class_id == Assignment.class_id, enrolled.learner_id == learner_id
    )
    chosen = exists().where(
        Assignee.assignment_id == Assignment.id, Assignee.learner_id == learner_id
    )
    return and_(in_class, or_(Assignment.for_everyone, chosen))


def may_remove_comment(caller: Caller, comment: Comment) -> bool:
    is_own = caller.role == "teacher" and comment.teacher_id == caller.teacher_id
    return is_own or caller.role == "admin"


def end_links_of_leavers(session: Session) -> None:
    """Call it when enrolments have ended. Joining a class again does not bring a link back."""
    is_enrolled = exists().where(Enrolment.learner_id == Token.learner_id)
    session.execute(delete(Token).where(IS_LINK, ~is_enrolled))
