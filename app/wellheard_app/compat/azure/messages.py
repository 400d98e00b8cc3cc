"""The framing of the Speech SDK's WebSocket messages: headers as in HTTP, and then a body."""

import json
from dataclasses import dataclass
from typing import Any

from wellheard_app.platform.errors import InvalidError

SEPARATOR = b"\r\n\r\n"
MAX_HEADER_BYTES = 8192
TICKS_PER_S = 10_000_000


@dataclass(frozen=True)
class Message:
    path: str
    request_id: str
    """Names the turn that the message belongs to."""
    content_type: str | None
    body: bytes


def parse(frame: str | bytes) -> Message:
    if isinstance(frame, str):
        head, _, body = frame.encode().partition(SEPARATOR)
    else:  # A binary frame starts with the length of its headers.
        end = 2 + int.from_bytes(frame[:2])
        head, body = frame[2:end], frame[end:]
    lines = head[:MAX_HEADER_BYTES].decode(errors="replace").splitlines()
    pairs = (line.partition(":") for line in lines)
    headers = {name.strip().lower(): value.strip() for name, _, value in pairs}
    if "path" not in headers:
        raise InvalidError("bad_request", "A message has no Path header.")
    path, request_id = headers["path"].lower(), headers.get("x-requestid", "")
    return Message(path, request_id, headers.get("content-type"), body)


def compose(path: str, request_id: str, body: dict[str, Any]) -> str:
    return (
        f"X-RequestId:{request_id}\r\nPath:{path}\r\n"
        f"Content-Type:application/json; charset=utf-8\r\n\r\n{json.dumps(body)}"
    )


def ticks(seconds: float) -> int:
    """Azure's unit of time."""
    return round(seconds * TICKS_PER_S)
