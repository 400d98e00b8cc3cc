"""Runs the API under uvicorn and, if there is no broker, a worker beside it."""

import errno
import signal
import socket
import sys

import uvicorn

from wellheard.errors import WellheardError
from wellheard_app.api.app import create_app
from wellheard_app.settings import Settings
from wellheard_app.store import keys, open_store
from wellheard_app.supervisor import Supervisor

GRACE_SECONDS = 20


def run_server(settings: Settings, host: str, port: int, *, first_key: bool) -> None:
    listener = _listen(host, port)
    store = open_store(settings)
    app = create_app(store)
    with store.transaction() as session:
        admin_key = keys.create_first_admin_key(session) if first_key else None
    _greet(host, listener.getsockname()[1], admin_key)

    class Server(uvicorn.Server):
        async def startup(self, sockets: list[socket.socket] | None = None) -> None:
            await super().startup(sockets)
            # Uploads do not need the broker, but a wrong address for it should be logged now.
            app.state.doorbell.ring()

        async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
            app.state.waiting_room.send_everyone_home()
            await super().shutdown(sockets)

    server = Server(
        uvicorn.Config(
            app,
            log_config=None,
            access_log=False,
            ws="none",
            timeout_graceful_shutdown=GRACE_SECONDS,
        )
    )

    def stop(*_: object) -> None:
        server.should_exit = True

    # Uvicorn raises the signal again when it has stopped, which would cut the worker short.
    signal.signal(signal.SIGTERM, stop)
    signal.signal(signal.SIGINT, stop)
    supervisor = None if settings.broker_url else Supervisor(give_up=stop)
    try:
        server.run(sockets=[listener])
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        if supervisor:
            supervisor.stop()
        store.close()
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
