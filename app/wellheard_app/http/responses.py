"""Answers that are more than plain JSON: 304 for a poll with no news, and files."""

import hashlib
from collections.abc import Callable
from typing import Any

from fastapi import Request, Response
from pydantic import BaseModel

BYTES = {"schema": {"type": "string", "format": "binary"}}
NOT_MODIFIED: dict[int | str, dict[str, Any]] = {
    304: {"description": "Nothing has changed since the ETag in If-None-Match"}
}


def answer_if_changed(
    request: Request, state: str, answer: Callable[[], BaseModel] | None = None
) -> Response:
    """`state` changes whenever the answer would. With no `answer`, it is the answer's own JSON."""
    tag = f'"{hashlib.sha256(state.encode()).hexdigest()[:32]}"'
    headers = {"ETag": f"W/{tag}", "Cache-Control": "private, no-cache"}
    if tag in request.headers.get("if-none-match", ""):
        return Response(status_code=304, headers=headers)
    body = answer().model_dump_json(by_alias=True) if answer else state
    return Response(body, headers=headers, media_type="application/json")
