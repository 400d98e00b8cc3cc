import asyncio
import re

import pytest
from fastapi import WebSocket
from starlette.testclient import WebSocketDenialResponse

from wellheard_app.http.body_limits import MAX_JSON_BYTES
from wellheard_app.http.dependencies import Admitted


def call(service, path, headers, chunks):
    """Posts straight to the ASGI app. Gives the status, and how many chunks it asked for."""
    sent, taken = [], []

    async def receive():
        taken.append(next(chunks))
        return {"type": "http.request", "body": taken[-1], "more_body": True}

    async def send(message):
        sent.append(message)

    scope = {"type": "http", "method": "POST", "path": path, "raw_path": path.encode()}
    scope["headers"] = [(name.encode(), value.encode()) for name, value in headers.items()]
    asyncio.run(service.app(scope | {"query_string": b""}, receive, send))
    return sent[0]["status"], len(taken)


def test_every_route_needs_a_key(sqlite_service):
    wrong = sqlite_service.client("wh_wrong")
    for path, operations in sqlite_service.anonymous.get("/openapi.json").json()["paths"].items():
        for method in operations:
            if path.startswith("/v1/") and (method, path) != ("post", "/v1/session"):
                address = re.sub("{.*?}", "x", path)
                missing = sqlite_service.anonymous.request(method, address)
                assert (missing.status_code, missing.json()["code"]) == (401, "missing_key")
                assert wrong.request(method, address).json()["code"] == "bad_key"


def test_no_body_is_read_without_a_key_or_past_its_limit(sqlite_service):
    endless = iter(lambda: b" " * (1 << 20), None)
    form = {"content-type": "multipart/form-data; boundary=x"}
    key = {"authorization": sqlite_service.admin.headers["Authorization"]}
    declared = {"content-length": str(101 << 20)}
    assert call(sqlite_service, "/v1/assessments", form, endless) == (401, 0)
    assert call(sqlite_service, "/v1/assessments", form | key | declared, endless) == (413, 0)
    assert call(sqlite_service, "/v1/admin/keys", key, endless) == (413, (MAX_JSON_BYTES >> 20) + 1)


def test_the_rate_limit_is_per_key(make_service):
    service = make_service(rate_limit=2)
    answers = [service.admin.get("/v1/assessments") for _ in range(3)]
    assert [answer.status_code for answer in answers] == [200, 200, 429]
    assert int(answers[-1].headers["Retry-After"]) == pytest.approx(20, abs=10)
    assert service.as_role("app").get("/v1/assessments").status_code == 200


def test_a_websocket_passes_the_same_gate(make_service):
    service = make_service(rate_limit=2)

    @service.app.websocket("/anywhere")
    async def say_role(socket: WebSocket, caller: Admitted):
        await socket.accept()
        await socket.send_text(caller.role)
        await socket.close()

    def answer(client):
        try:
            with client.websocket_connect("/anywhere") as socket:
                return socket.receive_text()
        except WebSocketDenialResponse as refusal:
            return refusal.json()["code"]

    browser, app = service.client(), service.as_role("app")
    browser.post("/v1/session", json={"key": service.new_key("admin")})
    answers = map(answer, [service.anonymous, browser, service.client("wh_wrong"), app, app, app])
    assert list(answers) == ["missing_key", "missing_key", "bad_key", "app", "app", "rate_limited"]
