"""What a route can ask for, by annotating a parameter."""

from collections.abc import AsyncIterator
from typing import Annotated, Any

from fastapi import Depends, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.security import HTTPBearer
from sqlalchemy.orm import Session

from wellheard_app.broker import Doorbell
from wellheard_app.errors import Problem
from wellheard_app.store import Store
from wellheard_app.store.access import Principal, Role

# Only describes the key in the OpenAPI document. The gate has checked it by now.
_bearer = HTTPBearer(auto_error=False, scheme_name="key", description="A key or a learner's token")


def allow(*roles: Role) -> Any:
    """A dependency that gives the caller, who must be an admin or have one of these roles."""

    async def caller(request: Request, _: Annotated[object, Depends(_bearer)]) -> Principal:
        principal: Principal = request.state.principal
        if principal.role != "admin" and principal.role not in roles:
            detail = f"This needs the role {' or '.join(['admin', *roles])}, not {principal.role}."
            raise Problem(403, "wrong_role", detail)
        return principal

    return Depends(caller)


async def _store(request: Request) -> Store:
    store: Store = request.app.state.store
    return store


async def _doorbell(request: Request) -> Doorbell:
    doorbell: Doorbell = request.app.state.doorbell
    return doorbell


async def _session(request: Request) -> AsyncIterator[Session]:
    # Requests wait here for their turn. Waiting in the connection pool would use up the threads
    # that those who hold the connections need in order to finish.
    async with request.app.state.sessions:
        session = request.app.state.store.session()
        try:
            yield session
        finally:
            await run_in_threadpool(session.close)


Anyone = Annotated[Principal, allow("teacher", "app", "learner")]
Staff = Annotated[Principal, allow("teacher")]
Apps = Annotated[Principal, allow("app")]
Admin = Annotated[Principal, allow()]

TheStore = Annotated[Store, Depends(_store)]
TheDoorbell = Annotated[Doorbell, Depends(_doorbell)]
Db = Annotated[Session, Depends(_session, scope="function")]
"""A session for one request. A route that writes commits it."""
