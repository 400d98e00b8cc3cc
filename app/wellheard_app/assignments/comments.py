"""A teacher's comments on a recording, and verdicts that overrule the report on a word.

A report never changes. A verdict corrects what is derived from it: sound counts and a pair's mark.
"""

from sqlalchemy import ColumnElement, delete, func, select
from sqlalchemy.orm import Session

from wellheard.report import Report, Word
from wellheard_app.access.caller import Caller
from wellheard_app.access.homework import may_remove_comment
from wellheard_app.assessments.attempts import FULL_MARK, mark_attempt
from wellheard_app.assessments.listing import find_assessment
from wellheard_app.assessments.results import save_report_counts
from wellheard_app.assignments import schemas
from wellheard_app.assignments.schemas import CommentList, NewComment
from wellheard_app.platform.changes import mark_learner, next_change
from wellheard_app.platform.errors import ForbiddenError, InvalidError, not_found
from wellheard_app.tables import Assessment, Attempt, Comment, SoundCounts, Teacher

MAX_COMMENTS = 200


def find_comments(
    session: Session, caller: Caller, *conditions: ColumnElement[bool]
) -> list[schemas.Comment]:
    """The conditions must keep to assessments that the caller may see."""
    query = (
        select(Comment, Teacher.name)
        .join_from(Comment, Assessment)
        .outerjoin(Teacher, Teacher.id == Comment.teacher_id)
        .where(*conditions)
        .order_by(Comment.created_at)
    )
    return [
        schemas.Comment(
            **vars(comment),
            assessment=comment.assessment_id,
            author=author,
            removable=may_remove_comment(caller, comment),
        )
        for comment, author in session.execute(query)
    ]


def list_comments(session: Session, caller: Caller, assessment_id: str) -> CommentList:
    find_assessment(session, caller, assessment_id)
    return CommentList(items=find_comments(session, caller, Assessment.id == assessment_id))


def add_comment(
    session: Session, caller: Caller, assessment_id: str, wanted: NewComment
) -> schemas.Comment:
    change = next_change(session)
    assessment = find_assessment(session, caller, assessment_id, with_report=True)
    words = (assessment.report or {}).get("words", [])
    if wanted.word is not None and wanted.word >= len(words):
        raise InvalidError("no_such_word", f"The report has {len(words)} words, counted from 0.")
    so_far = select(func.count()).where(Comment.assessment_id == assessment_id)
    if session.scalars(so_far).one() >= MAX_COMMENTS:
        raise InvalidError("too_many_comments", f"A recording can have {MAX_COMMENTS} comments.")
    comment = Comment(**dict(wanted), assessment_id=assessment_id, teacher_id=caller.teacher_id)
    session.add(comment)
    session.flush()
    if comment.verdict:
        _apply_verdicts(session, assessment, change)
    (saved,) = find_comments(session, caller, Comment.id == comment.id)
    session.commit()
    return saved


def delete_comment(session: Session, caller: Caller, assessment_id: str, comment_id: str) -> None:
    change = next_change(session)
    assessment = find_assessment(session, caller, assessment_id, with_report=True)
    comment = session.scalar(select(Comment).filter_by(id=comment_id, assessment_id=assessment_id))
    if comment is None:
        raise not_found("comment")
    if not may_remove_comment(caller, comment):
        raise ForbiddenError("not_yours", "Only its author or an admin can delete a comment.")
    session.delete(comment)
    if comment.verdict:
        _apply_verdicts(session, assessment, change)
    session.commit()


def _apply_verdicts(session: Session, assessment: Assessment, change: int) -> None:
    """The latest verdict on each word stands."""
    given = select(Comment.word, Comment.verdict).filter_by(assessment_id=assessment.id)
    in_order = given.where(Comment.verdict.is_not(None)).order_by(Comment.created_at)
    verdicts = dict(session.execute(in_order).all())
    report = Report.model_validate(assessment.report)
    words = [
        _cleared(word) if verdicts.get(position) == "right" else word
        for position, word in enumerate(report.words)
    ]
    from_report = SoundCounts.assessment_id == assessment.id, SoundCounts.source == "wellheard"
    session.execute(delete(SoundCounts).where(*from_report))
    corrected = report.model_copy(update={"words": words, "listener": None})
    save_report_counts(session, assessment.id, corrected)

    mark_attempt(session, assessment.id, report)
    if report.choice and verdicts and (attempt := session.get(Attempt, assessment.id)):
        attempt.mark = 0 if "wrong" in verdicts.values() else FULL_MARK
    mark_learner(session, assessment.learner_id, change)


def _cleared(word: Word) -> Word:
    no_fault = dict.fromkeys(("error", "heard", "heard_ipa", "severity"))
    phones = [
        phone.model_copy(update=no_fault) for phone in word.phones if phone.error != "inserted"
    ]
    error = None if word.error == "mispronounced" else word.error
    return word.model_copy(update={"error": error, "phones": phones})
