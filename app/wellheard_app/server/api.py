"""Puts the API together."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from importlib.metadata import version

from anyio import CapacityLimiter, create_task_group
from fastapi import Depends, FastAPI
from fastapi.concurrency import run_in_threadpool
from fastapi.middleware.cors import CORSMiddleware
from fastapi_offline import FastAPIOffline

from wellheard_app import web
from wellheard_app.accounts import routes as accounts
from wellheard_app.assessments import routes as assessments
from wellheard_app.assessments.intake import Intake
from wellheard_app.assessments.waiting import WaitingRoom
from wellheard_app.assignments import routes as assignments
from wellheard_app.calibration import routes as calibration
from wellheard_app.classes import routes as classes
from wellheard_app.compat.azure import routes as azure
from wellheard_app.http.gate import Gate
from wellheard_app.http.path_ids import restore_slashes_in_ids
from wellheard_app.http.problems import install_problems
from wellheard_app.platform.store import Store
from wellheard_app.privacy import routes as privacy
from wellheard_app.privacy.housekeeping import find_orphaned_audio, remove_expired
from wellheard_app.progress import routes as progress
from wellheard_app.queue.doorbell import Doorbell
from wellheard_app.server import monitoring
from wellheard_app.speech import routes as speech
from wellheard_app.studies import routes as studies
from wellheard_app.texts import routes as texts

ROUTERS = [
    assessments.router,
    texts.router,
    accounts.router,
    classes.router,
    classes.learner_router,
    progress.router,
    assignments.router,
    speech.router,
    calibration.router,
    calibration.model_router,
    accounts.teacher_router,
    privacy.router,
    studies.annotation_router,
    studies.router,
    accounts.key_router,
    azure.router,
    monitoring.router,
]
DESCRIPTION = """
Tells a learner of English how easy they are to understand, and what to work on.

Press **Authorize** and paste a key; `wellheard keys create --role app` makes one. Then send a
recording to `POST /v1/assessments`, with `wait` set to get its report in the same answer.
"""
EXPIRY_SECONDS = 60
ORPHAN_SEARCH_SECONDS = 24 * 3600
MAX_OPEN_SESSIONS = 16

log = logging.getLogger(__name__)


def create_app(store: Store, doorbell: Doorbell, waiting_room: WaitingRoom) -> FastAPI:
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
    state = app.state
    state.store, state.doorbell, state.waiting_room = store, doorbell, waiting_room
    state.intake = Intake(store, doorbell, waiting_room)
    state.sessions = asyncio.Semaphore(MAX_OPEN_SESSIONS)
    state.playbacks, state.long_playbacks = CapacityLimiter(6), CapacityLimiter(1)
    for router in ROUTERS:
        app.include_router(router)
    web.install(app)
    install_problems(app)
    app.add_middleware(Gate, store=store)
    app.add_middleware(
        CORSMiddleware,
        allow_origins=store.settings.cors_origins,
        allow_methods=["*"],
        allow_headers=["*"],
        expose_headers=["ETag", "Location", "Retry-After", "X-Request-ID"],
    )
    return app


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    # Uploads do not need the broker, but a wrong address for it should be logged now.
    app.state.doorbell.ring()
    async with create_task_group() as tasks:
        tasks.start_soon(_repeat, remove_expired, app.state.store, EXPIRY_SECONDS)
        tasks.start_soon(_repeat, find_orphaned_audio, app.state.store, ORPHAN_SEARCH_SECONDS)
        tasks.start_soon(app.state.waiting_room.listen)
        yield
        tasks.cancel_scope.cancel()


async def _repeat(chore: Callable[[Store], None], store: Store, seconds: float) -> None:
    while True:
        try:
            await run_in_threadpool(chore, store)
        except Exception:
            log.exception("Housekeeping failed", extra={"chore": chore.__name__})
        await asyncio.sleep(seconds)
