"""Answers a poll with 304 when nothing has changed."""

import hashlib
from collections.abc import Callable

from fastapi import Request, Response
from pydantic import BaseModel


def answer_if_changed(request: Request, state: str, answer: Callable[[], BaseModel]) -> Response:
    """`state` changes whenever the answer would. The answer is built only if it is needed."""
    tag = f'"{hashlib.sha256(state.encode()).hexdigest()[:32]}"'
    headers = {"ETag": f"W/{tag}", "Cache-Control": "private, no-cache"}
    if tag in request.headers.get("if-none-match", ""):
        return Response(status_code=304, headers=headers)
    body = answer().model_dump_json(by_alias=True)
    return Response(body, headers=headers, media_type="application/json")


def with_etag(request: Request, answer: BaseModel, *, ignore: str | None = None) -> Response:
    """The answer, or 304 if the caller has it already, give or take the field `ignore`."""
    state = answer.model_dump_json(exclude={ignore} if ignore else None)
    return answer_if_changed(request, state, lambda: answer)
