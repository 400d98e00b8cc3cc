"""Every error leaves as an RFC 9457 problem document with a stable `code`."""

import logging
from functools import cache
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel, ConfigDict, Field
from sqlalchemy.exc import DataError, IntegrityError, InternalError, OperationalError
from sqlalchemy.exc import TimeoutError as PoolTimeout
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from wellheard.errors import WellheardError
from wellheard_app.platform.database import is_disk_full
from wellheard_app.platform.errors import (
    ConflictError,
    ForbiddenError,
    GoneError,
    InvalidError,
    NotFoundError,
    OverLimitError,
    ServiceError,
    TooLargeError,
    UnauthenticatedError,
    UnavailableError,
    UnsupportedError,
)

MEDIA_TYPE = "application/problem+json"
STATUS_BY_KIND: dict[type[WellheardError], int] = {
    UnauthenticatedError: 401,
    ForbiddenError: 403,
    NotFoundError: 404,
    ConflictError: 409,
    GoneError: 410,
    TooLargeError: 413,
    UnsupportedError: 415,
    OverLimitError: 429,
    UnavailableError: 503,
}
STATUS_BY_CODE = {
    "bad_request": 400,
    "extractor_mismatch": 409,
    "audio_too_large": 413,
    "audio_too_long": 413,
    "not_audio": 415,
    "internal_error": 500,
    "storage_full": 507,
}
MAX_FAULTS_NAMED = 10

log = logging.getLogger(__name__)


class Problem(BaseModel):
    model_config = ConfigDict(extra="allow")

    type: str = "about:blank"
    title: str = Field(examples=["Unprocessable Entity"])
    status: int = Field(examples=[422])
    code: str = Field(examples=["empty_audio"])
    detail: str = Field(examples=["The recording is empty."])


def problem_response(error: Exception) -> JSONResponse:
    # FastAPI calls whatever goes wrong while it reads a body a parsing error.
    if isinstance(error, HTTPException) and isinstance(error.__cause__, WellheardError | OSError):
        error = error.__cause__
    if isinstance(error, HTTPException):
        status, headers = error.status_code, dict(error.headers or {})
        code = HTTPStatus(status).phrase.lower().replace(" ", "_")
        refusal = WellheardError(code, f"{error.detail.rstrip('.')}.")
    else:
        refusal = as_refusal(error)
        status = STATUS_BY_CODE.get(refusal.code) or STATUS_BY_KIND.get(type(refusal), 422)
        headers = {"WWW-Authenticate": "Bearer"} if status == 401 else {}
    if isinstance(refusal, UnavailableError):
        headers["Retry-After"] = str(refusal.retry_after_s)
    if status >= 500 and refusal is not error:
        log.error("The request failed", exc_info=error, extra={"code": refusal.code})
    problem = Problem(
        title=HTTPStatus(status).phrase,
        status=status,
        code=refusal.code,
        detail=refusal.message.encode(errors="replace").decode(),
        **(refusal.details if isinstance(refusal, ServiceError) else {}),
    )
    return JSONResponse(problem.model_dump(mode="json"), status, headers, media_type=MEDIA_TYPE)


def install_problems(app: FastAPI) -> None:
    """Replaces FastAPI's two handlers. Any other error travels up to the gate."""
    describe = app.openapi

    @cache
    def describe_with_problems() -> dict[str, Any]:
        return _with_problems(describe())

    async def handle(_request: Request, error: Exception) -> JSONResponse:
        return problem_response(error)

    app.add_exception_handler(HTTPException, handle)
    app.add_exception_handler(RequestValidationError, handle)
    app.openapi = describe_with_problems  # type: ignore[method-assign]


def _with_problems(openapi: dict[str, Any]) -> dict[str, Any]:
    """Puts the problem document in place of the errors that FastAPI describes by default."""
    schemas = openapi["components"]["schemas"]
    schemas["Problem"] = Problem.model_json_schema()
    schemas.pop("HTTPValidationError", None)
    schemas.pop("ValidationError", None)
    content = {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}}
    for path in openapi["paths"].values():
        for operation in path.values():
            operation["responses"].pop("422", None)
            operation["responses"]["4XX"] = {"description": "Refused", "content": content}
            operation["responses"]["5XX"] = {"description": "Try later", "content": content}
    return openapi


def as_refusal(error: Exception) -> WellheardError:
    """Any error, with a code and a sentence that are fit for a caller."""
    match error:
        case WellheardError():
            return error
        case RequestValidationError():
            return _invalid_request(error)
        case ClientDisconnect():
            return InvalidError("bad_request", "The connection closed before the body ended.")
        case UnicodeEncodeError() | DataError():
            detail = "The request holds a character or a number that cannot be stored."
            return InvalidError("invalid_request", detail)
        case IntegrityError():
            return ConflictError("conflict", "Another request changed the same thing. Try again.")
        case OSError() | OperationalError() | InternalError() | PoolTimeout():
            return _outage(error)
    return ServiceError("internal_error", "Something went wrong. The server's log has the details.")


def _invalid_request(error: RequestValidationError) -> ServiceError:
    if isinstance(error.body, bytes):  # FastAPI parses a body only if it is declared as JSON.
        return UnsupportedError("unsupported_media_type", "Send `Content-Type: application/json`.")
    faults = []
    for fault in error.errors()[:MAX_FAULTS_NAMED]:
        place = ".".join(str(part) for part in fault["loc"][1:]) or fault["loc"][0]
        faults.append(f"{place}: {fault['msg'].removeprefix('Value error, ')}")
    return InvalidError("invalid_request", "; ".join(faults) + ".")


def _outage(error: BaseException) -> ServiceError:
    if is_disk_full(error):
        return UnavailableError(
            "storage_full", "The server's disk is full. Nothing was stored.", 60
        )
    if isinstance(error, OSError):
        return UnavailableError("storage_unavailable", "The audio store cannot be reached.", 5)
    return UnavailableError("database_unavailable", "The database cannot be reached.", 5)
