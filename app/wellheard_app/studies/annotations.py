"""The phones that a person heard in a recording."""

from sqlalchemy import delete
from sqlalchemy.orm import Session

from wellheard.confusions.annotations import tally_annotation
from wellheard_app.access.caller import Caller
from wellheard_app.assessments.listing import find_assessment
from wellheard_app.assessments.results import counts_row
from wellheard_app.platform.changes import lock_writes
from wellheard_app.platform.errors import not_found
from wellheard_app.studies.schemas import AnnotationRequest
from wellheard_app.tables import Annotation, SoundCounts, now


def save_annotation(
    session: Session, caller: Caller, assessment_id: str, labels: AnnotationRequest
) -> Annotation:
    lock_writes(session)
    find_assessment(session, caller, assessment_id)
    canonical, perceived = " ".join(labels.canonical.split()), " ".join(labels.perceived.split())
    session.merge(counts_row(assessment_id, "human", tally_annotation(canonical, perceived)))
    annotation = Annotation(
        assessment_id=assessment_id, canonical=canonical, perceived=perceived, created_at=now()
    )
    session.merge(annotation)
    session.commit()
    return annotation


def find_annotation(session: Session, assessment_id: str) -> Annotation:
    if annotation := session.get(Annotation, assessment_id):
        return annotation
    raise not_found("annotation")


def delete_annotation(session: Session, caller: Caller, assessment_id: str) -> None:
    lock_writes(session)
    find_assessment(session, caller, assessment_id)
    session.execute(delete(Annotation).filter_by(assessment_id=assessment_id))
    session.execute(delete(SoundCounts).filter_by(assessment_id=assessment_id, source="human"))
    session.commit()
