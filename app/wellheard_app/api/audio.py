"""A recording's audio, in a form that every browser can play and seek in."""

import shutil
import tempfile
import wave
from email.utils import format_datetime
from typing import IO, Annotated, BinaryIO, cast

from anyio import to_thread
from fastapi import APIRouter, Query, Request
from fastapi.responses import FileResponse
from starlette.types import Receive, Scope, Send

from wellheard.audio.decoding import SAMPLE_RATE, decode
from wellheard_app.api.dependencies import Anyone, TheStore
from wellheard_app.api.schemas import BYTES
from wellheard_app.errors import Problem
from wellheard_app.store import Store
from wellheard_app.store.access import Principal
from wellheard_app.store.assessments import find_assessment
from wellheard_app.store.queue import LONG_SECONDS
from wellheard_app.store.tables import Assessment

router = APIRouter(tags=["Assessments"])

CONTENT = {"audio/wav": BYTES, "application/octet-stream": BYTES}


@router.get(
    "/v1/assessments/{assessment_id}/audio",
    response_class=FileResponse,
    responses={
        200: {"content": CONTENT},
        206: {"description": "The part asked for with `Range`", "content": CONTENT},
    },
)
async def get_audio(
    request: Request,
    caller: Anyone,
    store: TheStore,
    assessment_id: str,
    original: Annotated[bool, Query(description="The file as it was uploaded")] = False,
) -> FileResponse:
    """Get the sound that was scored, as a mono WAV on which the report's times fall exactly.

    Uploads often cannot be played as they are: browsers lack AMR and CAF, and cannot seek in
    the WebM that Chrome records.
    """
    assessment = await to_thread.run_sync(_find, store, caller, assessment_id)

    def copy_out() -> IO[bytes]:
        copy = tempfile.NamedTemporaryFile()  # noqa: SIM115 (the response closes it)
        with store.audio.open(assessment.id) as stored:
            (shutil.copyfileobj if original else _write_wav)(stored, copy)
        copy.flush()
        return copy

    is_long = assessment.duration_s > LONG_SECONDS
    limiter = request.app.state.long_playbacks if is_long else request.app.state.small_decodes
    try:
        copy = await to_thread.run_sync(copy_out, limiter=limiter)
    except FileNotFoundError:
        raise _gone() from None
    return _TemporaryFileResponse(
        copy,
        media_type="application/octet-stream" if original else "audio/wav",
        headers={
            "ETag": f'"{assessment.id}-{original:d}"',
            "Last-Modified": format_datetime(assessment.created_at, usegmt=True),
        },
    )


def _find(store: Store, caller: Principal, assessment_id: str) -> Assessment:
    with store.session() as session:
        assessment = find_assessment(session, caller, assessment_id)
    if not assessment.audio_kept:
        raise _gone()
    return assessment


def _gone() -> Problem:
    return Problem(410, "audio_gone", "The audio is no longer kept. The report still is.")


def _write_wav(stored: IO[bytes], copy: IO[bytes]) -> None:
    samples = decode(cast(BinaryIO, stored))
    with wave.open(copy, "wb") as wav:
        wav.setparams((1, 2, SAMPLE_RATE, len(samples), "NONE", ""))
        for start in range(0, len(samples), SAMPLE_RATE):
            wav.writeframesraw((samples[start : start + SAMPLE_RATE] * 32767).astype("<i2").data)


class _TemporaryFileResponse(FileResponse):
    def __init__(self, file: IO[bytes], media_type: str, headers: dict[str, str]) -> None:
        super().__init__(file.name, media_type=media_type, headers=headers)
        self._file = file

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        with self._file:
            await super().__call__(scope, receive, send)
