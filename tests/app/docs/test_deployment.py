"""Runs the Compose file's commands, and the examples of docs/deployment.md, as plain processes."""

import json
import os
import re
import shutil
import ssl
import subprocess
from contextlib import ExitStack
from pathlib import Path

import httpx
import pytest
import yaml
from prometheus_client.parser import text_string_to_metric_families
from sqlalchemy import make_url

from tests.app.examples import (
    ROOT,
    curl_a_learners_recording,
    examples,
    run,
    shell,
    with_our_programs,
)
from tests.app.in_process import SCORED, tone, upload
from tests.app.servers import (
    PATIENCE_S,
    Deployment,
    Process,
    eventually,
    free_port,
    program,
    require,
)

PAGE = "deployment.md"


@pytest.fixture
def passwords(tmp_path):
    """Those that the docs' command writes to .env, beside copies of the Compose files."""
    for file in ROOT.glob("docker-compose*.yml"):
        shutil.copy(file, tmp_path)
    shell(examples(PAGE, "Docker Compose")[0], tmp_path, {})
    return dict(line.split("=") for line in (tmp_path / ".env").read_text().split())


def test_the_compose_files_are_valid_and_closed(passwords, tmp_path):
    require("docker-compose")
    config = ["docker-compose", "-f", "docker-compose.yml", "-f", "docker-compose.gpu.yml"]
    config += ["config", "--format", "json"]
    services = json.loads(run(config, tmp_path, {}))["services"]
    published = {name: service["ports"] for name, service in services.items() if "ports" in service}
    assert {name: port["host_ip"] for name, (port,) in published.items()} == {"api": "127.0.0.1"}
    assert [name for name in services if "healthcheck" not in services[name]] == ["migrate"]
    assert services["worker"]["deploy"]["resources"]["reservations"]["devices"]

    (tmp_path / ".env").unlink()
    assert (
        "_PASSWORD" in subprocess.run(config, cwd=tmp_path, capture_output=True, text=True).stderr
    )


def test_the_compose_files_processes_score_a_recording(passwords, postgres, clips, tmp_path):
    require("redis-server")
    port, redis_port = free_port(), free_port()
    text = (tmp_path / "docker-compose.yml").read_text()
    text = re.sub(r"\$\{(\w+).*?\}", lambda name: passwords.get(name[1], ""), text)
    for theirs, ours in {
        "postgres:5432/wellheard": postgres.new_database().partition("@")[2],
        "redis:6379": f"127.0.0.1:{redis_port}",
        "--appendonly": f'--bind, 127.0.0.1, --port, "{redis_port}", --appendonly',
        "DATA_DIR: /data": f"DATA_DIR: {tmp_path / 'data'}",
        "0.0.0.0": "127.0.0.1",
        "8000": str(port),
    }.items():
        text = text.replace(theirs, ours)
    services = yaml.safe_load(text)["services"]
    environment = with_our_programs(os.environ | services["api"]["environment"])
    url = f"http://127.0.0.1:{port}"

    run(services["migrate"]["command"], tmp_path, environment)
    with ExitStack() as stack:
        for name in ["redis", "api", "worker"]:
            own = with_our_programs(os.environ | services[name]["environment"])
            log = tmp_path / f"{name}.log"
            stack.callback(Process(services[name]["command"], log, cwd=tmp_path, env=own).kill)
        eventually(lambda: httpx.get(f"{url}/readyz").is_success)
        for name in ["api", "worker"]:
            run(services[name]["healthcheck"]["test"][1:], tmp_path, environment)

        shutil.copy(clips / "sentence.opus", tmp_path)
        make_key_and_send = "".join(examples("api.md", "Send a recording"))
        answer = json.loads(
            shell(make_key_and_send, tmp_path, environment | {"WELLHEARD_URL": url})
        )
        if corpora := os.environ.get("WELLHEARD_CORPORA"):
            report = curl_a_learners_recording(Path(corpora), environment | {"WELLHEARD_URL": url})
            assert report["status"] == "scored"
        families = list(text_string_to_metric_families(httpx.get(f"{url}/metrics").text))

    assert 1 <= answer["report"]["comprehensibility"]["score"] <= 9
    assert "wh_" not in (tmp_path / "api.out").read_text()
    metrics = {family.name: family.samples for family in families}
    assert metrics["wellheard_workers"][0].value == 1
    assert len({sample.labels["stage"] for sample in metrics["wellheard_stage_seconds"]}) > 2


def test_readiness_and_the_queues_metrics_with_no_worker(service):
    upload(service.admin, tone(2))
    assert service.anonymous.get("/healthz").status_code == 200
    assert service.anonymous.get("/readyz").json()["code"] == "no_worker"
    families = text_string_to_metric_families(service.anonymous.get("/metrics").text)
    values = {sample.name: sample.value for family in families for sample in family.samples}
    assert (values["wellheard_queue_depth"], values["wellheard_queue_audio_seconds"]) == (1, 2)
    assert values["wellheard_oldest_job_age_seconds"] > 0


def test_behind_nginx_the_cookie_is_secure_and_large_uploads_pass(live, tmp_path):
    require("nginx")
    port = free_port()
    certify = "openssl req -x509 -nodes -newkey rsa:2048 -keyout key.pem -out cert.pem"
    shell(f"{certify} -subj /CN=test -addext subjectAltName=IP:127.0.0.1", tmp_path, {})
    (server,) = examples(PAGE, "HTTPS")
    server = server.replace("443", f"127.0.0.1:{port}").replace("/etc/wellheard", str(tmp_path))
    server = server.replace("http://127.0.0.1:8000", live.url)
    kinds = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
    folders = "".join(f"{kind}_temp_path {kind};" for kind in kinds)
    alone = "daemon off; master_process off; pid nginx.pid; events {}"
    (tmp_path / "nginx.conf").write_text(f"{alone} http {{ {folders} {server} }}")
    command = ["nginx", "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]
    trust = ssl.create_default_context(cafile=tmp_path / "cert.pem")
    with ExitStack() as stack:
        stack.callback(Process(command, tmp_path / "nginx.log").kill)
        client = httpx.Client(
            base_url=f"https://127.0.0.1:{port}", verify=trust, timeout=PATIENCE_S
        )
        signed_in = eventually(lambda: client.post("/v1/session", json={"key": live.admin_key}))
        assert "secure" in signed_in.headers["Set-Cookie"].lower()
        csrf = {"X-CSRF-Token": signed_in.json()["csrf_token"]}
        assert upload(client, tone(3, rate=384_000), headers=csrf).status_code == 202
        assert client.get("/metrics").status_code == 404


@pytest.fixture
def s3(tmp_path):
    """A SeaweedFS server, and the docs' settings for it."""
    require("weed")
    exports = " ".join(examples(PAGE, "Scaling"))
    port = free_port()
    settings = dict(re.findall(r"(\w+)=(\S+)", exports.replace("8333", str(port))))
    credentials = {
        "accessKey": settings["AWS_ACCESS_KEY_ID"],
        "secretKey": settings["AWS_SECRET_ACCESS_KEY"],
    }
    identity = {"name": "wellheard", "credentials": [credentials], "actions": ["Admin"]}
    (tmp_path / "s3.json").write_text(json.dumps({"identities": [identity]}))
    command = ["weed", "server", "-s3", "-s3.config=s3.json", f"-s3.port={port}", "-dir=."]
    command += ["-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false"]
    command += [
        "-s3.port.iceberg=0",
        f"-s3.port.grpc={free_port()}",
        "-master.volumeSizeLimitMB=16",
    ]
    command += ["-filer.localSocket=filer.sock", "-s3.localSocket=s3.sock"]
    for part in ["master", "volume", "filer"]:
        command += [f"-{part}.port={free_port()}", f"-{part}.port.grpc={free_port()}"]
    server = Process(command, tmp_path / "weed.log", cwd=tmp_path)
    try:
        make_bucket = ["curl", "-fs", "-X", "PUT", "--aws-sigv4", "aws:amz:us-east-1:s3", "--user"]
        make_bucket += [":".join(credentials.values()), f"http://127.0.0.1:{port}/recordings"]
        eventually(lambda: subprocess.run(make_bucket).returncode == 0)
        yield server, settings
    finally:
        server.kill()


def test_a_worker_on_another_host_gets_its_audio_from_s3(
    s3, postgres, redis_server, tmp_path, monkeypatch
):
    server, settings = s3
    for name, value in settings.items():
        monkeypatch.setenv(name, value)
    urls = {"database_url": postgres.new_database(), "broker_url": redis_server.url}
    with Deployment(
        tmp_path, stand_in=True, audio_url=settings["WELLHEARD_AUDIO_URL"], **urls
    ) as site:
        site.add_worker(WELLHEARD_DATA_DIR=str(tmp_path / "another-host"))
        audio = tone(60, rate=48_000)  # Enough to be sent in parts.
        answer = upload(site.until_up().admin, audio, wait=PATIENCE_S).json()
        address = f"/v1/assessments/{answer['id']}"
        assert (answer["state"], site.stored_audio()) == ("done", [])
        assert site.admin.get(f"{address}/audio?original=true").content == audio

        assert [name for name, _ in site.store.audio.listing()] == [answer["id"]]

        site.admin.delete(address)
        with pytest.raises(FileNotFoundError):
            site.store.audio.open(answer["id"])
        server.kill()
        assert upload(site.admin).json()["code"] == "storage_unavailable"
        assert site.admin.get("/v1/assessments").json()["items"] == []


def assert_restored(original, restored, done):
    client = restored.client(original.admin.headers["Authorization"].removeprefix("Bearer "))
    for address in ["", f"/{done}", f"/{done}/audio"]:
        path = f"/v1/assessments{address}"
        assert client.get(path).raise_for_status().content == original.admin.get(path).content


def test_a_backup_of_sqlite_restores(make_service, tmp_path):
    require("sqlite3")
    original = make_service(data_dir=tmp_path / "wellheard-data")
    done = original.add(SCORED, learner="ana")
    back_up, restore = examples(PAGE, "With SQLite")
    shell(back_up, tmp_path, {})
    shell(restore, tmp_path, {"WELLHEARD_DATA_DIR": "new"})
    assert_restored(original, make_service(data_dir=tmp_path / "new"), done)


def test_a_backup_of_postgres_restores(make_service, postgres, tmp_path):
    def environment(url):
        database = make_url(url)
        return {
            "PATH": f"{Path(program('pg_dump')).parent}:{os.environ['PATH']}",
            "PGHOST": database.host,
            "PGPORT": str(database.port),
            "PGUSER": database.username,
            "PGDATABASE": database.database,
        }

    old_url, new_url = postgres.new_database(), postgres.new_database()
    original = make_service(database_url=old_url, data_dir=tmp_path / "wellheard-data")
    done = original.add(SCORED, learner="ana")
    back_up, restore = examples(PAGE, "With Postgres")
    shell(back_up, tmp_path, environment(old_url))
    shell(restore, tmp_path, environment(new_url) | {"WELLHEARD_DATA_DIR": "new"})
    assert_restored(original, make_service(database_url=new_url, data_dir=tmp_path / "new"), done)
