"""The kinds of refusal that a service can give. Each way in words them in its own protocol."""

from typing import Any

from wellheard.errors import WellheardError


class ServiceError(WellheardError):
    """`details` are further facts for a program to read, such as which rows were bad."""

    def __init__(self, code: str, message: str, **details: Any) -> None:
        super().__init__(code, message)
        self.details = details


class InvalidError(ServiceError):
    """The input breaks a rule."""


class TooLargeError(ServiceError):
    """The input is past a limit on its size."""


class UnsupportedError(ServiceError):
    """The input is in a format that is not read."""


class UnauthenticatedError(ServiceError):
    """The caller has not proved who they are."""


class ForbiddenError(ServiceError):
    """The caller may not do this."""


class NotFoundError(ServiceError):
    """It does not exist, or the caller may not see it. Both look alike, so ids reveal nothing."""


class GoneError(ServiceError):
    """It existed, and is no longer kept."""


class ConflictError(ServiceError):
    """It cannot be done in the present state of things."""


class UnavailableError(ServiceError):
    """The same request may succeed after `retry_after_s`."""

    def __init__(self, code: str, message: str, retry_after_s: int) -> None:
        super().__init__(code, message)
        self.retry_after_s = retry_after_s


class OverLimitError(UnavailableError):
    """This caller has used up their share."""


def not_found(thing: str) -> NotFoundError:
    return NotFoundError("not_found", f"There is no such {thing}.")
