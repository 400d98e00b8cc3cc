"""What a learner's export holds, as far as the caller may see it."""

from collections.abc import Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from wellheard_app.store.access import Principal, visible_assessments
from wellheard_app.store.classes import classes_of, find_learner
from wellheard_app.store.tables import Annotation, Assessment, Document, Rating


def profile(session: Session, principal: Principal, learner_id: str) -> Document:
    """The roster is for staff alone, since an app can name any learner that it likes."""
    learner = find_learner(session, principal, learner_id)
    if not principal.is_staff:
        return {"id": learner.id}
    return {
        "id": learner.id,
        "name": learner.name,
        "first_language": learner.first_language,
        "created_at": learner.created_at,
        "classes": classes_of(session, principal, learner_id),
    }


def assessment_ids(session: Session, principal: Principal, learner_id: str) -> Sequence[str]:
    theirs = select(Assessment.id).where(
        Assessment.learner_id == learner_id, visible_assessments(principal)
    )
    return session.scalars(theirs.order_by(Assessment.recorded_at)).all()


def judgements(session: Session, principal: Principal, assessment_id: str) -> Document:
    """What people made of a recording that the caller can see."""
    ratings = select(Rating.score, Rating.rated_at).where(Rating.assessment_id == assessment_id)
    if principal.is_staff:  # Who gave a rating is the rater's own data.
        ratings = ratings.add_columns(Rating.rater)
    annotation = session.execute(
        select(Annotation.canonical, Annotation.perceived).filter_by(assessment_id=assessment_id)
    ).first()
    return {
        "ratings": [rating._asdict() for rating in session.execute(ratings)],
        "annotation": annotation and annotation._asdict(),
    }
