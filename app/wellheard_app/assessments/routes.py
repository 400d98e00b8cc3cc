"""Send a recording, wait for its report, list recordings and play them."""

from contextlib import suppress
from email.utils import format_datetime
from typing import Annotated

from anyio import to_thread
from fastapi import APIRouter, Depends, File, Header, Query, Request, Response
from fastapi.responses import FileResponse
from sqlalchemy.exc import SQLAlchemyError
from starlette.background import BackgroundTask
from starlette.requests import HTTPConnection

from wellheard_app.assessments import listing
from wellheard_app.assessments.intake import Intake
from wellheard_app.assessments.masking import describe_assessment
from wellheard_app.assessments.playback import audio_file, find_playable
from wellheard_app.assessments.schemas import Assessment, AssessmentPage, ListQuery
from wellheard_app.assessments.upload_form import UploadForm
from wellheard_app.http.dependencies import Anyone, StoreDep
from wellheard_app.http.responses import BYTES, NOT_MODIFIED, answer_if_changed
from wellheard_app.queue.tickets import LONG_SECONDS

MAX_WAIT_SECONDS = 300
AUDIO_CONTENT = {"audio/wav": BYTES, "application/octet-stream": BYTES}

router = APIRouter(prefix="/v1/assessments", tags=["Assessments"])


async def _intake(connection: HTTPConnection) -> Intake:
    intake: Intake = connection.app.state.intake
    return intake


IntakeDep = Annotated[Intake, Depends(_intake)]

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
    response: Response,
    caller: Anyone,
    intake: IntakeDep,
    form: Annotated[UploadForm, File()],
    idempotency_key: Annotated[str | None, Header(max_length=255)] = None,
    wait: Wait = 0,
) -> Assessment:
    """Send a recording to be scored. A learner, class or exercise is created on first use."""
    assessment = await intake.submit(
        caller, form.details(), form.audio.file, waiting=wait > 0, idempotency_key=idempotency_key
    )
    await form.audio.close()
    with suppress(SQLAlchemyError):  # It is stored, and the caller must still learn its id.
        assessment = await intake.wait(caller, assessment, wait)
    response.headers["Location"] = f"{router.prefix}/{assessment.id}"
    response.status_code = 200 if wait and assessment.finished_at else 202
    return describe_assessment(caller, assessment)


@router.get("/{assessment_id}")
async def get_assessment(
    caller: Anyone, intake: IntakeDep, assessment_id: str, wait: Wait = 0
) -> Assessment:
    """Get an assessment and, once it is done, its report."""
    return describe_assessment(caller, await intake.get(caller, assessment_id, wait))


@router.get("", response_model=AssessmentPage, responses=NOT_MODIFIED)
def list_assessments(
    request: Request, caller: Anyone, store: StoreDep, query: Annotated[ListQuery, Query()]
) -> Response:
    """List assessments, newest first, or with `since` in the order in which they changed."""
    page = store.read(lambda session: listing.list_assessments(session, caller, query))
    return answer_if_changed(request, page.model_dump_json(exclude={"cursor"}), lambda: page)


@router.get(
    "/{assessment_id}/audio",
    response_class=FileResponse,
    responses={
        200: {"content": AUDIO_CONTENT},
        206: {"description": "The part asked for with `Range`", "content": AUDIO_CONTENT},
    },
)
async def get_audio(
    request: Request,
    caller: Anyone,
    store: StoreDep,
    assessment_id: str,
    original: Annotated[bool, Query(description="The file as it was uploaded")] = False,
) -> FileResponse:
    """Get the sound that was scored, as a mono WAV on which the report's times fall exactly.

    Uploads often cannot be played as they are: browsers lack AMR and CAF, and cannot seek in
    the WebM that Chrome records.
    """
    assessment = await to_thread.run_sync(find_playable, store, caller, assessment_id)
    state = request.app.state
    limiter = state.long_playbacks if assessment.duration_s > LONG_SECONDS else state.playbacks
    copy = await to_thread.run_sync(audio_file, store, assessment.id, original, limiter=limiter)
    return FileResponse(
        copy.path,
        background=BackgroundTask(lambda: copy),  # Keeps the file open until it has been sent.
        media_type="application/octet-stream" if original else "audio/wav",
        headers={
            "ETag": f'"{assessment.id}-{original:d}"',
            "Last-Modified": format_datetime(assessment.created_at, usegmt=True),
        },
    )
