"""The Celery app. Its main process stays light; the models live in the one process of its pool."""

import logging
import os
import signal
import sys
import warnings
from contextlib import suppress
from functools import cache, partial
from typing import TYPE_CHECKING, Any, NoReturn

import billiard
from celery import Celery, signals
from celery.exceptions import SecurityWarning
from sqlalchemy.exc import SQLAlchemyError

from wellheard_app import broker
from wellheard_app.inference import load_assessor
from wellheard_app.logs import configure_logging
from wellheard_app.settings import load_settings
from wellheard_app.store import Store, health, open_store, queue

if TYPE_CHECKING:
    from wellheard_workers.worker import Worker

CANNOT_START = signal.SIGUSR2

settings = load_settings()
celery = broker.configure(Celery("wellheard", include=[__name__]), settings)

log = logging.getLogger(__name__)


@celery.task(name=broker.WORK_TASK)
def work() -> None:
    # A service manager signals every process. Past the time limit, Celery follows with SIGKILL.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    try:
        _worker().work()
    except Exception:
        # Celery would log the error's message, which can quote a learner's text.
        log.exception("Could not serve the queue")


def run_worker() -> None:
    """Works until SIGTERM or Ctrl-C, and then finishes what is in hand."""
    # A database that is out of reach, or from a later release, should stop it here.
    open_store(settings).close()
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
    from wellheard_workers.worker import Worker

    assessor = load_assessor(settings)
    assessor.warm_up()
    wake = partial(broker.wake_a_worker, celery)
    return Worker(health.worker_name(os.getppid()), Store(settings), assessor, wake)


@signals.setup_logging.connect
def _set_up_logging(**_: Any) -> None:
    configure_logging(settings.log_level)
    billiard.get_logger().propagate = True


@signals.worker_process_init.connect
def _start(**_: Any) -> None:
    log.info("Loading the models")
    try:
        _worker().start()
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
    name = health.worker_name(os.getpid())
    with suppress(SQLAlchemyError), Store(settings).session() as session:
        if not queue.holds_work(session, name):
            _kill_pool()
            health.sign_off(session, name)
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
