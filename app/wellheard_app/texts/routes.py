"""Check a text before anyone records it."""

from anyio import CapacityLimiter, to_thread
from fastapi import APIRouter, Response
from pydantic import Field

from wellheard.report import Accent
from wellheard.text.word_parts.preview import TextPreview, preview_text
from wellheard_app.classes.service import usual_accent
from wellheard_app.http.dependencies import Anyone, StoreDep
from wellheard_app.platform.schemas import RequestSchema

LONG_TEXT_CHARACTERS = 1000

router = APIRouter(prefix="/v1/texts", tags=["Texts"])
# Guessing phones takes the processor, so long texts and short ones each take turns on one thread.
_long_texts, _short_texts = CapacityLimiter(1), CapacityLimiter(1)


class Text(RequestSchema):
    text: str = Field(examples=["Dr. Okonkwo paid $5.50."])
    accent: Accent | None = Field(
        None, description="Whose pronunciation comes first; a token's class's, or the service's"
    )


@router.post("", response_model=TextPreview)
async def describe_text(caller: Anyone, store: StoreDep, wanted: Text) -> Response:
    """How a text will be read: its words, phones and syllables, and which words were guessed."""
    accent = wanted.accent or await to_thread.run_sync(usual_accent, store, caller)
    document = await to_thread.run_sync(
        lambda: preview_text(wanted.text, accent).model_dump_json(),
        limiter=_long_texts if len(wanted.text) > LONG_TEXT_CHARACTERS else _short_texts,
    )
    return Response(document, media_type="application/json")
