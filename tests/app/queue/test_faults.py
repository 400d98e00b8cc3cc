"""Once the API has answered 202, a recording gets exactly one result, whatever dies."""

import io
import os
import resource
import shutil
import signal
import socket
import subprocess
import sys
import threading
import time
from collections import Counter

import httpx
import psutil
import pytest
from celery import Celery

from tests.app.in_process import tone, upload
from tests.app.servers import (
    PATIENCE_S,
    STAND_IN,
    Deployment,
    Postgres,
    Process,
    Redis,
    eventually,
    free_port,
    has_ended,
    require,
)
from wellheard_app.access.caller import Caller
from wellheard_app.assessments.uploads import Upload, submit
from wellheard_app.queue.doorbell import configure_celery, wake_a_worker

STOPPING = "Stopping when the work in hand is done, or at once on another Ctrl-C"

both_set_ups = pytest.mark.parametrize("site", ["default", "production"], indirect=True)
in_production = pytest.mark.parametrize("site", ["production"], indirect=True)
by_default = pytest.mark.parametrize("site", ["default"], indirect=True)


@pytest.fixture(scope="module")
def default(tmp_path_factory):
    with Deployment(tmp_path_factory.mktemp("default"), stand_in=True, lease_s=2) as site:
        site.worker = site.api
        yield site


@pytest.fixture(scope="module")
def production(tmp_path_factory):
    require("postgres", "redis-server")
    folder = tmp_path_factory.mktemp("production")
    with Postgres() as postgres, Redis(folder) as redis:
        urls = {"database_url": postgres.new_database(), "broker_url": redis.url}
        with Deployment(folder, stand_in=True, lease_s=2, **urls) as site:
            site.postgres, site.redis, site.worker = postgres, redis, site.add_worker()
            yield site


@pytest.fixture
def site(request):
    site = request.getfixturevalue(request.param).until_up()
    yield site
    for name in ["busy", "release"]:
        (site.folder / name).unlink(missing_ok=True)
    finished = [entry for process in site.processes for entry in process.logged("Finished")]
    assert set(Counter(entry["job_id"] for entry in finished).values()) <= {1}


def send(site, text="fine", audio=None):
    response = upload(site.admin, audio, text=text)
    assert response.status_code == 202, response.text
    return response.json()["id"]


def result(site, sent):
    return site.admin.get(f"/v1/assessments/{sent}", params={"wait": PATIENCE_S}).json()


def hold(site, order="hold", audio=None):
    """Sends a recording that the worker holds until `release`. Gives its id and the process."""
    sent = send(site, order, audio)
    busy = site.folder / "busy"
    return sent, psutil.Process(int(eventually(lambda: busy.exists() and busy.read_text())))


def release(site):
    (site.folder / "release").touch()


@both_set_ups
def test_a_worker_killed_in_the_middle_of_a_job(site):
    sent, scorer = hold(site)
    (scorer if site.worker is site.api else scorer.parent()).kill()
    eventually(lambda: has_ended(scorer))
    release(site)
    if site.worker is not site.api:
        eventually(lambda: site.admin.get("/readyz").json().get("code") == "no_worker")
        site.worker.start()
    assert result(site, sent)["state"] == "done"


@pytest.mark.parametrize("set_up", ["default", "production"])
def test_a_worker_that_hangs_past_its_time_limit(set_up, request, tmp_path):
    urls = {}
    if set_up == "production":
        urls["database_url"] = request.getfixturevalue("postgres").new_database()
        urls["broker_url"] = request.getfixturevalue("redis_server").url
    with Deployment(tmp_path, stand_in=True, lease_s=2, job_time_limit_s=5, **urls) as site:
        if urls:
            site.add_worker()
        sent, scorer = hold(site.until_up())
        eventually(lambda: has_ended(scorer))
        release(site)
        assert result(site, sent)["state"] == "done"


@pytest.mark.parametrize(
    ("site", "fault"), [("default", "cuda"), ("production", "crash")], indirect=["site"]
)
def test_a_recording_that_always_crashes_the_worker_fails_alone(site, fault):
    poison, *others = [send(site, text) for text in [fault, "fine", "fine"]]
    assert [result(site, sent)["state"] for sent in others] == ["done", "done"]
    failed = result(site, poison)
    assert (failed["state"], failed["error"]["code"]) == ("failed", "worker_failed")
    assert result(site, send(site))["state"] == "done"


@both_set_ups
def test_an_api_that_dies_between_the_commit_and_the_message(site):
    site.api.stop(signal.SIGKILL)
    # All that the route does before it sends the message.
    stored = submit(site.store, Caller("admin"), Upload(), io.BytesIO(tone()), duration_s=1)
    site.api.start()
    assert result(site.until_up(), stored.id)["state"] == "done"


@in_production
def test_redis_down_at_upload_and_then_restarted_empty(site):
    site.redis.crash()
    sent = send(site)
    assert site.admin.get("/readyz").json()["code"] == "broker_unavailable"
    site.redis.start()
    assert result(site, sent)["state"] == "done"


@in_production
def test_redis_down_when_a_message_is_acknowledged(site):
    sent, _ = hold(site)
    site.redis.crash()
    release(site)
    assert result(site, sent)["state"] == "done"
    time.sleep(1)  # For the task to end while Redis is still away.
    site.redis.start()
    assert result(site, send(site))["state"] == "done"


@in_production
def test_redis_flushed(site):
    held, _ = hold(site)
    queued = send(site, audio=tone(60, rate=100))
    eventually(lambda: site.redis.client.llen("wellheard"))
    site.redis.client.flushall()
    release(site)
    assert [result(site, sent)["state"] for sent in [held, queued, send(site)]] == ["done"] * 3


@in_production
def test_postgres_restarted(site):
    sent, _ = hold(site)
    site.postgres.crash()
    refused = upload(site.admin)
    assert (refused.status_code, refused.json()["code"]) == (503, "database_unavailable")
    assert refused.headers["Retry-After"]
    release(site)
    site.postgres.start()
    assert result(site, sent)["state"] == "done"
    assert result(site, send(site))["state"] == "done"


@in_production
def test_messages_delivered_again_and_again(site):
    sent, _ = hold(site)
    rival = site.add_worker()
    eventually(lambda: rival.logged("Ready to score"))
    with configure_celery(Celery(set_as_current=False), site.settings) as celery:
        for _ in range(5):
            wake_a_worker(celery)
        release(site)
        first = result(site, sent)
        for _ in range(5):
            wake_a_worker(celery)
    assert result(site, send(site))["state"] == first["state"] == "done"
    assert result(site, sent) == first
    assert rival.stop() == 0


@both_set_ups
def test_a_full_disk(site):
    before = site.stored_audio(), site.admin.get("/v1/assessments").json()["items"]
    api = psutil.Process(site.api.popen.pid)
    limits = api.rlimit(resource.RLIMIT_FSIZE)
    api.rlimit(resource.RLIMIT_FSIZE, (8 << 20, limits[1]))
    try:
        refused = upload(site.admin, tone(100, rate=48_000))
    finally:
        api.rlimit(resource.RLIMIT_FSIZE, limits)
    assert (refused.status_code, refused.json()["code"]) == (507, "storage_full")
    assert (site.stored_audio(), site.admin.get("/v1/assessments").json()["items"]) == before
    assert result(site, send(site))["state"] == "done"


@by_default
def test_the_whole_service_killed_leaves_no_orphan_and_resumes(site):
    held, _ = hold(site)
    queued = send(site, audio=tone(60, rate=100))
    family = site.api.descendants()
    site.api.stop(signal.SIGKILL)
    eventually(lambda: all(has_ended(process) for process in family))
    release(site)
    site.api.start()
    site.until_up()
    assert [result(site, sent)["state"] for sent in [held, queued]] == ["done", "done"]


@both_set_ups
def test_sigterm_lets_the_work_in_hand_finish(site):
    sent, scorer = hold(site)
    # To every process, as systemd sends it.
    for pid in {site.worker.popen.pid, scorer.ppid(), scorer.pid}:
        os.kill(pid, signal.SIGTERM)
    threading.Timer(1.5, release, [site]).start()
    assert site.worker.popen.wait(PATIENCE_S) == 0
    assert (site.worker.logged("Finished")[-1]["job_id"], has_ended(scorer)) == (sent, True)
    site.worker.start()


@by_default
def test_a_second_ctrl_c_stops_at_once_and_the_work_resumes(site):
    sent, scorer = hold(site)
    earlier = len(site.api.logged(STOPPING))
    site.api.popen.send_signal(signal.SIGINT)
    eventually(lambda: len(site.api.logged(STOPPING)) > earlier)
    site.api.stop(signal.SIGINT)
    eventually(lambda: has_ended(scorer))
    release(site)
    site.api.start()
    assert result(site.until_up(), sent)["state"] == "done"


@both_set_ups
def test_a_sentence_is_scored_while_the_only_worker_is_on_ten_minutes(site):
    long, _ = hold(site, audio=tone(600, rate=100))
    assert upload(site.admin, wait=PATIENCE_S).json()["state"] == "done"
    assert site.admin.get(f"/v1/assessments/{long}").json()["state"] == "running"
    release(site)
    assert result(site, long)["state"] == "done"


@in_production
def test_hundreds_who_wait_hold_no_thread_or_connection(site):
    sent, _ = hold(site)
    api = psutil.Process(site.api.popen.pid)
    request = (
        f"GET /v1/assessments/{sent}?wait={PATIENCE_S} HTTP/1.0\r\n"
        f"Authorization: Bearer {site.admin_key}\r\n\r\n"
    )
    waiting = [socket.create_connection(("127.0.0.1", site.port)) for _ in range(300)]
    for connection in waiting:
        connection.sendall(request.encode())
    assert upload(site.admin, wait=PATIENCE_S).json()["state"] == "done"
    assert api.num_threads() < 60
    busy = "SELECT count(*) FROM pg_stat_activity WHERE state <> 'idle'"
    eventually(lambda: site.postgres.execute(busy)[0][0] <= 2)

    release(site)
    for connection in waiting:
        with connection, connection.makefile("rb") as answer:
            assert b'"state":"done"' in answer.read()


@by_default
def test_logs_carry_the_ids_and_nothing_private(site):
    response = upload(site.admin, text="raise my secret garden", learner="ana-lopez", wait=60)
    site.admin.get("/v1/assessments", params={"learner": "ana-lopez"})
    site.admin.delete("/v1/learners/ana-lopez")
    request_id = response.headers["X-Request-ID"]
    failure = site.api.logged("The attempt failed")[-1]
    assert (failure["job_id"], failure["request_id"]) == (response.json()["id"], request_id)
    assert failure["error"] == "RuntimeError"
    assert request_id in [entry["request_id"] for entry in site.api.logged("Request")]
    log = site.api.log.read_text()
    assert [word for word in ["secret garden", "ana-lopez", site.admin_key] if word in log] == []


@by_default
def test_a_second_worker_needs_no_broker(site):
    held, _ = hold(site)
    second = site.add_worker()
    assert result(site, send(site, audio=tone(60, rate=100)))["state"] == "done"
    assert eventually(lambda: second.logged("Finished"))
    release(site)
    assert result(site, held)["state"] == "done"
    family = second.descendants()
    assert second.stop() == 0
    assert all(has_ended(process) for process in family)


def test_an_admin_can_sign_in_and_make_room_on_a_full_disk(tmp_path):
    """The service gets a small disk of its own, which only its own processes can see."""
    if not shutil.which("unshare") or subprocess.run(["unshare", "-rm", "true"]).returncode:
        pytest.skip("This system does not let a user mount a disk")
    port, log = free_port(), tmp_path / "serve.log"
    script = "mkdir disk; mount -t tmpfs -o size=24m tmpfs disk; "
    script += f'exec "$0" -m wellheard_app serve --port {port}'
    environment = os.environ | {"PYTHONPATH": str(STAND_IN), "WELLHEARD_DATA_DIR": "disk"}
    server = Process(
        ["unshare", "-rm", "sh", "-ec", script, sys.executable], log, cwd=tmp_path, env=environment
    )
    try:
        admin = httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=PATIENCE_S)
        eventually(lambda: admin.get("/readyz").is_success)
        key = log.with_suffix(".out").read_text().split()[-1]
        admin.headers["Authorization"] = f"Bearer {key}"
        for learner in ["ana", "bo"]:
            sent = upload(admin, tone(40, rate=48_000), learner=learner, wait=PATIENCE_S).json()

        def fill_disk(name):
            fill = ["dd", "if=/dev/zero", "bs=4k", f"of=/proc/{server.popen.pid}/cwd/disk/{name}"]
            assert b"No space" in subprocess.run(fill, capture_output=True).stderr
            assert upload(admin).json()["code"] == "storage_full"

        fill_disk("first")
        assert admin.post("/v1/session", json={"key": key}).status_code == 200
        upload(admin)  # Sets the reserve aside again.
        fill_disk("second")
        assert admin.delete(f"/v1/assessments/{sent['id']}").status_code == 204
        assert admin.delete("/v1/learners/ana").status_code == 204
        assert upload(admin, wait=PATIENCE_S).json()["state"] == "done"
    finally:
        server.kill()
