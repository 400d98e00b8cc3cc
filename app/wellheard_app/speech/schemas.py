"""What the model voice is asked to say."""

from pydantic import Field

from wellheard.report import Accent
from wellheard_app.platform.schemas import RequestSchema

MAX_CHARACTERS = 1000


class SpeechRequest(RequestSchema):
    text: str = Field(max_length=MAX_CHARACTERS, pattern=r"^[^\x00]*$", examples=["I think so."])
    accent: Accent | None = Field(None, description="A token's class's by default, or the setting")
    speed: float = Field(1, ge=0.5, le=1.5, description="0.75 is slow enough for a beginner")
