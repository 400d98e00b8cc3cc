"""Hear how a text should sound."""

from fastapi import APIRouter, Response

from wellheard_app.http.dependencies import Anyone, DoorbellDep, StoreDep
from wellheard_app.http.responses import BYTES
from wellheard_app.speech.schemas import SpeechRequest
from wellheard_app.speech.service import speak

router = APIRouter(prefix="/v1", tags=["Homework"])


@router.post(
    "/speech",
    response_class=Response,
    # Generators of clients know only the second type.
    responses={200: {"content": {"audio/mpeg": BYTES, "application/octet-stream": BYTES}}},
)
async def create_speech(
    caller: Anyone, store: StoreDep, doorbell: DoorbellDep, wanted: SpeechRequest
) -> Response:
    """Get an MP3 of the model voice, which says each word as the scorer expects it."""
    return Response(await speak(store, doorbell, caller, wanted), media_type="audio/mpeg")
