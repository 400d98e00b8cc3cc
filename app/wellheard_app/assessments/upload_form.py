"""The form with which a recording is sent."""

import json
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any

from fastapi import UploadFile
from pydantic import ConfigDict, Field, field_validator, model_validator

from wellheard.report import Accent
from wellheard_app.assessments.uploads import Upload
from wellheard_app.platform.errors import InvalidError
from wellheard_app.platform.schemas import Id, RequestSchema, Time
from wellheard_app.tables import Document, now

MAX_METADATA_LENGTH = 16_384
MAX_METADATA_DEPTH = 16
# Allows for a wrong time zone. A time far ahead would stay the learner's latest recording.
MAX_TIME_AHEAD = timedelta(days=1)


def _without_nulls(schema: dict[str, Any]) -> None:
    """A form has no null. Told that it has, a generated client sends the word "None"."""
    for field in schema["properties"].values():
        field.update(field.pop("anyOf", [{}])[0])


class UploadForm(RequestSchema):
    model_config = ConfigDict(json_schema_extra=_without_nulls)

    audio: UploadFile = Field(description="Any common format; 10 minutes and 100 MB")
    text: str | None = Field(
        None,
        description="What was read aloud; none for free speech",
        examples=[""],
    )
    choices: list[str] = Field(
        [], description="In place of `text`, 2 to 20 options of which one was said", examples=[[]]
    )
    prompt: str | None = Field(None, description="What free speech was about", examples=[""])
    accent: Accent | None = Field(None, description="Whose IPA to show; the class's by default")
    learner: Id | None = Field(None, examples=["ana"])
    class_id: Id | None = Field(None, alias="class", examples=["7b"])
    exercise: Id | None = Field(None, examples=["unit-3"])
    item: Id | None = Field(
        None,
        description="A homework item, which says what is read and for which class",
        examples=[""],
    )
    listener: bool = Field(False, description="Add what a speech recogniser heard")
    recorded_at: Time | None = Field(None, description="The time of upload by default")
    metadata: str | None = Field(
        None,
        max_length=MAX_METADATA_LENGTH,
        description="A JSON object",
        examples=['{"lesson": 4}'],
    )

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, fields: dict[str, Any]) -> dict[str, Any]:
        """A form sends a field that was left blank as an empty string."""
        return {name: value for name, value in fields.items() if value != ""}

    @field_validator("audio", mode="before")
    @classmethod
    def _is_a_file(cls, audio: object) -> object:
        if isinstance(audio, str):
            raise ValueError("should be a file, sent with a file name; in curl, -F audio=@FILE")
        return audio

    @field_validator("text", "choices", "prompt")
    @classmethod
    def _has_no_nul(cls, text: str | list[str] | None) -> str | list[str] | None:
        if text and "\0" in "".join(text):
            raise ValueError("should hold no NUL character")
        return text

    @field_validator("recorded_at")
    @classmethod
    def _has_passed(cls, time: datetime | None) -> datetime | None:
        if time and time > now() + MAX_TIME_AHEAD:
            raise ValueError("is more than a day in the future")
        return time

    def details(self) -> Upload:
        text = self.text if self.text and self.text.strip() else None
        return Upload(
            text=text,
            choices=[each for each in self.choices if each.strip()] or None,
            prompt=(self.prompt or "").strip() or None,
            accent=self.accent,
            learner_id=self.learner,
            class_id=self.class_id,
            exercise=self.exercise,
            item_id=self.item,
            listener=self.listener,
            recorded_at=self.recorded_at,
            caller_metadata=_object(self.metadata),
        )


def _object(metadata: str | None) -> Document | None:
    if not metadata:
        return None
    with suppress(ValueError, RecursionError):
        document = json.loads(metadata)
        # Python reads NaN and half characters, which could never be written out again.
        json.dumps(document, allow_nan=False, ensure_ascii=False).encode()
        if isinstance(document, dict) and _depth(document) <= MAX_METADATA_DEPTH:
            return document
    detail = f"`metadata` should be a JSON object, at most {MAX_METADATA_DEPTH} levels deep."
    raise InvalidError("bad_metadata", detail)


def _depth(value: Any) -> int:
    if not isinstance(value, dict | list):
        return 0
    return 1 + max(map(_depth, value.values() if isinstance(value, dict) else value), default=0)
