"""What every request passes before its body is read: the key, the rate limit and the size limit.

This is middleware because FastAPI reads a whole upload before it runs any dependency.
"""

import hmac
import logging
import re
import time
from functools import partial

from fastapi import Request
from fastapi.concurrency import run_in_threadpool
from sqlalchemy.orm import Session
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from wellheard_app.api.body_limits import SIGN_IN, limited
from wellheard_app.api.path_ids import keep_slashes_in_ids
from wellheard_app.api.problems import problem_response
from wellheard_app.api.rate_limit import RateLimit
from wellheard_app.errors import Problem
from wellheard_app.logs import request_id
from wellheard_app.store import Store, keys
from wellheard_app.store.access import Principal
from wellheard_app.store.tables import new_id

COOKIE = "wellheard_session"
SIGN_INS_A_MINUTE = 30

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
                keep_slashes_in_ids(scope)
            await self._app(scope, limited(request, receive), send_with_headers)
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
        principal = await run_in_threadpool(self._store.read, partial(_authenticate, request))
        self._requests.spend(principal.caller)
        request.state.principal = principal


def _authenticate(request: Request, session: Session) -> Principal:
    scheme, _, secret = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        principal = keys.bearer_principal(session, secret.strip())
    elif cookie := request.cookies.get(COOKIE):
        principal = keys.cookie_principal(session, cookie)
    else:
        raise _unauthorised("missing_key", "Send a key as `Authorization: Bearer KEY`.")
    if principal is None:
        raise _unauthorised("bad_key", "That key or token is unknown, revoked or expired.")
    if principal.sign_in and request.method not in ("GET", "HEAD", "OPTIONS"):
        given = request.headers.get("x-csrf-token", "")
        if not hmac.compare_digest(given.encode(), csrf_token(request.cookies[COOKIE]).encode()):
            raise Problem(403, "csrf_failed", "The X-CSRF-Token header is missing or wrong.")
    return principal


def _unauthorised(code: str, detail: str) -> Problem:
    return Problem(401, code, detail, headers={"WWW-Authenticate": "Bearer"})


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
