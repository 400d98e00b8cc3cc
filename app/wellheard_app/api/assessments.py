"""Send a recording, and wait for its report."""

import json
from contextlib import suppress
from typing import Annotated, Any

from anyio import to_thread
from fastapi import APIRouter, File, Form, Header, Query, Request, Response, UploadFile
from fastapi.concurrency import run_in_threadpool
from sqlalchemy.exc import SQLAlchemyError

from wellheard import audio as decoder
from wellheard.phones.text import read_text
from wellheard_app.api.assessment_schemas import Assessment
from wellheard_app.api.dependencies import Anyone, TheDoorbell, TheStore
from wellheard_app.api.schemas import Id, Time
from wellheard_app.api.waiting import WaitingRoom
from wellheard_app.errors import Problem
from wellheard_app.store import Store, assessments, queue, tables
from wellheard_app.store.access import Principal
from wellheard_app.store.uploads import Upload, submit

MAX_WAIT_SECONDS = 300
MAX_METADATA_LENGTH = 16_384
MAX_METADATA_DEPTH = 16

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
    audio: Annotated[UploadFile, File(description="Any common format; 10 minutes and 100 MB")],
    text: Annotated[
        str | None,
        Form(
            pattern=r"^[^\x00]*$",
            description="What was read aloud; none for free speech",
            examples=[""],
        ),
    ] = None,
    learner: Annotated[Id | None, Form(examples=["ana"])] = None,
    class_id: Annotated[Id | None, Form(alias="class", examples=["7b"])] = None,
    exercise: Annotated[Id | None, Form(examples=["unit-3"])] = None,
    listener: Annotated[bool, Form(description="Add what a speech recogniser heard")] = False,
    recorded_at: Annotated[Time | None, Form(description="The time of upload by default")] = None,
    metadata: Annotated[
        str | None,
        Form(
            max_length=MAX_METADATA_LENGTH, description="A JSON object", examples=['{"lesson": 4}']
        ),
    ] = None,
    idempotency_key: Annotated[str | None, Header(max_length=255)] = None,
    wait: Wait = 0,
) -> Assessment:
    """Send a recording to be scored. A learner, class or exercise is created on first use."""
    text = text if text and text.strip() else None
    if listener and text is None:
        raise Problem(422, "text_required", "`listener` needs the text that was read.")
    upload = Upload(text, learner, class_id, exercise, listener, recorded_at, _object(metadata))

    def check_and_store() -> tables.Assessment:
        if text is not None:
            read_text(text)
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


def _object(metadata: str | None) -> tables.Document | None:
    if not metadata:
        return None
    with suppress(ValueError, RecursionError):
        document = json.loads(metadata)
        # Python reads NaN and half characters, which could never be written out again.
        json.dumps(document, allow_nan=False, ensure_ascii=False).encode()
        if isinstance(document, dict) and _depth(document) <= MAX_METADATA_DEPTH:
            return document
    detail = f"`metadata` should be a JSON object, at most {MAX_METADATA_DEPTH} levels deep."
    raise Problem(422, "bad_metadata", detail)


def _depth(value: Any) -> int:
    if not isinstance(value, dict | list):
        return 0
    return 1 + max(map(_depth, value.values() if isinstance(value, dict) else value), default=0)
