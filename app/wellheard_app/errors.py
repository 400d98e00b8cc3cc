"""A refusal that the API answers with a problem document."""

from collections.abc import Mapping
from typing import Any

from wellheard.errors import WellheardError


class Problem(WellheardError):  # noqa: N818
    """`members` are added to the document, beside `code` and `detail`."""

    def __init__(
        self,
        status: int,
        code: str,
        detail: str,
        *,
        headers: Mapping[str, str] | None = None,
        **members: Any,
    ) -> None:
        super().__init__(code, detail)
        self.status = status
        self.headers = headers
        self.members = members


def not_found(thing: str) -> Problem:
    """Also the answer for what the caller may not see, so that ids reveal nothing."""
    return Problem(404, "not_found", f"There is no such {thing}.")


def try_later(status: int, code: str, detail: str, seconds: int) -> Problem:
    return Problem(status, code, detail, headers={"Retry-After": str(seconds)})
