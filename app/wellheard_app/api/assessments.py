"""Send a recording, and wait for its report."""

from contextlib import suppress
from typing import Annotated

from anyio import to_thread
from fastapi import APIRouter, File, Header, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from sqlalchemy.exc import SQLAlchemyError

from wellheard.audio import decoding as decoder
from wellheard.text.words import read_text
from wellheard_app.api.assessment_schemas import Assessment
from wellheard_app.api.dependencies import Anyone, TheDoorbell, TheStore
from wellheard_app.api.upload_form import UploadForm
from wellheard_app.api.waiting import WaitingRoom
from wellheard_app.store import Store, assessments, queue, tables
from wellheard_app.store.access import Principal
from wellheard_app.store.uploads import submit

MAX_WAIT_SECONDS = 300

router = APIRouter(prefix="/v1/assessments", tags=["Assessments"])

Wait = Annotated[
    float,
    Query(ge=0, le=MAX_WAIT_SECONDS, description="Seconds to wait for the result", examples=[30]),
]


@router.post(
    "",
    status_code=202,
    response_description="Stored, and sure to get one result",
    responses={200: {"model": Assessment, "description": "It ended within `wait`"}},
)
async def create_assessment(
    request: Request,
    response: Response,
    caller: Anyone,
    store: TheStore,
    doorbell: TheDoorbell,
    form: Annotated[UploadForm, File()],
    idempotency_key: Annotated[str | None, Header(max_length=255)] = None,
    wait: Wait = 0,
) -> Assessment:
    """Send a recording to be scored. A learner, class or exercise is created on first use."""
    upload, audio = form.details(), form.audio

    def check_and_store() -> tables.Assessment:
        if upload.text is not None:
            read_text(upload.text)
        return submit(
            store,
            caller,
            upload,
            audio.file,
            duration_s=decoder.check(audio.file),
            waiting=wait > 0,
            idempotency_key=idempotency_key,
        )

    # Large files take turns among themselves, so that they cannot occupy every thread.
    is_large = (audio.size or 0) > 1 << 20
    limiter = request.app.state.large_decodes if is_large else request.app.state.small_decodes
    assessment = await to_thread.run_sync(check_and_store, limiter=limiter)
    doorbell.ring()
    await audio.close()
    if wait and assessment.finished_at is None:
        with suppress(SQLAlchemyError):  # It is stored, and the caller must still learn its id.
            assessment = await _wait_for(request, store, caller, assessment.id, wait)
    response.headers["Location"] = f"{router.prefix}/{assessment.id}"
    response.status_code = 200 if wait and assessment.finished_at else 202
    return Assessment.model_validate(assessment)


@router.get("/{assessment_id}")
async def get_assessment(
    request: Request, caller: Anyone, store: TheStore, assessment_id: str, wait: Wait = 0
) -> Assessment:
    """Get an assessment and, once it is done, its report."""
    assessment = await run_in_threadpool(_load, store, caller, assessment_id, hurry=wait > 0)
    if wait and assessment.finished_at is None:
        assessment = await _wait_for(request, store, caller, assessment_id, wait)
    return Assessment.model_validate(assessment)


async def _wait_for(
    request: Request, store: Store, caller: Principal, assessment_id: str, seconds: float
) -> tables.Assessment:
    room: WaitingRoom = request.app.state.waiting_room
    await room.wait(assessment_id, seconds)
    return await run_in_threadpool(_load, store, caller, assessment_id)


def _load(
    store: Store, caller: Principal, assessment_id: str, *, hurry: bool = False
) -> tables.Assessment:
    with store.transaction() as session:
        assessment = assessments.find_assessment(session, caller, assessment_id, with_report=True)
        if hurry and assessment.state == "queued":
            queue.hurry(session, assessment_id)
        return assessment
