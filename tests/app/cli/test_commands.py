"""What a newcomer or an operator meets at the command line."""

import json
import os
import re
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import pytest

from tests.app.examples import ROOT
from tests.app.servers import (
    PATIENCE_S,
    STAND_IN,
    Deployment,
    Process,
    eventually,
    free_port,
    has_ended,
)
from wellheard import ModelError, WellheardError
from wellheard.bundle import DEFAULT_WHISPER, REVISIONS
from wellheard.networks.pretrained import opening
from wellheard_app.platform.inference import load_assessor
from wellheard_app.platform.settings import Settings, load_settings
from wellheard_app.platform.store import open_store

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
        (ready,) = eventually(lambda: server.logged("Ready to score"))
        assert ready["database"] == str(tmp_path / "wellheard-data" / "wellheard.db")
        family = server.descendants()
        assert server.stop(signal.SIGINT) == 0
        eventually(lambda: all(has_ended(process) for process in family))
        assert (tmp_path / "serve.out").read_text().split()[-1].startswith("wh_")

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


REVISION = REVISIONS[DEFAULT_WHISPER]


class FlakyHub(BaseHTTPRequestHandler):
    """Fails once in a way that the client retries, and then for good."""

    def do_GET(self):
        self.send_error(next(self.server.statuses, 400))


class SlowHub(BaseHTTPRequestHandler):
    """Lists one file of weights, and sends it a byte at a time."""

    def do_HEAD(self):
        self.send_response(200)
        self.send_header("ETag", "a" * 40)
        self.send_header("X-Repo-Commit", REVISION)
        if "/resolve/" in self.path:
            self.send_header("Content-Length", str(self.server.size))
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        if "/resolve/" not in self.path:
            file = {"type": "file", "path": "model.safetensors", "size": self.server.size}
            file["oid"] = "a" * 40
            answer = [file] if "/tree/" in self.path else {"id": "model", "sha": REVISION}
            self.wfile.write(json.dumps(answer).encode())
            return
        self.server.is_sending = True
        with suppress(ConnectionError):
            while self.wfile.write(b"0"):
                time.sleep(0.1)


@contextmanager
def serving(handler, tmp_path):
    """A stand-in for Hugging Face, and the settings that send an empty cache to it."""
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        cache = dict.fromkeys(["HF_HOME", "HF_HUB_CACHE"], str(tmp_path / "empty"))
        address = f"http://127.0.0.1:{hub.server_port}"
        yield hub, cache | {"HF_ENDPOINT": address, "HF_HUB_OFFLINE": "0"}
        hub.shutdown()


@pytest.mark.parametrize("arguments", [("serve", "--port", 0), ("score", "a.wav")], ids=str)
def test_ctrl_c_stops_the_first_download(arguments, tmp_path):
    with serving(SlowHub, tmp_path) as (hub, settings), ExitStack() as stack:
        hub.size, hub.is_sending = 10**6, False
        log, environment = tmp_path / "command.log", os.environ | settings
        command = Process([*COMMAND, *arguments], log, cwd=tmp_path, env=environment)
        stack.callback(command.kill)
        eventually(lambda: hub.is_sending)
        family = command.descendants()
        command.stop(signal.SIGINT)
        eventually(lambda: all(has_ended(process) for process in family))
    assert "Traceback" not in log.read_text()


def test_a_download_draws_no_bar_into_a_log(wellheard, tmp_path):
    with serving(SlowHub, tmp_path) as (hub, settings):
        hub.size = 3
        done = wellheard("score", "a.wav", **settings)
    assert re.fullmatch(r"Error: The model in .* cannot be read .*\n", done.stderr)


def test_a_download_arrives_however_long_its_timeouts_are(wellheard, tmp_path):
    timeouts = dict.fromkeys(["HF_HUB_ETAG_TIMEOUT", "HF_HUB_DOWNLOAD_TIMEOUT"], str(10**10))
    with serving(SlowHub, tmp_path) as (hub, settings):
        hub.size = 3
        wellheard("score", "a.wav", **settings, **timeouts)
    assert [file.read_bytes() for file in tmp_path.rglob("model.safetensors")] == [b"000"]


def test_a_failed_download_stops_the_service_with_one_sentence(wellheard, tmp_path):
    with serving(FlakyHub, tmp_path) as (hub, settings):
        hub.statuses = iter([503])
        done = wellheard("serve", "--port", 0, **settings)
    loading, sentence = done.stderr.splitlines()
    assert (done.returncode, json.loads(loading)["message"]) == (1, "Loading the models")
    assert sentence.startswith("Error: The model openai/whisper-base could not be downloaded")


def test_a_models_folder_that_is_missing_or_damaged_is_named(tmp_path):
    missing = str(tmp_path / "missing")
    with pytest.raises(ModelError, match="missing is neither a folder nor"), opening(missing):
        pass
    with pytest.raises(ModelError, match="cannot be read"), opening(str(tmp_path)) as folder:
        (folder / "config.json").read_text()


def test_a_gpu_that_is_not_there_is_one_sentence():
    with pytest.raises(WellheardError, match=r"^WELLHEARD_DEVICE is cuda:99, but .* no such GPU"):
        load_assessor(Settings(device="cuda:99"))


def test_a_gpu_that_torch_cannot_use_is_one_sentence(monkeypatch):
    def no_kernel(*_, **__):
        raise RuntimeError("CUDA error: no kernel image is available\nCompile with...")

    monkeypatch.setattr("torch.cuda.device_count", lambda: 1)
    monkeypatch.setattr("torch.ones", no_kernel)
    with pytest.raises(WellheardError, match=r"too old .* no kernel image .* WELLHEARD_DEVICE=cpu"):
        load_assessor(Settings(device="cuda"))


def test_a_worker_refuses_a_database_from_a_later_release(wellheard, sqlite_service):
    store = sqlite_service.store
    with store.engine.begin() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    done = wellheard("worker", WELLHEARD_DATA_DIR=str(store.settings.data_dir))
    assert done.returncode == 1
    assert re.fullmatch(r"Error: .* a later release of Wellheard\.\n", done.stderr)


def test_a_broker_that_is_out_of_reach_is_logged_before_any_upload(tmp_path):
    with Deployment(tmp_path, broker_url=f"redis://127.0.0.1:{free_port()}") as site:
        assert eventually(lambda: site.api.logged("Cannot reach the broker"))


@pytest.mark.parametrize(
    ("name", "value", "said"),
    [
        ("RATE_LIMIT", "lots", "WELLHEARD_RATE_LIMIT should be a valid integer"),
        ("DATABASE_URL", "mysql://me:secret@db", "should start with postgresql+psycopg://"),
        ("DATABASE_URL", "postgresql://me:secret@db:port/x", "is not a valid URL"),
        ("DATABASE_URL", f"postgres://me:secret@127.0.0.1:{free_port()}/x", "Cannot use the data"),
        ("BROKER_URL", "localhost:6379", "WELLHEARD_BROKER_URL should start with redis://"),
        ("BROKER_URL", "redis://:secret/1@cache:6379", "WELLHEARD_BROKER_URL is not a valid URL"),
        ("DEVICE", "gpu", "WELLHEARD_DEVICE should be cpu, cuda"),
        ("AUDIO_RETENTION", "30", "did you mean WELLHEARD_AUDIO_RETENTION_DAYS?"),
        ("DATABSE_URL", "postgresql://me:secret@db", "did you mean WELLHEARD_DATABASE_URL?"),
        ("DATA_DIR", "~no-such-user/data", "WELLHEARD_DATA_DIR should be a folder's path"),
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


def test_other_programs_variables_are_not_taken_for_misspellings(monkeypatch):
    for name in ["KEY", "URL", "CORPORA", "PORT", "DATABASE_PORT", "BROKER_PORT"]:
        monkeypatch.setenv(f"WELLHEARD_{name}", "theirs")
    assert load_settings() == Settings()


def test_help_loads_nothing_heavy(wellheard):
    imports = wellheard("--help", PYTHONPROFILEIMPORTTIME="1").stderr
    assert not re.findall(r"\| +(torch|numpy|sqlalchemy|fastapi|celery)$", imports, re.MULTILINE)


def test_every_setting_is_documented():
    page = (ROOT / "docs" / "deployment.md").read_text()
    documented = re.findall(r"^\| `WELLHEARD_(\w+)`", page, re.MULTILINE)
    assert [name.lower() for name in documented] == list(Settings.model_fields)
