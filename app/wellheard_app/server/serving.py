"""Runs the API under uvicorn and, if there is no broker, a worker beside it."""

import errno
import signal
import socket
import sys
import threading
from contextlib import closing

import uvicorn

from wellheard.errors import WellheardError
from wellheard_app.accounts.keys import create_first_admin_key
from wellheard_app.assessments.waiting import WaitingRoom
from wellheard_app.platform.settings import Settings
from wellheard_app.platform.store import open_store
from wellheard_app.queue.doorbell import BrokerDoorbell
from wellheard_app.queue.supervisor import Supervisor
from wellheard_app.server.api import create_app
from wellheard_app.server.websocket import QuickAckProtocol

GRACE_SECONDS = 20


def run_server(settings: Settings, host: str, port: int, *, first_key: bool) -> None:
    listener = _listen(host, port)
    store = open_store(settings)
    with store.session() as session:
        admin_key = create_first_admin_key(session) if first_key else None
    _greet(host, listener.getsockname()[1], admin_key)
    waiting_room = WaitingRoom(store)
    stopping = threading.Event()

    class Server(uvicorn.Server):
        async def on_tick(self, counter: int) -> bool:
            return stopping.is_set() or await super().on_tick(counter)

        async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
            waiting_room.close()
            await super().shutdown(sockets)

    # Uvicorn raises the signal again when it has stopped, which would cut the worker short.
    signal.signal(signal.SIGTERM, lambda *_: stopping.set())
    signal.signal(signal.SIGINT, lambda *_: stopping.set())
    supervisor = None if settings.broker_url else Supervisor(waiting_room.finished, stopping.set)
    with closing(store), closing(supervisor or BrokerDoorbell(settings)) as doorbell:
        app = create_app(store, doorbell, waiting_room)
        config = uvicorn.Config(
            app,
            ws=QuickAckProtocol,
            log_config=None,
            access_log=False,
            timeout_graceful_shutdown=GRACE_SECONDS,
        )
        Server(config).run(sockets=[listener])
        signal.signal(signal.SIGINT, signal.default_int_handler)
    if supervisor and supervisor.gave_up:
        sys.exit(1)


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            message = f"Port {port} is already in use; choose another with --port."
        else:
            message = f"Cannot listen on {host}, port {port}: {error.strerror}."
        raise WellheardError("cannot_listen", message) from error


def _greet(host: str, port: int, admin_key: str | None) -> None:
    shown = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    address = f"http://[{shown}]:{port}" if ":" in shown else f"http://{shown}:{port}"
    print(f"Wellheard is at {address}, and its API's documentation at {address}/docs", flush=True)
    if admin_key:
        print(f"\nSign in with this admin key. It is shown only once:\n\n{admin_key}\n", flush=True)
