"""What every request passes before its body is read: the key, the rate limit and the size limit.

This is middleware because FastAPI reads a whole upload before it runs any dependency.
"""

import hmac
import logging
import re
import time
from urllib.parse import unquote

from fastapi import Request
from fastapi.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from wellheard.audio import MAX_BYTES
from wellheard_app.api.problems import problem_response
from wellheard_app.api.rate_limit import RateLimit
from wellheard_app.errors import Problem
from wellheard_app.logs import request_id
from wellheard_app.store import Store, keys
from wellheard_app.store.access import Principal
from wellheard_app.store.tables import new_id

COOKIE = "wellheard_session"
SIGN_IN = ("POST", "/v1/session")
UPLOAD = ("POST", "/v1/assessments")
SIGN_INS_A_MINUTE = 30

MAX_SIGN_IN_BYTES = 4 << 10
MAX_JSON_BYTES = 2 << 20
MAX_CSV_BYTES = 10 << 20
MAX_FORM_FIELD_BYTES = 256 << 10

log = logging.getLogger(__name__)


def csrf_token(cookie: str) -> str:
    return keys.hash_secret(f"csrf:{cookie}")


class Gate:
    def __init__(self, app: ASGIApp, store: Store) -> None:
        self._app = app
        self._store = store
        self._requests = RateLimit(store.settings.rate_limit)
        self._sign_ins = RateLimit(SIGN_INS_A_MINUTE)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started = time.perf_counter()
        request = Request(scope)
        given_id = request.headers.get("x-request-id", "")
        this_id = given_id if re.fullmatch(r"[A-Za-z0-9-]{8,64}", given_id) else new_id()
        request_id.set(this_id)
        status = None

        async def send_with_headers(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                headers = MutableHeaders(scope=message)
                headers["X-Request-ID"] = this_id
                headers["X-Content-Type-Options"] = "nosniff"
                if scope["path"].startswith("/v1/"):
                    headers.setdefault("Cache-Control", "no-store")
            await send(message)

        try:
            if scope["path"].startswith("/v1/"):
                await self._admit(request)
                _keep_slashes_in_ids(scope)
            await self._app(scope, _limited(request, receive), send_with_headers)
        except Exception as error:
            response = problem_response(error)
            if status is None:
                await response(scope, receive, send_with_headers)
        _log_request(scope, status, time.perf_counter() - started)
        return None

    async def _admit(self, request: Request) -> None:
        if (request.method, request.scope["path"]) == SIGN_IN:
            self._sign_ins.spend(request.client.host if request.client else "")
            return
        principal = await run_in_threadpool(self._authenticate, request)
        self._requests.spend(principal.caller)
        request.state.principal = principal

    def _authenticate(self, request: Request) -> Principal:
        scheme, _, secret = request.headers.get("authorization", "").partition(" ")
        cookie = request.cookies.get(COOKIE)
        with self._store.session() as session:
            if scheme.lower() == "bearer":
                principal = keys.bearer_principal(session, secret.strip())
            elif cookie:
                principal = keys.cookie_principal(session, cookie)
            else:
                raise _unauthorised("missing_key", "Send a key as `Authorization: Bearer KEY`.")
        if principal is None:
            raise _unauthorised("bad_key", "That key or token is unknown, revoked or expired.")
        if cookie and principal.sign_in and request.method not in ("GET", "HEAD", "OPTIONS"):
            given = request.headers.get("x-csrf-token", "")
            if not hmac.compare_digest(given.encode(), csrf_token(cookie).encode()):
                raise Problem(403, "csrf_failed", "The X-CSRF-Token header is missing or wrong.")
        return principal


def _unauthorised(code: str, detail: str) -> Problem:
    return Problem(401, code, detail, headers={"WWW-Authenticate": "Bearer"})


def _keep_slashes_in_ids(scope: Scope) -> None:
    """Routes by the path as sent, so that the class `7%2FB` is one segment and not two."""
    segments = [unquote(segment) for segment in scope["raw_path"].split(b"/")]
    if any("\0" in segment for segment in segments):
        raise Problem(404, "not_found", "There is nothing at that address.")
    scope["path"] = "/".join(part.replace("%", "%25").replace("/", "%2F") for part in segments)


async def restore_slashes_in_ids(request: Request) -> None:
    """The other half of `_keep_slashes_in_ids`, run once a route has been chosen."""
    request.path_params.update({name: unquote(part) for name, part in request.path_params.items()})


def _limited(request: Request, receive: Receive) -> Receive:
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


def _body_limit(request: Request) -> tuple[int, Problem]:
    route = (request.method, request.scope["path"])
    media_type = request.headers.get("content-type", "").lower()
    if route == UPLOAD and media_type.startswith("multipart/form-data"):
        detail = f"The recording is over {MAX_BYTES >> 20} MB."
        return MAX_BYTES + MAX_FORM_FIELD_BYTES, Problem(413, "audio_too_large", detail)
    if route == SIGN_IN:
        return MAX_SIGN_IN_BYTES, Problem(413, "body_too_large", "The sign-in is too long.")
    limit = MAX_CSV_BYTES if media_type.startswith("text/csv") else MAX_JSON_BYTES
    return limit, Problem(413, "body_too_large", f"The body is over {limit >> 20} MB.")


def _log_request(scope: Scope, status: int | None, seconds: float) -> None:
    """Logs the route's pattern: the address itself can hold a learner's name."""
    route = getattr(scope.get("route"), "path", None)
    principal = scope.get("state", {}).get("principal")
    fields = {
        "method": scope["method"],
        "route": route,
        "status": status,
        "ms": round(seconds * 1000, 1),
        "key_id": principal and principal.key_id,
    }
    log.log(
        logging.INFO if scope["path"].startswith("/v1/") else logging.DEBUG, "Request", extra=fields
    )
