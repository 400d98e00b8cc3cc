"""Lets requests wait for a result while they hold no thread and no database connection."""

import asyncio
import threading
from collections import defaultdict, deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import partial

from fastapi.concurrency import run_in_threadpool
from sqlalchemy.exc import SQLAlchemyError

from wellheard_app.store import Store, assessments, results

# An announcement can be lost, so one query now and then checks on all who wait.
RECHECK_SECONDS = 1.0


class WaitingRoom:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._waiting: defaultdict[str, set[asyncio.Event]] = defaultdict(set)
        # A result can arrive between a request's last look and the start of its wait.
        self._just_ended: deque[str] = deque(maxlen=256)
        self._closing = False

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

    def send_everyone_home(self) -> None:
        """Answers all who wait with what there is so far, so that the server can stop."""
        self._closing = True
        for assessment_id in self._waiting:
            self._wake(assessment_id)

    @asynccontextmanager
    async def listening(self) -> AsyncIterator[None]:
        loop = asyncio.get_running_loop()
        stop = threading.Event()

        def relay() -> None:
            for assessment_id in results.listen(self._store, stop):
                with suppress(RuntimeError):  # The loop has closed.
                    loop.call_soon_threadsafe(self._wake, assessment_id)

        threading.Thread(target=relay, name="results", daemon=True).start()
        recheck = asyncio.create_task(self._recheck())
        try:
            yield
        finally:
            stop.set()
            recheck.cancel()

    def _wake(self, assessment_id: str) -> None:
        self._just_ended.append(assessment_id)
        for ended in self._waiting.get(assessment_id, ()):
            ended.set()

    async def _recheck(self) -> None:
        while True:
            await asyncio.sleep(RECHECK_SECONDS)
            if awaited := set(self._waiting):
                with suppress(SQLAlchemyError):
                    look = partial(assessments.unfinished, ids=awaited)
                    for ended in awaited - await run_in_threadpool(self._store.read, look):
                        self._wake(ended)
