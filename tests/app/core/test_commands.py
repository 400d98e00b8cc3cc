"""What a newcomer or an operator meets at the command line."""

import os
import re
import signal
import socket
import subprocess
import sys

import httpx
import pytest

from tests.app.core.examples import ROOT
from tests.app.servers import PATIENCE_S, STAND_IN, Process, eventually, free_port, has_ended
from wellheard import WellheardError
from wellheard_app.settings import Settings, load_settings
from wellheard_app.store import open_store

COMMAND = [sys.executable, "-m", "wellheard_app"]


@pytest.fixture
def wellheard(tmp_path):
    def run(*arguments, **environment):
        return subprocess.run(
            [*COMMAND, *map(str, arguments)],
            cwd=tmp_path,
            env=os.environ | environment,
            capture_output=True,
            text=True,
            timeout=PATIENCE_S,
        )

    return run


def test_the_first_start_prints_an_admin_key_once_and_ctrl_c_stops_everything(tmp_path):
    port = free_port()
    address = f"http://127.0.0.1:{port}"
    environment = os.environ | {"PYTHONPATH": str(STAND_IN)}
    command = [*COMMAND, "serve", "--port", port]
    server = Process(command, tmp_path / "serve.log", cwd=tmp_path, env=environment)
    try:
        eventually(lambda: httpx.get(f"{address}/readyz").is_success)
        family = server.descendants()
        assert server.stop(signal.SIGINT) == 0
        eventually(lambda: all(has_ended(process) for process in family))

        server.start()
        eventually(lambda: httpx.get(f"{address}/healthz").is_success)
        (key,) = re.findall(r"wh_\S+", (tmp_path / "serve.out").read_text())
        headers = {"Authorization": f"Bearer {key}"}
        assert httpx.get(f"{address}/v1/admin/keys", headers=headers).is_success
    finally:
        server.kill()
    assert all(line.startswith('{"time"') for line in server.log.read_text().splitlines())
    assert (tmp_path / "wellheard-data").stat().st_mode & 0o077 == 0


def test_keys_work_before_the_first_start(wellheard):
    key = wellheard("keys", "create", "--role", "teacher", "--teacher", "lee").stdout
    assert re.fullmatch(r"wh_[\w-]{43}\n", key)
    key_id, role, state, _, holder = wellheard("keys", "list").stdout.split()
    assert (role, state, holder) == ("teacher", "live", "lee")
    assert wellheard("keys", "revoke", key_id).returncode == 0
    assert "revoked" in wellheard("keys", "list").stdout


def test_a_busy_port_is_one_sentence(wellheard):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        port = busy.getsockname()[1]
        done = wellheard("serve", "--port", port)
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr == f"Error: Port {port} is already in use; choose another with --port.\n"


def test_a_model_that_cannot_be_fetched_stops_the_service_with_one_sentence(wellheard, tmp_path):
    done = wellheard(
        "serve",
        "--port",
        0,
        HF_HUB_OFFLINE="1",
        HF_HOME=str(tmp_path / "empty"),
        HF_HUB_CACHE=str(tmp_path / "empty"),
    )
    (sentence,) = [line for line in done.stderr.splitlines() if not line.startswith('{"time"')]
    assert done.returncode == 1
    assert sentence.startswith("Error: ")
    assert "openai/whisper-base" in sentence


@pytest.mark.parametrize(
    ("name", "value", "said"),
    [
        ("RATE_LIMIT", "lots", "WELLHEARD_RATE_LIMIT should be a valid integer"),
        ("DATABASE_URL", "mysql://me:secret@db", "should start with postgresql+psycopg://"),
        ("DATABASE_URL", "postgresql://me:secret@db:port/x", "is not a valid URL"),
        ("DATABASE_URL", f"postgres://me:secret@127.0.0.1:{free_port()}/x", "Cannot use the data"),
        ("BROKER_URL", "localhost:6379", "WELLHEARD_BROKER_URL should start with redis://"),
        ("CORS_ORIGINS", "app.example.org", "should be origins such as https://"),
        ("DATA_DIR", __file__, "as WELLHEARD_DATA_DIR: File exists"),
    ],
    ids=lambda value: re.sub(r"\d", "", value)[-20:],
)
def test_a_bad_setting_is_one_sentence(name, value, said, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv(f"WELLHEARD_{name}", value)
    with pytest.raises(WellheardError, match=re.escape(said)) as refused:
        open_store(load_settings())
    assert "secret" not in str(refused.value)
    assert "\n" not in str(refused.value)


def test_help_loads_nothing_heavy(wellheard):
    imports = wellheard("--help", PYTHONPROFILEIMPORTTIME="1").stderr
    assert not re.findall(r"\| +(torch|numpy|sqlalchemy|fastapi|celery)$", imports, re.MULTILINE)


def test_every_setting_is_documented():
    page = (ROOT / "docs" / "deployment.md").read_text()
    documented = re.findall(r"^\| `WELLHEARD_(\w+)`", page, re.MULTILINE)
    assert [name.lower() for name in documented] == list(Settings.model_fields)
