"""What every request and WebSocket passes first: the key, the rate limit and the size limit.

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
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from wellheard_app.access.caller import Caller
from wellheard_app.access.credentials import caller_with_cookie, caller_with_key, hash_secret
from wellheard_app.http.body_limits import SIGN_IN, limited
from wellheard_app.http.path_ids import keep_slashes_in_ids
from wellheard_app.http.problems import problem_response
from wellheard_app.http.rate_limit import RateLimit
from wellheard_app.platform.errors import ForbiddenError, UnauthenticatedError
from wellheard_app.platform.logs import request_id
from wellheard_app.platform.store import Store
from wellheard_app.tables import new_id

# Every WebSocket needs a key, and so does every request under these paths.
GUARDED_PATHS = ("/v1/", "/speech/")

COOKIE = "wellheard_session"
SIGN_INS_A_MINUTE = 30

log = logging.getLogger(__name__)


def csrf_token(cookie: str) -> str:
    return hash_secret(f"csrf:{cookie}")


class Gate:
    def __init__(self, app: ASGIApp, store: Store) -> None:
        self._app = app
        self._store = store
        self._requests = RateLimit(store.settings.rate_limit)
        self._sign_ins = RateLimit(SIGN_INS_A_MINUTE)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        started = time.perf_counter()
        connection = HTTPConnection(scope)
        is_guarded = scope["type"] == "websocket" or scope["path"].startswith(GUARDED_PATHS)
        given_id = connection.headers.get("x-request-id", "")
        this_id = given_id if re.fullmatch(r"[A-Za-z0-9-]{8,64}", given_id) else new_id()
        request_id.set(this_id)
        status = None

        async def send_with_headers(message: Message) -> None:
            nonlocal status
            if message["type"].endswith(("http.response.start", "websocket.accept")):
                status = message.get("status", 101)
                headers = MutableHeaders(scope=message)
                headers["X-Request-ID"] = this_id
                headers["X-Content-Type-Options"] = "nosniff"
                if is_guarded:
                    headers.setdefault("Cache-Control", "no-store")
            await send(message)

        try:
            if is_guarded:
                await self._admit(connection)
                connection.state.readmit = partial(self._readmit, connection)
                keep_slashes_in_ids(scope)
            if scope["type"] == "http":
                receive = limited(Request(scope), receive)
            await self._app(scope, receive, send_with_headers)
        except Exception as error:
            response = problem_response(error)
            if status is None:
                await response(scope, receive, send_with_headers)
        level = logging.INFO if is_guarded else logging.DEBUG
        return log.log(level, "Request", extra=_log_fields(scope, status, started))

    async def _admit(self, connection: HTTPConnection) -> None:
        if (connection.scope.get("method"), connection.scope["path"]) == SIGN_IN:
            self._sign_ins.spend(connection.client.host if connection.client else "")
            return
        caller = await run_in_threadpool(self._store.read, partial(_authenticate, connection))
        self._requests.spend(caller.quota_key)
        connection.state.caller = caller

    async def _readmit(self, connection: HTTPConnection) -> Caller:
        """For each piece of work on a WebSocket, which can outlast its key and its share."""
        await self._admit(connection)
        caller: Caller = connection.state.caller
        return caller


def _authenticate(connection: HTTPConnection, session: Session) -> Caller:
    method = connection.scope.get("method")
    given = dict(connection.headers)
    if not method:  # A browser cannot give a WebSocket headers, so they come in its address.
        given = {name.lower(): value for name, value in connection.query_params.items()} | given
    scheme, _, secret = given.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        caller = caller_with_key(session, secret.strip())
    elif azure_key := given.get("ocp-apim-subscription-key"):
        caller = caller_with_key(session, azure_key.strip())
    # A WebSocket has no method. It can carry no CSRF token, so the cookie does not open one.
    elif method and (cookie := connection.cookies.get(COOKIE)):
        caller = caller_with_cookie(session, cookie)
    else:
        raise UnauthenticatedError("missing_key", "Send a key as `Authorization: Bearer KEY`.")
    if caller is None:
        raise UnauthenticatedError("bad_key", "That key or token is unknown, revoked or expired.")
    if caller.sign_in and method not in ("GET", "HEAD", "OPTIONS"):
        token = connection.headers.get("x-csrf-token", "")
        if not hmac.compare_digest(token.encode(), csrf_token(connection.cookies[COOKIE]).encode()):
            raise ForbiddenError("csrf_failed", "The X-CSRF-Token header is missing or wrong.")
    return caller


def _log_fields(scope: Scope, status: int | None, started: float) -> dict[str, object]:
    """Gives the route's pattern, since the address itself can hold a learner's name."""
    caller = scope.get("state", {}).get("caller")
    return {
        "method": scope.get("method", "WebSocket"),
        "route": getattr(scope.get("route"), "path", None),
        "status": status,
        "ms": round((time.perf_counter() - started) * 1000, 1),
        "key_id": caller and caller.key_id,
    }
