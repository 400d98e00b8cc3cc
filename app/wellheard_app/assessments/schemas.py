"""An assessment as the API answers it, and the filters of a list."""

from datetime import datetime
from typing import Any

from pydantic import Field

from wellheard.report import Accent, Report
from wellheard_app.platform.schemas import Failure, Id, Label, RequestSchema, Schema, Time
from wellheard_app.tables import State

MAX_PAGE_SIZE = 500


class AssessmentSummary(Schema):
    id: str = Field(examples=["5f2b7c9e0a1d4e6f8b3c2a10"])
    state: State = Field(examples=["done"])
    learner_id: str | None = Field(serialization_alias="learner", examples=["ana"])
    class_id: str | None = Field(serialization_alias="class", examples=["7b"])
    exercise: str | None = Field(examples=["unit-3"])
    text: str | None = Field(examples=["I think so"])
    choices: list[str] | None = Field(examples=[None])
    prompt: str | None = Field(examples=[None])
    accent: Accent | None = Field(description="Whose IPA the report shows", examples=["american"])
    listener: bool = Field(examples=[False])
    duration_s: float = Field(examples=[3.4])
    score: float | None = Field(description="Comprehensibility, from 1 to 9", examples=[6.3])
    unscorable: str | None = Field(description="The report's `reason`, if any", examples=[None])
    error: Failure | None = Field(description="Why it failed", examples=[None])
    audio_kept: bool
    recorded_at: datetime
    created_at: datetime
    finished_at: datetime | None
    caller_metadata: dict[str, Any] | None = Field(
        serialization_alias="metadata", examples=[{"device": "phone"}]
    )


class Assessment(AssessmentSummary):
    report: Report | None = Field(description="Null until the state is `done`")


class AssessmentPage(Schema):
    items: list[AssessmentSummary]
    deleted: list[str] = Field(description="With `since`, ids to forget, whatever the filters")
    more: bool = Field(description="Whether `limit` cut the list short")
    next: str | None = Field(description="Pass as `page` for the rest; null with `since`")
    cursor: str = Field(description="Pass as `since` to get what changes after this answer")


class ListQuery(RequestSchema):
    learner: Id | None = None
    class_id: Id | None = Field(None, alias="class")
    for_class: Id | None = Field(
        None, description="For staff: as `class`, with the recordings in no class that it is shown"
    )
    exercise: Id | None = None
    state: State | None = None
    recorded_after: Time | None = None
    recorded_before: Time | None = None
    since: str | None = Field(
        None, pattern=r"^[0-9]{1,18}$", description="A `cursor`: only what has changed since"
    )
    page: Label | None = Field(None, description="The `next` of the page before")
    limit: int = Field(50, ge=1, le=MAX_PAGE_SIZE)
