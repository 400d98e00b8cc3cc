"""A worker process: claims tickets, keeps their leases, and sweeps up what others dropped."""

import copy
import gc
import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from sqlalchemy.exc import SQLAlchemyError

from wellheard_app.calibration.upgrade import adopt_extractor
from wellheard_app.platform.inference import load_assessor
from wellheard_app.platform.settings import Settings
from wellheard_app.platform.store import Store
from wellheard_app.queue.tickets import claim, has_work, is_long, renew
from wellheard_app.queue.workers import record_heartbeat, remove_heartbeat, worker_name
from wellheard_app.tables import Ticket
from wellheard_workers.runner import Runner, log_fields

if TYPE_CHECKING:
    from wellheard import Assessor
SIDE_LANE_POLL_SECONDS = 0.1
STALLED_SECONDS = 3.0
MAX_BEAT_SECONDS = 2.0

log = logging.getLogger(__name__)


class Worker:
    """`wake` asks the broker for a task, and `finished` is given each finished recording's id."""

    def __init__(
        self,
        name: str,
        store: Store,
        assessor: Assessor,
        wake: Callable[[], None] | None = None,
        finished: Callable[[str], None] | None = None,
    ) -> None:
        self._name = name
        self._store = store
        self._assessor = assessor
        self._wake, self._finished = wake, finished
        self._lease_s = store.settings.lease_s
        self._in_hand: set[Ticket] = set()
        self._stopping = threading.Event()
        self._heartbeat = threading.Thread(target=self._beat, name="heartbeat", daemon=True)

    def start(self) -> None:
        adopt_extractor(self._store, self._assessor)
        self._heartbeat.start()
        # A worker that was given no URL makes a database of its own, and waits there in vain.
        log.info("Ready to score", extra={"database": self._store.engine.url.database})

    def stop(self) -> None:
        self._stopping.set()
        self._heartbeat.join(timeout=5)
        with suppress(SQLAlchemyError), self._store.transaction() as session:
            remove_heartbeat(session, self._name)

    def serve_once(self) -> bool:
        """Runs the next batch, and says whether there was one."""
        try:
            with self._claimed(short_only=False) as tickets:
                if tickets:
                    with self._side_lane(0 if is_long(tickets[0]) else STALLED_SECONDS):
                        Runner(self._store, self._assessor, self._finished).run(tickets)
                return bool(tickets)
        except Exception:
            log.exception("Could not serve the queue")
            self._stopping.wait(1)
            return False

    @contextmanager
    def _claimed(self, *, short_only: bool) -> Iterator[list[Ticket]]:
        most = self._assessor.batch_size
        with self._store.transaction() as session:
            tickets = claim(session, self._name, most, self._lease_s, short_only=short_only)
        for ticket in tickets:
            log.debug("Claimed", extra=log_fields(ticket))
        self._in_hand.update(tickets)
        try:
            yield tickets
        finally:
            self._in_hand.difference_update(tickets)

    @contextmanager
    def _side_lane(self, after_s: float) -> Iterator[None]:
        """Serves short recordings from a second thread while this one is long at its work.

        Celery gives a busy process no messages, so this thread has to look for itself.
        """
        done = threading.Event()

        def serve() -> None:
            pause = after_s
            while not done.wait(pause):
                pause = SIDE_LANE_POLL_SECONDS
                with suppress(SQLAlchemyError), self._claimed(short_only=True) as tickets:
                    if tickets:
                        # The copy shares the models, and has stage timings of its own.
                        Runner(self._store, copy.copy(self._assessor), self._finished).run(tickets)
                        pause = 0

        lane = threading.Thread(target=serve, name="side lane")
        lane.start()
        try:
            yield
        finally:
            done.set()
            lane.join()

    def _beat(self) -> None:
        while True:
            try:
                with self._store.transaction() as session:
                    record_heartbeat(session, self._name, self._lease_s)
                # One at a time: holding several rows could deadlock with a learner's deletion.
                for ticket in self._in_hand.copy():
                    with self._store.transaction() as session:
                        renew(session, ticket, self._lease_s)
                self._sweep()
            except SQLAlchemyError as error:
                log.warning("Cannot reach the database", extra={"error": type(error).__name__})
            if self._stopping.wait(min(MAX_BEAT_SECONDS, self._lease_s / 4)):
                return

    def _sweep(self) -> None:
        """Resends the message for work whose own was lost, or whose worker died."""
        if self._wake and not self._in_hand and self._store.read(has_work):
            self._wake()


def start_worker(
    settings: Settings,
    pid: int,
    wake: Callable[[], None] | None = None,
    finished: Callable[[str], None] | None = None,
) -> Worker:
    log.info("Loading the models")
    assessor = load_assessor(settings)
    assessor.warm_up()
    gc.freeze()  # Or the collector stalls a recording now and then, to walk all that was imported.
    worker = Worker(worker_name(pid), Store(settings), assessor, wake, finished)
    worker.start()
    return worker
