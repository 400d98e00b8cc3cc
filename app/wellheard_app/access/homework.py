"""Who may see an assignment, and what a learner's link is.

A link is a learner's token that never expires, made by a key of its own that has no secret. So it
can do just what a token can: send its learner's recordings, and read those that it sent.
Whoever makes a link can open it, so it reaches the homework of their classes and no others.
"""

from collections.abc import Collection

from sqlalchemy import ColumnElement, SQLColumnExpression, and_, delete, exists, or_, select, update
from sqlalchemy.orm import Session, aliased

from wellheard_app.access.caller import LINK_PREFIX, AnyCaller, Caller
from wellheard_app.access.rules import visible_classes
from wellheard_app.tables import Assignee, Assignment, Class, Comment, Enrolment, Key, Token

IS_LINK = Token.key_id.startswith(LINK_PREFIX)


def managed_assignments(caller: Caller | AnyCaller) -> ColumnElement[bool]:
    return Assignment.class_id.in_(select(Class.id).where(visible_classes(caller)))


def visible_assignments(caller: Caller) -> ColumnElement[bool]:
    """Staff see their classes', and a link its learner's where it reaches. A token sees none."""
    if caller.has_link and caller.learner_id:
        reached = select(Enrolment.class_id).where(reached_by(caller))
        return and_(Assignment.class_id.in_(reached), is_set_for(caller.learner_id))
    return managed_assignments(caller)


def reached_by(link: Caller) -> ColumnElement[bool]:
    return and_(Enrolment.learner_id == link.learner_id, Enrolment.link_key_id == link.key_id)


def managed_enrolments(caller: Caller, learner_id: str) -> ColumnElement[bool]:
    own_classes = select(Class.id).where(visible_classes(caller))
    return and_(Enrolment.learner_id == learner_id, Enrolment.class_id.in_(own_classes))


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


def extend_own_links(
    session: Session, caller: Caller, class_id: str, learner_ids: Collection[str]
) -> None:
    """Call it when staff have enrolled learners. The links that they made follow them there."""
    own_link = (
        select(Token.key_id)
        .join(Key)
        .where(IS_LINK, Token.learner_id == Enrolment.learner_id, Key.name == caller.sender)
        .limit(1)
        .scalar_subquery()
    )
    without_link = update(Enrolment).filter_by(class_id=class_id, link_key_id=None)
    session.connection().execute(
        without_link.where(Enrolment.learner_id.in_(learner_ids)).values(link_key_id=own_link)
    )


def end_links_of_leavers(session: Session) -> None:
    """Call it when enrolments have ended. Joining a class again does not bring a link back."""
    reaches_a_class = exists().where(
        Enrolment.learner_id == Token.learner_id, Enrolment.link_key_id == Token.key_id
    )
    session.execute(delete(Token).where(IS_LINK, ~reaches_a_class))
