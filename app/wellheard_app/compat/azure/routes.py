"""Azure's addresses for speech recognition: a WebSocket for the SDK, and a POST for short audio."""

import logging
from contextlib import suppress
from functools import partial
from tempfile import SpooledTemporaryFile
from typing import Annotated, Any, BinaryIO, Literal, cast

from anyio import to_thread
from fastapi import APIRouter, Header, Request, WebSocket, WebSocketDisconnect
from fastapi.responses import JSONResponse

from wellheard.errors import AudioError, TextError, WellheardError
from wellheard.report import Report
from wellheard_app.access.caller import Caller
from wellheard_app.assessments.intake import Intake
from wellheard_app.assessments.routes import MAX_WAIT_SECONDS, IntakeDep
from wellheard_app.assessments.uploads import Upload
from wellheard_app.compat.azure import phrases
from wellheard_app.compat.azure.options import from_header
from wellheard_app.compat.azure.session import Session
from wellheard_app.compat.azure.stream import IN_MEMORY_BYTES
from wellheard_app.http.dependencies import Anyone
from wellheard_app.http.problems import as_refusal
from wellheard_app.http.responses import BYTES
from wellheard_app.platform.errors import InvalidError, OverLimitError, UnavailableError

PATH = "/speech/recognition/{mode}/cognitiveservices/v1"
# Where the SDK goes if it is given an endpoint in place of a host.
UNIVERSAL_PATH = "/stt/speech/universal/v2"
# The one close code that every SDK shows to its caller, with the reason, and does not retry.
BAD_REQUEST = 1007
MAX_REASON_BYTES = 123

Mode = Literal["interactive", "conversation", "dictation"]

router = APIRouter(tags=["Azure's protocol"])
log = logging.getLogger(__name__)


@router.post(
    PATH,
    response_model=dict[str, Any],
    openapi_extra={"requestBody": {"content": {"application/octet-stream": BYTES}}},
)
async def recognise_short_audio(
    request: Request,
    caller: Anyone,
    intake: IntakeDep,
    mode: Mode,
    pronunciation_assessment: Annotated[str | None, Header(description="JSON in Base64")] = None,
) -> JSONResponse:
    """Score the recording in the body, and answer as Azure's REST API for short audio does."""
    options = from_header(request.query_params, pronunciation_assessment)
    with SpooledTemporaryFile(IN_MEMORY_BYTES) as file:
        async for chunk in request.stream():
            file.write(chunk)
        try:
            scored = await _assess(intake, caller, options.upload, cast(BinaryIO, file))
        except (AudioError, TextError) as error:
            raise InvalidError("bad_request", error.message) from None
    (phrase,) = await to_thread.run_sync(partial(phrases.describe, scored, options, flat=True))
    return JSONResponse(phrase)


@router.websocket(PATH)
@router.websocket(UNIVERSAL_PATH)
async def recognise_stream(
    websocket: WebSocket, intake: IntakeDep, mode: Mode = "interactive"
) -> None:
    async def assess(upload: Upload, file: BinaryIO) -> phrases.Scored:
        # A connection lasts, so each recording passes the key's check and its rate limit anew.
        return await _assess(intake, await websocket.state.readmit(), upload, file)

    await websocket.accept("USP" if "USP" in websocket.scope["subprotocols"] else None)
    session = Session(_Socket(websocket), assess, websocket.query_params, mode)
    with suppress(WebSocketDisconnect):
        try:
            await session.run()
            await websocket.close()
        except WebSocketDisconnect:
            raise
        except Exception as error:
            await _refuse(websocket, session, error)


async def _assess(intake: Intake, caller: Caller, upload: Upload, file: BinaryIO) -> phrases.Scored:
    assessment = await intake.submit(caller, upload, file, waiting=True)
    assessment = await intake.wait(caller, assessment, MAX_WAIT_SECONDS)
    if assessment.report is None:
        cause = assessment.error["message"] if assessment.error else "It is still in the queue."
        detail = f"The recording {assessment.id} has no report. {cause}"
        raise UnavailableError("not_scored", detail, retry_after_s=30)
    return phrases.Scored(assessment.id, Report.model_validate(assessment.report))


async def _refuse(websocket: WebSocket, session: Session, error: Exception) -> None:
    refusal = as_refusal(error)
    if not isinstance(error, WellheardError):
        log.error("The request failed", exc_info=error, extra={"code": refusal.code})
    reason = refusal.message.encode(errors="replace")[:MAX_REASON_BYTES].decode(errors="ignore")
    if isinstance(refusal, UnavailableError) or refusal.code == "internal_error":
        await session.fail("TooManyRequests" if isinstance(refusal, OverLimitError) else "Error")
    await websocket.close(BAD_REQUEST, reason)


class _Socket:
    def __init__(self, websocket: WebSocket) -> None:
        self._websocket = websocket

    async def send(self, text: str) -> None:
        await self._websocket.send_text(text)

    async def receive(self) -> str | bytes:
        message = await self._websocket.receive()
        if message["type"] == "websocket.disconnect":
            raise WebSocketDisconnect(message["code"])
        return message.get("text") or message.get("bytes") or b""
