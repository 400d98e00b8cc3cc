"""Answers a poll with 304 when nothing has changed."""

import hashlib
from collections.abc import Callable

from fastapi import Request, Response
from pydantic import BaseModel


def answer_if_changed(request: Request, state: str, answer: Callable[[], BaseModel]) -> Response:
    """`state` changes whenever the answer would. The answer is built only if it is needed."""
    return _tagged(request, state, lambda: answer().model_dump_json(by_alias=True))


def with_etag(request: Request, answer: BaseModel) -> Response:
    """The answer, or 304 if the caller has it already."""
    body = answer.model_dump_json(by_alias=True)
    return _tagged(request, body, lambda: body)


def _tagged(request: Request, state: str, body: Callable[[], str]) -> Response:
    tag = f'"{hashlib.sha256(state.encode()).hexdigest()[:32]}"'
    headers = {"ETag": f"W/{tag}", "Cache-Control": "private, no-cache"}
    if tag in request.headers.get("if-none-match", ""):
        return Response(status_code=304, headers=headers)
    return Response(body(), headers=headers, media_type="application/json")
