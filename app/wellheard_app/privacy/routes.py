"""Delete a recording or a learner, or hand a learner all that is kept about them."""

from typing import Annotated

from fastapi import APIRouter
from fastapi.responses import StreamingResponse

from wellheard_app.access.caller import Caller
from wellheard_app.http.dependencies import Anyone, Apps, StoreDep, allow
from wellheard_app.http.responses import BYTES
from wellheard_app.privacy import erasure
from wellheard_app.privacy.archive import learner_archive

router = APIRouter(prefix="/v1", tags=["Privacy"])


@router.delete("/assessments/{assessment_id}", status_code=204)
def delete_assessment(
    caller: Annotated[Caller, allow("teacher", "app")], store: StoreDep, assessment_id: str
) -> None:
    """Delete an assessment with its audio, report, ratings and counts, finished or not."""
    erasure.erase_assessment(store, caller, assessment_id)


@router.delete("/learners/{learner_id}", status_code=204)
def delete_learner(caller: Apps, store: StoreDep, learner_id: str) -> None:
    """Delete a learner and all their assessments. An app key deletes those that it submitted."""
    erasure.erase_learner(store, caller, learner_id)


@router.get(
    "/learners/{learner_id}/export",
    response_class=StreamingResponse,
    # Generators of clients know only the second type.
    responses={200: {"content": {"application/zip": BYTES, "application/octet-stream": BYTES}}},
)
def export_learner(caller: Anyone, store: StoreDep, learner_id: str) -> StreamingResponse:
    """Get a ZIP of what is kept about a learner: `learner.json`, and each recording with its
    report, ratings and annotation."""
    return StreamingResponse(
        learner_archive(store, caller, learner_id),
        media_type="application/zip",
        headers={"Content-Disposition": 'attachment; filename="learner.zip"'},
    )
