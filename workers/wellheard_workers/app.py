"""The Celery app. Its main process stays light; the models live in the one process of its pool."""

import logging
import os
import signal
import sys
from functools import cache, partial
from typing import Any

from celery import Celery, signals

from wellheard_app import broker
from wellheard_app.logs import configure_logging
from wellheard_app.settings import load_settings
from wellheard_app.store import Store
from wellheard_workers.worker import Worker

settings = load_settings()
celery = broker.configure(Celery("wellheard"), settings)

log = logging.getLogger(__name__)


@celery.task(name=broker.WORK_TASK)  # type: ignore[untyped-decorator]
def work() -> None:
    try:
        _worker().work()
    except Exception:
        # Celery would log the error's message, which can quote a learner's text.
        log.exception("Could not serve the queue")


def run_worker() -> None:
    """Works until SIGTERM or Ctrl-C, and then finishes what is in hand."""
    signal.signal(signal.SIGUSR2, lambda *_: os._exit(os.EX_CONFIG))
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
    from wellheard import Assessor

    assessor = Assessor(
        device=settings.device,
        encoder_model=settings.encoder_model,
        whisper_model=settings.whisper_model,
        listener_model=settings.listener_model,
    )
    assessor.warm_up()
    return Worker(Store(settings), assessor, partial(broker.wake_a_worker, celery))


def _start(**_: Any) -> None:
    configure_logging(settings.log_level)
    log.info("Loading the models")
    try:
        _worker().start()
    except Exception as error:
        # Celery would start process after process, each to fail in the same way.
        print(f"Error: {error}", file=sys.stderr, flush=True)
        os.kill(os.getppid(), signal.SIGUSR2)
        os._exit(os.EX_CONFIG)
    log.info("Ready to score")


def _stop(**_: Any) -> None:
    if _worker.cache_info().currsize:
        _worker().stop()


def _set_up_logging(**_: Any) -> None:
    configure_logging(settings.log_level)


signals.setup_logging.connect(_set_up_logging)
signals.worker_process_init.connect(_start)
signals.worker_process_shutdown.connect(_stop)
celery.conf.imports = [__name__]
