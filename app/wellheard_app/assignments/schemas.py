"""Homework as it is set, done and commented on."""

from datetime import datetime
from typing import Annotated, Literal, Self

from pydantic import ConfigDict, Field, HttpUrl, StringConstraints, model_validator

from wellheard.report import Accent
from wellheard_app.platform.schemas import Id, RequestSchema, Schema, Time
from wellheard_app.tables import ItemKind, State, Verdict

MAX_ITEMS = 100
MAX_ASSIGNEES = 5000
MAX_CHARACTERS = 2000

Writing = Annotated[
    str,
    StringConstraints(
        strip_whitespace=True, min_length=1, max_length=MAX_CHARACTERS, pattern=r"^[^\x00]*$"
    ),
]
Progress = Literal["not_started", "started", "done"]

_NEEDED_FIELDS = {"read": {"text"}, "words": {"text"}, "pair": {"choices"}, "prompt": {"prompt"}}


class NewItem(RequestSchema):
    model_config = ConfigDict(from_attributes=True)

    kind: ItemKind
    text: Writing | None = Field(
        None,
        description="What to read. In a pair, the choice to say, which is the first by default",
    )
    choices: list[Writing] | None = Field(None, min_length=2, max_length=20)
    prompt: Writing | None = Field(None, description="What to speak about")

    @model_validator(mode="after")
    def _fits_its_kind(self) -> Self:
        needed = _NEEDED_FIELDS[self.kind]
        given = {name for name in ("text", "choices", "prompt") if getattr(self, name)}
        if given - ({"text"} if self.kind == "pair" else set()) != needed:
            raise ValueError(f"should have `{min(needed)}` alone, as its kind is {self.kind}")
        if self.choices:
            self.text = self.text or self.choices[0]
            if self.text not in self.choices:
                raise ValueError("should have a `text` that is one of its `choices`")
        return self


Items = Annotated[list[NewItem], Field(min_length=1, max_length=MAX_ITEMS)]


class _Details(RequestSchema):
    instructions: Writing | None = None
    due_at: Time | None = None
    accent: Accent | None = Field(None, description="Of the model voice and the phonetic symbols")
    learners: list[Id] | None = Field(
        None, min_length=1, max_length=MAX_ASSIGNEES, description="The whole class by default"
    )


class NewAssignment(_Details):
    model_config = ConfigDict(
        json_schema_extra={
            "examples": [{"title": "Week 1", "items": [{"kind": "read", "text": "I think so."}]}]
        }
    )

    title: Id
    items: Items


class AssignmentChange(_Details):
    title: Id | None = None
    items: Items | None = Field(None, description="Those that are unchanged keep their tries")


class CopyRequest(RequestSchema):
    class_id: Id = Field(alias="class", examples=["7c"])
    due_at: Time | None = None


class Item(Schema):
    id: str
    kind: ItemKind
    text: str | None
    choices: list[str] | None
    prompt: str | None


class _Assignment(Schema):
    id: str
    class_id: str = Field(serialization_alias="class")
    title: str
    instructions: str | None
    due_at: datetime | None
    accent: Accent | None
    created_at: datetime


class Assignment(_Assignment):
    learners: list[str] | None = Field(description="Null for the whole class")
    items: list[Item]


class AssignmentSummary(Assignment):
    assigned: int = Field(description="How many learners it is set for")
    done: int = Field(description="How many of them have done every item")


class AssignmentList(Schema):
    items: list[AssignmentSummary] = Field(description="Newest first")


class Practice(Schema):
    """A draft, which can be sent as it is as a new assignment's `title` and `items`."""

    title: str
    items: list[NewItem] = Field(description="Empty if no sound stands out")


class Try(Schema):
    assessment: str
    recorded_at: datetime
    state: State
    score: float | None = Field(description="From 1 to 9. Null for one or two words")
    mark: int | None = Field(description="Out of 100; in a pair, 100 or 0. Null if not scored")


class ItemResult(Schema):
    item: str
    state: Progress
    tries: int
    best: Try | None
    latest: Try | None


class LearnerResult(Schema):
    learner: str
    name: str | None
    state: Progress
    items: list[ItemResult] = Field(description="In the assignment's order")


class Results(Schema):
    assignment: Assignment
    cursor: str = Field(description="Pass as `since` to get only the learners who change next")
    members: list[str] = Field(description="Everyone that it is set for, whether changed or not")
    learners: list[LearnerResult]


class TryList(Schema):
    items: list[Try] = Field(description="Oldest first")


class NewComment(RequestSchema):
    text: Writing | None = Field(None, examples=["Much clearer. Well done!"])
    word: int | None = Field(None, ge=0, description="A position in the report's `words`")
    verdict: Verdict | None = Field(None, description="Overrules the report on that word")

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if self.verdict and self.word is None:
            raise ValueError("should name the `word` that its `verdict` is about")
        if not (self.text or self.verdict):
            raise ValueError("should have a `text` or a `verdict`")
        return self


class Comment(Schema):
    id: str
    assessment: str
    author: str | None = Field(description="The teacher's name. Null for an admin")
    word: int | None
    text: str | None
    verdict: Verdict | None
    created_at: datetime
    removable: bool = Field(description="Whether the caller may delete it")


class CommentList(Schema):
    items: list[Comment] = Field(description="Oldest first")


class OwnItem(Item):
    result: ItemResult
    comments: list[Comment]


class OwnAssignment(_Assignment):
    state: Progress
    items: list[OwnItem]


class OwnAssignments(Schema):
    learner: str
    name: str | None = Field(description="Null for an app's token")
    items: list[OwnAssignment] = Field(description="Newest first")


class LinkRequest(RequestSchema):
    site: HttpUrl | None = Field(
        None,
        description="Where learners reach the dashboard. The request's own address by default",
        examples=["https://wellheard.example.org/"],
    )


class Link(Schema):
    token: str = Field(description="Shown this once. It works as a bearer token")
    url: str
    qr: list[str] = Field(description="The rows of the URL's QR code, with 1 for a dark square")


class LinkHolders(Schema):
    learners: list[str] = Field(description="Those who have a link to this class's homework")
