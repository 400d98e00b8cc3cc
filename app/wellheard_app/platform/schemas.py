"""The types that the features' requests and answers share."""

from datetime import datetime
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, StringConstraints

from wellheard_app.tables import in_utc

MAX_ID_LENGTH = 100


def _printable(text: str) -> str:
    if any(character < " " or "\ud800" <= character <= "\udfff" for character in text):
        raise ValueError("should hold no control characters")
    return text


def _addressable(name: str) -> str:
    if name in (".", ".."):
        raise ValueError("cannot be a dot or two, which no URL can hold")
    return name


def _plausible(time: datetime) -> datetime:
    if not 1900 <= time.year <= 9000:
        raise ValueError("should be between the years 1900 and 9000")
    return in_utc(time)


Label = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_ID_LENGTH),
    AfterValidator(_printable),
]
Id = Annotated[Label, AfterValidator(_addressable)]
"""A caller's own name for a learner, a class or an exercise."""
Time = Annotated[datetime, AfterValidator(_plausible)]
"""Taken as UTC if it has no offset."""


class RequestSchema(BaseModel):
    """A request. An unknown field is refused, since a misspelt one would otherwise be lost."""

    model_config = ConfigDict(extra="forbid")


class Schema(BaseModel):
    """An answer. Its fields can be read from a row, and all of them are always present."""

    model_config = ConfigDict(
        from_attributes=True,
        validate_by_name=True,
        json_schema_serialization_defaults_required=True,
    )


class Failure(Schema):
    code: str
    message: str
