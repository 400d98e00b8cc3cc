"""How the API tells a worker that there is work, and the Celery broker that can carry it."""

import logging
import ssl
import threading
from contextlib import suppress
from queue import Full, Queue
from typing import Protocol

from celery import Celery
from kombu.exceptions import OperationalError

from wellheard_app.platform.settings import Settings

WORK_TASK = "wellheard.work"

log = logging.getLogger(__name__)


class Doorbell(Protocol):
    def ring(self) -> None:
        """Never waits and never fails: workers also look for forgotten work by themselves."""

    def is_connected(self) -> bool: ...

    def close(self) -> None: ...


def configure_celery(celery: Celery, settings: Settings) -> Celery:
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
        broker_url=_verifying(settings.broker_url),
        broker_transport_options={
            # Messages need no redelivery. And an acknowledgement kept in Redis fails while Redis
            # is down, after which the worker counts itself as busy for ever.
            "ack_emulation": False,
            "socket_connect_timeout": 2,
            "socket_timeout": 5,
        },
    )
    if str(settings.broker_url).startswith("amqps://"):
        # Nor does it check RabbitMQ's. Kombu fills in the host's name.
        trusted = ssl.get_default_verify_paths().cafile
        celery.conf.broker_use_ssl = {
            "cert_reqs": ssl.CERT_REQUIRED,
            "ca_certs": trusted,
            "server_hostname": None,
        }
    return celery


def _verifying(url: str | None) -> str | None:
    """Kombu accepts any certificate from Redis unless the URL says otherwise."""
    if url and url.startswith("rediss://") and "ssl_cert_reqs=" not in url:
        return f"{url}{'&' if '?' in url else '?'}ssl_cert_reqs=required"
    return url


def wake_a_worker(celery: Celery) -> None:
    try:
        celery.send_task(WORK_TASK)
    except Exception as error:
        log.warning("Cannot reach the broker", extra={"error": type(error).__name__})


class BrokerDoorbell:
    """Sends from a thread of its own, so that no request waits on the broker."""

    def __init__(self, settings: Settings) -> None:
        self._celery = configure_celery(Celery(set_as_current=False), settings)
        self._rings: Queue[bool] = Queue(maxsize=100)
        threading.Thread(target=self._send, name="doorbell", daemon=True).start()

    def ring(self) -> None:
        with suppress(Full):
            self._rings.put_nowait(True)

    def close(self) -> None:
        with suppress(Full):
            self._rings.put_nowait(False)

    def is_connected(self) -> bool:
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
