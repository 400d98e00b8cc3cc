"""The requests and answers of the routes for studies and annotations."""

from datetime import datetime
from typing import Annotated

from pydantic import ConfigDict, Field

from wellheard.study.results import Study
from wellheard_app.platform.schemas import Failure, Id, RequestSchema, Schema, Time
from wellheard_app.tables import State

MAX_PROMPT_CHARACTERS = 1000
MAX_CLUSTERS = 100
MAX_PROMPTS = 5000

MAX_ANNOTATION_CHARACTERS = 100_000


class StudyRequest(RequestSchema):
    model_config = ConfigDict(json_schema_extra={"examples": [{}]})

    class_id: Id | None = Field(None, alias="class")
    exercise: Id | None = None
    recorded_after: Time | None = None
    recorded_before: Time | None = None
    clusters: int | None = Field(None, ge=1, le=MAX_CLUSTERS, description="Chosen if left out")
    raw_counts: bool = False
    prompts: list[Annotated[str, Field(max_length=MAX_PROMPT_CHARACTERS)]] = Field(
        [],
        max_length=MAX_PROMPTS,
        description="Texts to suggest from. By default, those that several learners have read",
    )


class StudyProgress(Schema):
    """Counts the readings that the recogniser had not heard before."""

    done: int
    total: int


class StudySummary(Schema):
    id: str
    state: State
    progress: StudyProgress | None
    error: Failure | None
    created_at: datetime
    finished_at: datetime | None


class StudyJob(StudySummary):
    study: Study | None = None


class StudyList(Schema):
    items: list[StudySummary]


class AnnotationRequest(RequestSchema):
    canonical: str = Field(max_length=MAX_ANNOTATION_CHARACTERS, examples=["TH IH NG K"])
    perceived: str = Field(max_length=MAX_ANNOTATION_CHARACTERS, examples=["S IH NG sil"])


class Annotation(Schema):
    assessment_id: str = Field(serialization_alias="assessment")
    canonical: str
    perceived: str
    created_at: datetime
