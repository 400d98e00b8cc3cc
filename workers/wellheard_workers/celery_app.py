"""A worker that a broker wakes. Celery's main process stays light, and its one child scores."""

import os
import signal
import sys
import time
import warnings
from contextlib import suppress
from functools import cache, partial
from typing import TYPE_CHECKING, Any, NoReturn

import billiard
from celery import Celery, signals
from celery.exceptions import SecurityWarning
from sqlalchemy.exc import SQLAlchemyError

from wellheard_app.platform.logs import configure_logging
from wellheard_app.platform.settings import load_settings
from wellheard_app.platform.store import Store
from wellheard_app.queue.doorbell import WORK_TASK, configure_celery, wake_a_worker
from wellheard_app.queue.tickets import holds_work
from wellheard_app.queue.workers import remove_heartbeat, worker_name

if TYPE_CHECKING:
    from wellheard_workers.worker import Worker

CANNOT_START = signal.SIGUSR2
# After this long a task ends and a new one is sent, which lets Celery stop between the two.
TASK_SECONDS = 1.0

settings = load_settings()
celery = configure_celery(Celery("wellheard", include=[__name__]), settings)


@celery.task(name=WORK_TASK)
def work() -> None:
    # A service manager signals every process. Past the time limit, Celery follows with SIGKILL.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    ends = time.monotonic() + TASK_SECONDS
    while _worker().serve_once():
        if time.monotonic() > ends:
            wake_a_worker(celery)
            break


def run_celery_worker() -> None:
    """Works until SIGTERM or Ctrl-C, and then finishes what is in hand."""
    # Celery's warning about root concerns pickled messages, which this app does not accept.
    warnings.simplefilter("ignore", SecurityWarning)
    # After `_exit_now`, a helper process removes the pool's semaphores, and need not say so.
    sys.warnoptions.append("ignore:semaphore_tracker")
    signal.signal(CANNOT_START, lambda *_: _exit_now(os.EX_CONFIG))
    worker = celery.Worker(
        quiet=True,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
        redirect_stdouts=False,
    )
    worker.start()
    sys.exit(worker.exitcode)


@cache
def _worker() -> Worker:
    from wellheard_workers.worker import start_worker

    return start_worker(settings, os.getppid(), partial(wake_a_worker, celery))


@signals.setup_logging.connect
def _set_up_logging(**_: Any) -> None:
    configure_logging(settings.log_level)
    billiard.get_logger().propagate = True


@signals.worker_process_init.connect
def _start(**_: Any) -> None:
    try:
        _worker()
    except Exception as error:
        # Celery would start process after process, each to fail in the same way.
        print(f"Error: {error}", file=sys.stderr, flush=True)
        os.kill(os.getppid(), CANNOT_START)
        signal.pause()


@signals.worker_process_shutdown.connect
def _stop(**_: Any) -> None:
    if _worker.cache_info().currsize:
        _worker().stop()


@signals.worker_shutting_down.connect
def _stop_at_once_if_idle(**_: Any) -> None:
    """Celery would wait for the pool's process, even while that is downloading its models."""
    name = worker_name(os.getpid())
    with suppress(SQLAlchemyError), Store(settings).session() as session:
        if not holds_work(session, name):
            _kill_pool()
            remove_heartbeat(session, name)
            session.commit()
            _exit_now(os.EX_OK)


def _kill_pool() -> None:
    for process in billiard.active_children():
        if process.pid:
            with suppress(ProcessLookupError):
                os.kill(process.pid, signal.SIGKILL)


def _exit_now(status: int) -> NoReturn:
    _kill_pool()
    os._exit(status)
