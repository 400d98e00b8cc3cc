"""What a route can ask for, by annotating a parameter."""

from collections.abc import AsyncIterator
from typing import Annotated, Any

from fastapi import Depends
from fastapi.concurrency import run_in_threadpool
from fastapi.security import HTTPBearer
from sqlalchemy.orm import Session
from starlette.requests import HTTPConnection

from wellheard_app.access.caller import Caller, Role
from wellheard_app.access.rules import require_role
from wellheard_app.platform.store import Store
from wellheard_app.queue.doorbell import Doorbell

# Only describes the key in the OpenAPI document. The gate has checked it by now.
_bearer = HTTPBearer(auto_error=False, scheme_name="key", description="A key or a learner's token")


def allow(*roles: Role) -> Any:
    """A dependency that gives the caller, who must be an admin or have one of these roles."""

    async def check(caller: Admitted, _: Annotated[object, Depends(_bearer)]) -> Caller:
        require_role(caller, *roles)
        return caller

    return Depends(check)


async def _caller(connection: HTTPConnection) -> Caller:
    caller: Caller = connection.state.caller
    return caller


async def _store(connection: HTTPConnection) -> Store:
    store: Store = connection.app.state.store
    return store


async def _doorbell(connection: HTTPConnection) -> Doorbell:
    doorbell: Doorbell = connection.app.state.doorbell
    return doorbell


async def _session(connection: HTTPConnection) -> AsyncIterator[Session]:
    # Requests wait here for their turn. Waiting in the connection pool would use up the threads
    # that those who hold the connections need in order to finish.
    async with connection.app.state.sessions:
        session = connection.app.state.store.session()
        try:
            yield session
        finally:
            await run_in_threadpool(session.close)


Admitted = Annotated[Caller, Depends(_caller)]
"""Whoever the gate let in. Unlike those below, it also works in a WebSocket route."""
Anyone = Annotated[Caller, allow("teacher", "app", "learner")]
Staff = Annotated[Caller, allow("teacher")]
Apps = Annotated[Caller, allow("app")]
Admin = Annotated[Caller, allow()]

StoreDep = Annotated[Store, Depends(_store)]
DoorbellDep = Annotated[Doorbell, Depends(_doorbell)]
Db = Annotated[Session, Depends(_session, scope="function")]
"""A session for one request. A service function that writes commits it."""
