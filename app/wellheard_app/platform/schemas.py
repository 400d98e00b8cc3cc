"""The types that the features' requests and answers share."""

import unicodedata
from datetime import datetime
from typing import Annotated

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, StringConstraints

from wellheard_app.tables import in_utc

MAX_ID_LENGTH = 100


def folded(name: str) -> str:
    """The same for all spellings of a name that differ only in case, spacing or Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def _printable(text: str) -> str:
    if any(character < " " or "\ud800" <= character <= "\udfff" for character in text):
        raise ValueError("should hold no control characters")
    return unicodedata.normalize("NFC", text)


def _addressable(name: str) -> str:
    if name in (".", ".."):
        raise ValueError("cannot be a dot or two, which no URL can hold")
    return name


def _iso_8601(given: object) -> datetime:
    """Pydantic would read `20261204` as seconds since 1970."""
    try:
        time = datetime.fromisoformat(str(given).strip().upper())
    except ValueError:
        raise ValueError("should be in ISO 8601, such as 2026-12-04T10:15:00Z") from None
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
Time = Annotated[datetime, BeforeValidator(_iso_8601)]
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
