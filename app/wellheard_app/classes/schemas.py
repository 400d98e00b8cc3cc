"""The requests and answers of the routes for classes and learners."""

from pydantic import Field

from wellheard_app.platform.imports import ImportedRow
from wellheard_app.platform.schemas import Id, Label, RequestSchema, Schema


class ClassChange(RequestSchema):
    name: Label | None = Field(None, examples=["Year 7, set B"])


class NewClass(ClassChange):
    id: Id = Field(examples=["7b"])


class Class(Schema):
    id: str
    name: str | None
    learners: int
    teachers: list[str]


class ClassList(Schema):
    items: list[Class]


class RosterRow(ImportedRow):
    learner: Id
    name: Label | None = None
    first_language: Label | None = None


class RosterImported(Schema):
    learners: int


class LearnerChange(RequestSchema):
    name: Label | None = Field(None, examples=["Ana Souza"])
    first_language: Label | None = Field(None, examples=["Portuguese"])


class Learner(Schema):
    id: str
    name: str | None
    first_language: str | None
    classes: list[str]
