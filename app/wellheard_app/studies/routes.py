"""An admin's studies of the stored recordings, and annotations of one recording."""

from typing import Annotated

from fastapi import APIRouter, Body
from fastapi.responses import HTMLResponse

from wellheard.study.page import CONTENT_SECURITY_POLICY
from wellheard_app.http.dependencies import Admin, Db, DoorbellDep, allow
from wellheard_app.studies import annotations, service
from wellheard_app.studies.schemas import (
    Annotation,
    AnnotationRequest,
    StudyJob,
    StudyList,
    StudyRequest,
)

router = APIRouter(prefix="/v1/admin/studies", tags=["Studies"], dependencies=[allow()])
annotation_router = APIRouter(prefix="/v1/assessments/{assessment_id}/annotations", tags=["Sounds"])


@router.post("", status_code=202)
def start_study(
    db: Db,
    doorbell: DoorbellDep,
    wanted: Annotated[StudyRequest, Body(default_factory=StudyRequest)],
) -> StudyJob:
    """Study the learners' recordings so far, in the background."""
    return StudyJob.model_validate(service.start_study(db, doorbell, wanted))


@router.get("")
def list_studies(db: Db) -> StudyList:
    """The latest hundred, newest first."""
    return StudyList.model_validate({"items": service.latest_studies(db)})


@router.get("/{study_id}")
def get_study(db: Db, study_id: str) -> StudyJob:
    return service.describe_study(db, study_id)


@router.get("/{study_id}/page", response_class=HTMLResponse)
def get_study_page(db: Db, study_id: str) -> HTMLResponse:
    """The results as one self-contained page."""
    headers = {"Content-Security-Policy": CONTENT_SECURITY_POLICY}
    return HTMLResponse(service.study_page(db, study_id), headers=headers)


@router.delete("/{study_id}", status_code=204)
def delete_study(db: Db, study_id: str) -> None:
    """Delete a study, which also stops it."""
    service.delete_study(db, study_id)


@annotation_router.post("")
def annotate(caller: Admin, db: Db, assessment_id: str, labels: AnnotationRequest) -> Annotation:
    """Say which phones a person heard, aligned one to one. This replaces any earlier annotation."""
    return Annotation.model_validate(annotations.save_annotation(db, caller, assessment_id, labels))


@annotation_router.get("")
def get_annotation(caller: Admin, db: Db, assessment_id: str) -> Annotation:
    return Annotation.model_validate(annotations.find_annotation(db, assessment_id))


@annotation_router.delete("", status_code=204)
def delete_annotation(caller: Admin, db: Db, assessment_id: str) -> None:
    annotations.delete_annotation(db, caller, assessment_id)
