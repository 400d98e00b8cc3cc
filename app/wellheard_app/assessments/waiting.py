"""Lets requests wait for a result while they hold no thread and no database connection."""

import asyncio
import threading
from collections import defaultdict, deque
from contextlib import suppress
from functools import partial

from anyio import to_thread
from sqlalchemy.exc import SQLAlchemyError

from wellheard_app.platform.store import Store
from wellheard_app.queue.notifications import listen_for_finished
from wellheard_app.queue.tickets import unfinished

# News of a result can be lost, so one query now and then checks on all who wait. On SQLite, that
# is also the only way to hear of a result from a worker that was started separately.
RECHECK_SECONDS = {"postgresql": 1.0, "sqlite": 0.1}


class WaitingRoom:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._waiting: defaultdict[str, set[asyncio.Event]] = defaultdict(set)
        # A result can arrive between a request's last look and the start of its wait.
        self._just_ended: deque[str] = deque(maxlen=256)
        self._closing = False
        self._loop: asyncio.AbstractEventLoop | None = None

    def finished(self, assessment_id: str) -> None:
        """Wakes those who wait for this assessment. Any thread may call it."""
        if self._loop:
            with suppress(RuntimeError):  # The loop has closed.
                self._loop.call_soon_threadsafe(self._wake, assessment_id)

    async def wait(self, assessment_id: str, seconds: float) -> None:
        """Returns when the assessment has ended or been deleted, or when the time is up."""
        if self._closing or assessment_id in self._just_ended:
            return
        ended = asyncio.Event()
        self._waiting[assessment_id].add(ended)
        try:
            with suppress(TimeoutError):
                await asyncio.wait_for(ended.wait(), seconds)
        finally:
            self._waiting[assessment_id].discard(ended)
            if not self._waiting[assessment_id]:
                del self._waiting[assessment_id]

    def close(self) -> None:
        """Answers all who wait with what there is so far, so that the server can stop."""
        self._closing = True
        for assessment_id in self._waiting:
            self._wake(assessment_id)

    async def listen(self) -> None:
        """Watches for results until it is cancelled."""
        self._loop = asyncio.get_running_loop()
        stop = threading.Event()
        if self._store.engine.name == "postgresql":
            listen = partial(listen_for_finished, self._store, stop, self.finished)
            threading.Thread(target=listen, name="notifications", daemon=True).start()
        try:
            while True:
                await asyncio.sleep(RECHECK_SECONDS[self._store.engine.name])
                if awaited := set(self._waiting):
                    with suppress(SQLAlchemyError):
                        look = partial(unfinished, ids=awaited)
                        for ended in awaited - await to_thread.run_sync(self._store.read, look):
                            self._wake(ended)
        finally:
            stop.set()

    def _wake(self, assessment_id: str) -> None:
        self._just_ended.append(assessment_id)
        for ended in self._waiting.get(assessment_id, ()):
            ended.set()
