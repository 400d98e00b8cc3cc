"""Puts the API together."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version

from anyio import CapacityLimiter
from fastapi import Depends, FastAPI
from fastapi.concurrency import run_in_threadpool
from fastapi.middleware.cors import CORSMiddleware
from fastapi_offline import FastAPIOffline

from wellheard_app import dashboard
from wellheard_app.api import (
    assessment_list,
    assessments,
    audio,
    class_export,
    class_summary,
    classes,
    keys,
    learners,
    models,
    operation,
    privacy,
    problems,
    progress,
    ratings,
    retraining,
    sign_in,
    sounds,
    studies,
    teachers,
)
from wellheard_app.api.gate import Gate
from wellheard_app.api.path_ids import restore_slashes_in_ids
from wellheard_app.api.waiting import WaitingRoom
from wellheard_app.broker import Doorbell
from wellheard_app.store import Store, erasure

ROUTERS = [
    assessments.router,
    assessment_list.router,
    audio.router,
    sign_in.router,
    classes.router,
    class_summary.router,
    class_export.router,
    learners.router,
    progress.router,
    ratings.router,
    retraining.router,
    models.router,
    teachers.router,
    privacy.router,
    sounds.router,
    studies.router,
    keys.router,
    operation.router,
]
DESCRIPTION = """
Tells a learner of English how easy they are to understand, and what to work on.

Press **Authorize** and paste a key; `wellheard keys create --role app` makes one. Then send a
recording to `POST /v1/assessments`, with `wait` set to get its report in the same answer.
"""
TIDY_SECONDS = 60
MAX_OPEN_SESSIONS = 16

log = logging.getLogger(__name__)


def create_app(store: Store) -> FastAPI:
    app = FastAPIOffline(
        title="Wellheard",
        version=version("wellheard"),
        description=DESCRIPTION,
        redoc_url=None,
        swagger_ui_parameters={"validatorUrl": None},
        lifespan=_lifespan,
        dependencies=[Depends(restore_slashes_in_ids)],
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.store = store
    app.state.waiting_room = WaitingRoom(store)
    for router in ROUTERS:
        app.include_router(router)
    dashboard.install(app)
    problems.install(app)
    app.add_middleware(Gate, store=store)
    app.add_middleware(
        CORSMiddleware,
        allow_origins=store.settings.cors_origins,
        allow_methods=["*"],
        allow_headers=[
            "Authorization",
            "Content-Type",
            "Idempotency-Key",
            "If-None-Match",
            "Range",
        ],
        expose_headers=["ETag", "Location", "Retry-After", "X-Request-ID"],
    )
    return app


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    state = app.state
    state.doorbell = Doorbell(state.store.settings)
    state.sessions = asyncio.Semaphore(MAX_OPEN_SESSIONS)
    state.small_decodes = CapacityLimiter(6)
    state.large_decodes = CapacityLimiter(2)
    state.long_playbacks = CapacityLimiter(1)
    tidying = asyncio.create_task(_keep_tidy(state.store))
    try:
        async with state.waiting_room.listening():
            yield
    finally:
        tidying.cancel()
        state.doorbell.close()


async def _keep_tidy(store: Store) -> None:
    while True:
        try:
            await run_in_threadpool(erasure.tidy, store)
        except Exception:
            log.exception("Could not remove expired data; trying again soon")
        await asyncio.sleep(TIDY_SECONDS)
