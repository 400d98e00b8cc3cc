"""Cuts off a body that is too large for its route, whether or not it states its length.

Starlette's own limit answers in plain text, which would name no cause and carry no `code`.
"""

from fastapi import Request
from starlette.types import Message, Receive

from wellheard.audio.decoding import MAX_BYTES
from wellheard_app.platform.errors import TooLargeError

SIGN_IN = ("POST", "/v1/session")
UPLOAD = ("POST", "/v1/assessments")
WORKBOOK = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
# Windows gives a CSV file the third of these.
SPREADSHEET_TYPES = ("text/csv", WORKBOOK, "application/vnd.ms-excel", "application/octet-stream")

MAX_SIGN_IN_BYTES = 4 << 10
MAX_JSON_BYTES = 2 << 20
MAX_SPREADSHEET_BYTES = 10 << 20
MAX_FORM_FIELD_BYTES = 256 << 10


def limited(request: Request, receive: Receive) -> Receive:
    limit, refusal = _body_limit(request)
    declared = request.headers.get("content-length", "")
    if declared.isdecimal() and int(declared) > limit:
        raise refusal
    received = 0

    async def receive_within_limit() -> Message:
        nonlocal received
        message = await receive()
        received += len(message.get("body", b""))
        if received > limit:
            raise refusal
        return message

    return receive_within_limit


def _body_limit(request: Request) -> tuple[int, TooLargeError]:
    route = (request.method, request.scope["path"])
    media_type = request.headers.get("content-type", "").lower()
    is_upload = route == UPLOAD and media_type.startswith("multipart/form-data")
    if is_upload or request.scope["path"].startswith("/speech/"):
        detail = f"The recording is over {MAX_BYTES >> 20} MB."
        return MAX_BYTES + MAX_FORM_FIELD_BYTES, TooLargeError("audio_too_large", detail)
    if route == SIGN_IN:
        return MAX_SIGN_IN_BYTES, TooLargeError("body_too_large", "The sign-in is too long.")
    limit = MAX_SPREADSHEET_BYTES if media_type.startswith(SPREADSHEET_TYPES) else MAX_JSON_BYTES
    return limit, TooLargeError("body_too_large", f"The body is over {limit >> 20} MB.")
