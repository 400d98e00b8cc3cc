"""Every error leaves as an RFC 9457 problem document with a stable `code`."""

import errno
import logging
from functools import cache
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel, ConfigDict
from sqlalchemy.exc import DataError, IntegrityError, InternalError, OperationalError
from sqlalchemy.exc import TimeoutError as PoolTimeout
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from wellheard.errors import WellheardError
from wellheard_app.errors import Problem, try_later

MEDIA_TYPE = "application/problem+json"
LIBRARY_STATUSES = {
    "audio_too_large": 413,
    "audio_too_long": 413,
    "not_audio": 415,
    "extractor_mismatch": 409,
}
MAX_FAULTS_NAMED = 10

log = logging.getLogger(__name__)


class ProblemDocument(BaseModel):
    model_config = ConfigDict(
        extra="allow",
        json_schema_extra={
            "examples": [
                {
                    "type": "about:blank",
                    "title": "Unprocessable Entity",
                    "status": 422,
                    "code": "empty_audio",
                    "detail": "The recording is empty.",
                }
            ]
        },
    )

    type: str = "about:blank"
    title: str
    status: int
    code: str
    detail: str


def problem_response(error: Exception) -> JSONResponse:
    problem = _as_problem(error)
    if problem.status >= 500 and problem is not error:
        log.error("The request failed", exc_info=error, extra={"code": problem.code})
    document = ProblemDocument(
        title=HTTPStatus(problem.status).phrase,
        status=problem.status,
        code=problem.code,
        detail=problem.message.encode(errors="replace").decode(),
        **problem.members,
    )
    return JSONResponse(
        document.model_dump(mode="json"), problem.status, problem.headers, media_type=MEDIA_TYPE
    )


def install(app: FastAPI) -> None:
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
    schemas["Problem"] = ProblemDocument.model_json_schema() | {"title": "Problem"}
    schemas.pop("HTTPValidationError", None)
    schemas.pop("ValidationError", None)
    content = {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}}
    for path in openapi["paths"].values():
        for operation in path.values():
            operation["responses"].pop("422", None)
            operation["responses"]["4XX"] = {"description": "Refused", "content": content}
            operation["responses"]["5XX"] = {"description": "Try later", "content": content}
    return openapi


def _as_problem(error: BaseException) -> Problem:
    match error:
        case Problem():
            return error
        case WellheardError():
            return Problem(LIBRARY_STATUSES.get(error.code, 422), error.code, error.message)
        case RequestValidationError():
            return _invalid_request(error)
        case HTTPException(__cause__=Problem() | OSError() as cause):
            # FastAPI calls whatever goes wrong while it reads a body a parsing error.
            return _as_problem(cause)
        case HTTPException():
            code = HTTPStatus(error.status_code).phrase.lower().replace(" ", "_")
            detail = f"{error.detail.rstrip('.')}."
            return Problem(error.status_code, code, detail, headers=error.headers)
        case ClientDisconnect():
            return Problem(400, "bad_request", "The connection closed before the body ended.")
        case UnicodeEncodeError() | DataError():
            detail = "The request holds a character or a number that cannot be stored."
            return Problem(422, "invalid_request", detail)
        case IntegrityError():
            return Problem(409, "conflict", "Another request changed the same thing. Try again.")
        case OSError() | OperationalError() | InternalError() | PoolTimeout():
            return _outage(error)
    return Problem(500, "internal_error", "Something went wrong. The server's log has the details.")


def _invalid_request(error: RequestValidationError) -> Problem:
    if isinstance(error.body, bytes):  # FastAPI parses a body only if it is declared as JSON.
        return Problem(415, "unsupported_media_type", "Send `Content-Type: application/json`.")
    faults = []
    for fault in error.errors()[:MAX_FAULTS_NAMED]:
        place = ".".join(str(part) for part in fault["loc"][1:]) or fault["loc"][0]
        faults.append(f"{place}: {fault['msg'].removeprefix('Value error, ')}")
    return Problem(422, "invalid_request", "; ".join(faults) + ".")


def _outage(error: BaseException) -> Problem:
    cause = getattr(error, "orig", error)
    if (
        getattr(cause, "errno", None) in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        or getattr(cause, "sqlite_errorname", None) == "SQLITE_FULL"
        or getattr(cause, "sqlstate", None) == "53100"
    ):
        return try_later(507, "storage_full", "The server's disk is full. Nothing was stored.", 60)
    if isinstance(error, OSError):
        return try_later(503, "storage_unavailable", "The audio store cannot be reached.", 5)
    return try_later(503, "database_unavailable", "The database cannot be reached.", 5)
