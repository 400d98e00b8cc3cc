"""A worker that needs no broker: its supervisor wakes it, and replaces it if it dies."""

import os
import signal
import sys
import threading
from contextlib import closing, suppress
from functools import partial
from queue import Empty, SimpleQueue

from wellheard_app.platform.settings import Settings
from wellheard_app.queue.supervisor import Supervisor
from wellheard_workers.worker import start_worker

# A worker that `wellheard worker` started gets no wake-ups, and finds work by looking this often.
POLL_SECONDS = 0.25


def run_embedded_worker(settings: Settings) -> None:
    """Works until SIGTERM, and then finishes what is in hand."""
    wake_ups: SimpleQueue[None] = SimpleQueue()
    stopping = threading.Event()

    def follow_supervisor() -> None:
        while os.read(sys.stdin.fileno(), 4096):
            wake_ups.put(None)
        os._exit(1)  # The pipe closes when the supervisor dies, even by SIGKILL.

    threading.Thread(target=follow_supervisor, name="supervisor", daemon=True).start()
    try:
        worker = start_worker(settings, os.getpid(), finished=partial(print, flush=True))
    except Exception as error:
        print(f"Error: {error}", file=sys.stderr, flush=True)
        os._exit(os.EX_CONFIG)
    signal.signal(signal.SIGTERM, lambda *_: stopping.set())
    while not stopping.is_set():
        signal.alarm(settings.job_time_limit_s)  # Its signal is not caught, and ends the process.
        if not worker.serve_once():
            with suppress(Empty):
                wake_ups.get(timeout=POLL_SECONDS)
    worker.stop()


def supervise_worker() -> None:
    """Keeps an embedded worker running, with no API beside it, until SIGTERM or Ctrl-C."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    gave_up = threading.Event()
    with closing(Supervisor(lambda _: None, gave_up.set)), suppress(KeyboardInterrupt):
        gave_up.wait()
    sys.exit(int(gave_up.is_set()))
