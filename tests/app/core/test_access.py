import asyncio
import re

import pytest

from tests.app.in_process import SCORED, upload
from wellheard_app.api.body_limits import MAX_JSON_BYTES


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


def test_each_caller_sees_only_what_is_theirs(service):
    app, other_app = service.as_role("app"), service.as_role("app")
    lee, kim = service.as_role("teacher", "lee"), service.as_role("teacher", "kim")
    token = service.client(app.post("/v1/tokens", json={"learner": "ana"}).json()["token"])
    sent = {
        "by lee": service.add(SCORED, lee, learner="ana", class_id="7a"),
        "by kim": service.add(SCORED, kim, learner="bo", class_id="7b"),
        "ana with kim": service.add(SCORED, app, learner="ana", class_id="7b"),
        "ana at home": service.add(SCORED, token),
        "stranger": service.add(SCORED, other_app, learner="cy"),
    }
    for client, expected in [
        (service.admin, set(sent)),
        (app, {"ana with kim", "ana at home"}),
        (token, {"ana with kim", "ana at home"}),
        (other_app, {"stranger"}),
        (lee, {"by lee", "ana at home"}),
        (kim, {"by kim", "ana with kim", "ana at home"}),
    ]:
        for query in ["", "?since=0"]:
            items = client.get(f"/v1/assessments{query}").json()["items"]
            assert {item["id"] for item in items} == {sent[name] for name in expected}
        for name, found in sent.items():
            for address in [f"/v1/assessments/{found}", f"/v1/assessments/{found}/audio"]:
                assert client.get(address).status_code == (200 if name in expected else 404)
            if name not in expected:
                assert client.delete(f"/v1/assessments/{found}").status_code in (403, 404)

    assert upload(lee, learner="ana", class_id="7b").json()["code"] == "wrong_class"
    assert upload(lee, learner="bo", class_id="7a").json()["code"] == "wrong_learner"
    assert upload(lee, learner="cy", class_id="7a").json()["code"] == "wrong_learner"
    assert upload(token, learner="bo").json()["code"] == "wrong_learner"
    assert upload(token, class_id="7a").json()["code"] == "wrong_class"
    assert len(service.stored_audio()) == len(sent)


def test_keys_are_made_listed_rotated_and_revoked(service):
    made = service.admin.post("/v1/admin/keys", json={"role": "app", "name": "Reader"}).json()
    app = service.client(made["key"])
    sent = f"/v1/assessments/{service.add(SCORED, app)}"
    assert app.get("/v1/admin/keys").json()["code"] == "wrong_role"
    listing = service.admin.get("/v1/admin/keys")
    assert made["id"] in listing.text
    assert made["key"] not in listing.text

    rotated = service.client(
        service.admin.post(f"/v1/admin/keys/{made['id']}/rotate").json()["key"]
    )
    assert (app.get(sent).status_code, rotated.get(sent).status_code) == (401, 200)
    assert service.admin.delete(f"/v1/admin/keys/{made['id']}").status_code == 204
    assert rotated.get(sent).status_code == 401


def test_keys_are_stored_only_as_hashes(sqlite_service):
    assert not sqlite_service.data_holds(sqlite_service.new_key("app"))


def test_the_rate_limit_is_per_key(make_service):
    service = make_service(rate_limit=2)
    answers = [service.admin.get("/v1/assessments") for _ in range(3)]
    assert [answer.status_code for answer in answers] == [200, 200, 429]
    assert int(answers[-1].headers["Retry-After"]) == pytest.approx(20, abs=10)
    assert service.as_role("app").get("/v1/assessments").status_code == 200
