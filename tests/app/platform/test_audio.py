"""A bucket that refuses one object, or every one."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from tests.app.in_process import SCORED, upload
from tests.app.school import NO_ASSESSOR
from wellheard_app.queue.tickets import MAX_ATTEMPTS
from wellheard_workers.worker import Worker

ASSESSOR = SimpleNamespace(
    **vars(NO_ASSESSOR) | {"batch_size": 4},
    stage_seconds={},
    assess_many=lambda requests, regression: [SCORED for _ in requests],
)


class Bucket(BaseHTTPRequestHandler):
    """Holds the same few bytes under every name, and answers 403 for some of them."""

    def answer(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body = b"<Result><UploadId>a</UploadId><ETag>a</ETag></Result>"
        if self.path.endswith("?delete"):
            body = b"<DeleteResult><Deleted><Key>a</Key></Deleted></DeleteResult>"
        self.send_response(403 if self.server.refused in self.path else 200)
        self.send_header("ETag", "a")
        self.send_header("Last-Modified", self.date_time_string())
        self.send_header("Content-Length", len(body))
        self.end_headers()
        self.wfile.write(b"" if self.command == "HEAD" else body)

    do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = answer  # noqa: N815


@pytest.fixture
def bucket(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Bucket) as server:
        server.refused = "nothing"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        for name in ["ACCESS_KEY_ID", "SECRET_ACCESS_KEY", "REGION"]:
            monkeypatch.setenv(f"AWS_{name}", "test")
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("AWS_ALLOW_HTTP", "true")
        yield server
        server.shutdown()


def test_a_refused_object_fails_alone_and_refused_credentials_fail_none(
    bucket, make_service, monkeypatch
):
    monkeypatch.setattr("wellheard_workers.runner.OUTAGE_PAUSE_SECONDS", 0)
    service = make_service(audio_url="s3://recordings")
    sent = [upload(service.admin).json()["id"] for _ in range(3)]

    def outcomes():
        answers = [service.admin.get(f"/v1/assessments/{each}").json() for each in sent]
        return [
            answer["error"]["code"] if answer["error"] else answer["state"] for answer in answers
        ]

    bucket.refused = "recordings"
    worker = Worker("test", service.store, ASSESSOR)
    assert all(worker.serve_once() for _ in range(2 * MAX_ATTEMPTS))
    assert outcomes() == ["running"] * 3
    bucket.refused = sent[0]
    service.work(ASSESSOR)
    assert outcomes() == ["audio_forbidden", "done", "done"]
