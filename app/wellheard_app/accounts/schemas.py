"""The requests and answers of the accounts' routes."""

from datetime import datetime
from typing import Annotated, Self

from pydantic import Field, model_validator

from wellheard_app.access.caller import Role
from wellheard_app.platform.schemas import Id, Label, RequestSchema, Schema
from wellheard_app.tables import KeyRole

MIN_PASSWORD_LENGTH = 12

MAX_CLASSES = 500

Secret = Annotated[str, Field(max_length=200)]


class Credentials(RequestSchema):
    """A teacher's name and password, or an admin's or teacher's key."""

    teacher: Label | None = Field(None, examples=["ms-okafor"])
    password: Secret | None = Field(None, examples=["k3mp-7xqa-wn5e-r2hd"])
    key: Secret | None = Field(None, examples=[None])

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if not self.key and not (self.teacher and self.password):
            raise ValueError("should hold a key, or a teacher and a password")
        return self


class Me(Schema):
    role: Role
    name: str
    teacher: str | None
    learner: str | None
    rater: str | None = Field(description="The name under which the caller's ratings are kept")
    csrf_token: str | None = Field(description="With the cookie, send it as `X-CSRF-Token`")


class PasswordChange(RequestSchema):
    current: Secret
    new: Secret = Field(min_length=MIN_PASSWORD_LENGTH)


class TokenRequest(RequestSchema):
    learner: Id = Field(examples=["ana"])
    class_id: Id | None = Field(None, alias="class", description="Where its uploads go")
    expires_in_s: int = Field(900, ge=1, le=86_400)


class LearnerToken(Schema):
    token: str
    learner: str
    expires_at: datetime


class KeyRequest(RequestSchema):
    role: KeyRole = Field(examples=["app"])
    name: Label | None = Field(None, examples=["Reading app"])
    teacher: Id | None = Field(None, description="Whose key a teacher's key is", examples=[None])


class Key(Schema):
    id: str
    role: KeyRole
    name: str | None
    teacher_id: str | None = Field(serialization_alias="teacher")
    created_at: datetime
    revoked_at: datetime | None


class NewKey(Key):
    key: str = Field(description="Shown this once")


class KeyList(Schema):
    items: list[Key]


class TeacherDetails(RequestSchema):
    name: Label | None = Field(None, examples=["Ngozi Okafor"])
    classes: list[Id] | None = Field(None, max_length=MAX_CLASSES, examples=[["7b"]])


class TeacherChange(TeacherDetails):
    add_classes: list[Id] = Field([], max_length=MAX_CLASSES)
    remove_classes: list[Id] = Field([], max_length=MAX_CLASSES)


class NewTeacher(TeacherDetails):
    id: Id = Field(description="The name to sign in with", examples=["ms-okafor"])


class Teacher(Schema):
    id: str
    name: str | None
    classes: list[str]


class TeacherWithPassword(Teacher):
    password: str = Field(description="Shown this once")


class TeacherList(Schema):
    items: list[Teacher]
