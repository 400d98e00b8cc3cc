"""Celery's settings, and the one message that is ever sent: "there is work in the queue"."""

import logging
import threading
from contextlib import suppress
from pathlib import Path
from queue import Empty, Full, Queue
from typing import Any

from celery import Celery
from kombu.exceptions import OperationalError
from kombu.transport import virtual
from kombu.utils.json import dumps, loads

from wellheard_app.pipe import Pipe, pipe_path
from wellheard_app.settings import Settings

WORK_TASK = "wellheard.work"
LISTEN_SECONDS = 0.25

log = logging.getLogger(__name__)


def configure(celery: Celery, settings: Settings) -> Celery:
    celery.conf.update(
        task_default_queue="wellheard",
        task_ignore_result=True,
        task_publish_retry=False,
        task_time_limit=settings.job_time_limit_s,
        # With late acks and no prefetch, a busy worker leaves messages for the idle ones.
        task_acks_late=True,
        worker_prefetch_multiplier=1,
        worker_enable_remote_control=False,
        # Only a pool of processes enforces time limits, and torch does not survive a fork.
        worker_pool_start_method="spawn",
        worker_concurrency=1,
        # A process is not ready until it has its models, which it may have to download.
        worker_proc_alive_timeout=24 * 3600,
        broker_connection_max_retries=None,
        broker_connection_retry_on_startup=True,
        broker_url=settings.broker_url,
        broker_transport_options={
            # Messages need no redelivery. And an acknowledgement kept in Redis fails while Redis
            # is down, after which the worker counts itself as busy for ever.
            "ack_emulation": False,
            "socket_connect_timeout": 2,
            "socket_timeout": 5,
        },
    )
    if settings.broker_url is None:
        celery.conf.update(
            broker_transport=f"{__name__}:PipeTransport",
            broker_transport_options={"path": str(pipe_path(settings.data_dir, "work"))},
            # This kind of transport acknowledges only between reads, so a limit would stall it.
            worker_prefetch_multiplier=0,
        )
    return celery


def wake_a_worker(celery: Celery) -> None:
    """Never fails: the workers' own sweep makes up for a lost message."""
    try:
        celery.send_task(WORK_TASK)
    except Exception as error:
        log.warning("Cannot reach the broker", extra={"error": type(error).__name__})


class Doorbell:
    """Wakes workers from a thread of its own, so that no request waits on the broker."""

    def __init__(self, settings: Settings) -> None:
        self._celery = configure(Celery(set_as_current=False), settings)
        self._rings: Queue[bool] = Queue(maxsize=100)
        threading.Thread(target=self._send, name="doorbell", daemon=True).start()

    def ring(self) -> None:
        with suppress(Full):
            self._rings.put_nowait(True)

    def close(self) -> None:
        with suppress(Full):
            self._rings.put_nowait(False)

    def broker_is_up(self) -> bool:
        try:
            with self._celery.connection_for_write() as connection:
                connection.ensure_connection(max_retries=0)
        except OperationalError:
            return False
        return True

    def _send(self) -> None:
        while self._rings.get():
            wake_a_worker(self._celery)
        self._celery.close()


class PipeChannel(virtual.Channel):
    def __init__(self, connection: Any, **options: Any) -> None:
        super().__init__(connection, **options)
        self._pipe = Pipe(Path(connection.client.transport_options["path"]))

    def _put(self, queue: str, message: Any, **_: Any) -> None:
        self._pipe.send(dumps(message))

    def _get(self, queue: str, timeout: float | None = None) -> Any:
        # The messages are all alike, so the newest whole one stands for any that came with it.
        for line in reversed(self._pipe.receive(LISTEN_SECONDS)):
            with suppress(ValueError):
                return loads(line)
        raise Empty

    def _purge(self, queue: str) -> int:
        return 0

    def close(self) -> None:
        super().close()
        self._pipe.close()


class PipeTransport(virtual.Transport):
    """The broker of the default set-up.

    Kombu's filesystem transport polls, which delays every answer, and its worker can read a
    message that is half written. A pipe wakes its reader at once, and needs no room on the disk.
    """

    Channel = PipeChannel
    polling_interval = 0
    driver_type = driver_name = "pipe"

    @property
    def default_connection_params(self) -> dict[str, Any]:
        return {}

    def drain_events(self, connection: Any, timeout: float | None = None, **_: Any) -> None:
        # Celery notices a request to stop only between two of these calls.
        super().drain_events(connection, timeout=LISTEN_SECONDS)
