"""Whoever a request comes from."""

from dataclasses import dataclass
from typing import Literal

from sqlalchemy import Text, bindparam

from wellheard_app.tables import ANY_SENDER

Role = Literal["admin", "teacher", "app", "learner"]

LINK_PREFIX = "link-"
"""Starts the id of the key that stands behind a learner's link."""


@dataclass(frozen=True)
class Caller:
    role: Role
    key_id: str | None = None
    teacher_id: str | None = None
    learner_id: str | None = None
    """With `class_id`, what a learner's token is limited to."""
    class_id: str | None = None
    token: str | None = None
    """The hash of a learner's token."""
    sign_in: str | None = None
    """The hash of the cookie, if the caller came with one."""

    @property
    def quota_key(self) -> str:
        """Whose share of the rate limit and of the queue a request uses."""
        if self.role == "teacher":
            return f"teacher/{self.teacher_id}"
        return f"key/{self.key_id}/{self.learner_id or ''}"

    @property
    def rater(self) -> str:
        """The name under which their own ratings are kept."""
        return self.teacher_id or f"admin-{str(self.key_id)[:6]}"

    @property
    def sender(self) -> str:
        """Whose recordings they can see, and so can share with a class."""
        return ANY_SENDER if self.role == "admin" else str(self.teacher_id or self.key_id)

    @property
    def has_link(self) -> bool:
        return self.role == "learner" and str(self.key_id).startswith(LINK_PREFIX)

    @property
    def is_staff(self) -> bool:
        return self.role in ("admin", "teacher")

    @property
    def parameters(self) -> dict[str, str | None]:
        """What a query that was built for `AnyCaller` this role is run with."""
        return {"key": self.key_id, "teacher": self.teacher_id, "token_learner": self.learner_id}


@dataclass(frozen=True)
class AnyCaller:
    """Stands for any caller with a role, since building a query costs more than running it."""

    role: Role
    key_id = bindparam("key", type_=Text)
    teacher_id = bindparam("teacher", type_=Text)
    learner_id = bindparam("token_learner", type_=Text)
