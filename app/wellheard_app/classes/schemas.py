"""The requests and answers of the routes for classes and learners."""

from pydantic import Field

from wellheard.report import Accent
from wellheard_app.platform.imports import ImportedRow, RowNote
from wellheard_app.platform.schemas import MAX_ID_LENGTH, Id, Label, RequestSchema, Schema


class ClassChange(RequestSchema):
    name: Label | None = Field(None, examples=["Year 7, set B"])
    accent: Accent | None = Field(None, description="Whose IPA to show; the setting's by default")


class NewClass(ClassChange):
    id: Id = Field(examples=["7b"])


class Class(Schema):
    id: str
    name: str | None
    accent: Accent | None
    learners: int
    teachers: list[str]


class ClassList(Schema):
    items: list[Class]


class RosterRow(ImportedRow):
    learner: Id
    name: Label | None = None
    first_language: Label | None = None


class RosterChoices(RequestSchema):
    """What to do with each id that was in conflict."""

    same: list[Id] = Field([], description="Ids whose learner is the one who has the id already")
    new: list[Id] = Field([], description="Ids whose learner is new, and is to get a free id")


class AddedLearner(Schema):
    learner: str
    name: str | None


class ChangedLearner(AddedLearner):
    old_name: str | None


class RosterImported(Schema):
    learners: int
    added: list[AddedLearner] = Field([])
    changed: list[ChangedLearner] = Field([], description="Members whose details it changed")
    passed_over: list[RowNote] = Field(description="Rows that hold no learner, such as totals")
    ignored_columns: list[str]


class LearnerChange(RequestSchema):
    name: Label | None = Field(None, examples=["Ana Souza"])
    first_language: Label | None = Field(None, examples=["Portuguese"])


class Learner(Schema):
    id: str
    name: str | None
    first_language: str | None
    classes: list[str]


class LearnerQuery(RequestSchema):
    q: str = Field("", max_length=MAX_ID_LENGTH, description="Part of an id or a name")
    unenrolled: bool = Field(False, description="Only those who are in no class")
    limit: int = Field(50, ge=1, le=500)
    offset: int = Field(0, ge=0, le=10**9)


class LearnerList(Schema):
    items: list[Learner]
    total: int
