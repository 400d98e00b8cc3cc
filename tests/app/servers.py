"""Real servers on loopback, as child processes: Postgres, Redis, and Wellheard itself."""

import json
import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import AbstractContextManager, suppress
from pathlib import Path

import httpx
import psutil
import psycopg
import pytest
import redis

from wellheard_app.accounts.keys import create_key
from wellheard_app.platform.settings import Settings
from wellheard_app.platform.store import open_store

# Long, so that a busy machine fails nothing. A passing test never waits it out.
PATIENCE_S = 180

# A shell's background job ignores Ctrl-C, and so would every command that the tests start.
signal.signal(signal.SIGINT, signal.default_int_handler)
STAND_IN = Path(__file__).parent / "stand_in"


def eventually(condition, timeout_s=PATIENCE_S):
    """The condition's first true value. A server that cannot be reached counts as false."""
    deadline = time.monotonic() + timeout_s
    while time.monotonic() < deadline:
        with suppress(httpx.TransportError, psycopg.OperationalError, redis.ConnectionError):
            if value := condition():
                return value
        time.sleep(0.1)
    raise TimeoutError(f"Still false after {timeout_s} s")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


class Process:
    def __init__(self, command, log, **options):
        self.command, self.log, self.options = [str(part) for part in command], log, options
        self.start()

    def start(self):
        with self.log.open("a") as errors, self.log.with_suffix(".out").open("a") as output:
            self.popen = subprocess.Popen(
                self.command, stdin=subprocess.DEVNULL, stdout=output, stderr=errors, **self.options
            )

    def descendants(self):
        with suppress(psutil.NoSuchProcess):
            if self.popen.poll() is None:
                return psutil.Process(self.popen.pid).children(recursive=True)
        return []

    def largest_descendant(self):
        """Of a worker or of `serve`: the process that holds the models."""
        return max(self.descendants(), key=lambda process: process.memory_info().rss)

    def stop(self, how=signal.SIGTERM):
        self.popen.send_signal(how)
        return self.popen.wait(PATIENCE_S)

    def kill(self):
        """Kills it and all that it started."""
        descendants = self.descendants()
        self.stop(signal.SIGKILL)
        for process in descendants:
            with suppress(psutil.NoSuchProcess):
                process.kill()

    def logged(self, message):
        lines = [line for line in self.log.read_text().splitlines() if line.endswith("}")]
        entries = [json.loads(line) for line in lines if line.startswith('{"time"')]
        return [entry for entry in entries if entry["message"] == message]


def program(name):
    """Where it is installed, if it is. Debian keeps Postgres's programs off the path."""
    installed = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
    return installed[-1] if installed else shutil.which(name)


def require(*names):
    for name in names:
        if not program(name):
            pytest.skip(f"{name} is not installed")


class Postgres(AbstractContextManager):
    def __init__(self, *settings):
        self.folder = Path(tempfile.mkdtemp(prefix="wellheard-postgres-"))
        self.port = free_port()
        owner = {"cwd": self.folder}
        if os.geteuid() == 0:  # Postgres refuses to run as root.
            owner["user"] = "nobody"
            shutil.chown(self.folder, "nobody")
        data = self.folder / "data"
        initdb = [program("initdb"), data, "-U", "wellheard", "-A", "trust", "-E", "UTF8"]
        subprocess.run([*initdb, "--no-sync"], check=True, capture_output=True, **owner)
        command = [program("postgres"), "-D", data, "-p", self.port, "-h", "127.0.0.1"]
        command += ["-k", "", *(f"--{setting}" for setting in settings)]
        self.process = Process(command, self.folder / "postgres.log", **owner)
        self._await()

    def new_database(self):
        name = f"test_{secrets.token_hex(6)}"
        self.execute(f"CREATE DATABASE {name}")
        return f"postgresql+psycopg://wellheard@127.0.0.1:{self.port}/{name}"

    def execute(self, sql):
        address = f"postgresql://wellheard@127.0.0.1:{self.port}/postgres"
        with psycopg.connect(address, autocommit=True) as connection:
            cursor = connection.execute(sql)
            return cursor.fetchall() if cursor.description else None

    def crash(self):
        self.process.stop(signal.SIGQUIT)

    def start(self):
        self.process.start()
        self._await()

    def __exit__(self, *_):
        self.crash()
        shutil.rmtree(self.folder)

    def _await(self):
        eventually(lambda: self.execute("SELECT 1"))


class Redis(AbstractContextManager):
    """Keeps nothing on disk, so that a restart loses every message."""

    def __init__(self, folder, *options):
        port = free_port()
        self.url = f"redis://127.0.0.1:{port}/0"
        self.client = redis.Redis("127.0.0.1", port, retry=None)
        command = ["redis-server", "--port", port, "--bind", "127.0.0.1", "--save", "", *options]
        self.process = Process(command, folder / "redis.log", cwd=folder)
        eventually(self.client.ping)

    def crash(self):
        self.process.kill()

    def start(self):
        self.process.start()
        eventually(self.client.ping)

    def __exit__(self, *_):
        self.crash()


class Site:
    """What a test can do with any running service's `store`."""

    def new_key(self, role, teacher=None):
        with self.store.session() as session:
            return create_key(session, role, teacher_id=teacher)[1]

    def stored_audio(self):
        return sorted(path.name for path in self.store.settings.data_dir.glob("audio/*/*"))

    def data_holds(self, text):
        files = [path for path in self.store.settings.data_dir.rglob("*") if path.is_file()]
        return any(text.encode() in path.read_bytes() for path in files)


class Deployment(Site, AbstractContextManager):
    """`wellheard serve`, and any workers that are added, with the given settings.

    With `stand_in`, workers score with the stand-in of that folder, which starts in a second and
    crashes or hangs on request.
    """

    def __init__(self, folder, *, stand_in=False, environment=None, **settings):
        self.folder = folder
        settings = {"data_dir": folder / "data"} | settings
        self.settings = Settings(**settings)
        self.environment = {
            **{name: value for name, value in os.environ.items() if "WELLHEARD_" not in name},
            **{f"WELLHEARD_{name.upper()}": str(value) for name, value in settings.items()},
            **({"PYTHONPATH": str(STAND_IN)} if stand_in else {}),
            **(environment or {}),
        }
        self.store = open_store(self.settings)
        self.admin_key = self.new_key("admin")
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.admin = self.client(self.admin_key)
        self.processes = []
        self.api = self.run("serve", "--port", self.port)

    def run(self, *arguments, **environment):
        log = self.folder / f"{arguments[0]}-{len(self.processes)}.log"
        command = [sys.executable, "-m", "wellheard_app", *arguments]
        self.processes.append(
            Process(command, log, env=self.environment | environment, cwd=self.folder)
        )
        return self.processes[-1]

    def add_worker(self, **environment):
        return self.run("worker", **environment)

    def client(self, key):
        headers = {"Authorization": f"Bearer {key}"}
        return httpx.Client(base_url=self.url, headers=headers, timeout=400, trust_env=False)

    def until_up(self, path="/readyz"):
        def is_up():
            assert self.api.popen.poll() is None, self.api.log.read_text()
            return self.admin.get(path).is_success

        eventually(is_up)
        return self

    def __exit__(self, *_):
        for process in self.processes:
            process.kill()
        self.admin.close()
        self.store.engine.dispose()
