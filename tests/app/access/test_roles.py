"""Every role against every route, on one learner's recording in one teacher's class."""

import io
from types import SimpleNamespace

import pytest
from fastapi.routing import iter_route_contexts
from sqlalchemy import delete

from tests.app.in_process import tone
from tests.app.school import NO_ASSESSOR, add_rated, reports_weakest_first, retrain
from wellheard.scoring.regression import default_regression
from wellheard_app.tables import Learner, Table

# "Other" callers have the same role, but another learner, app or class.
CALLERS = [
    "nobody",
    "other token",
    "token",
    "other app",
    "app",
    "other teacher",
    "teacher",
    "admin",
]
OUTSIDERS = {"nobody", "other token", "other app", "other teacher"}
PUBLIC = "200 200 200 200 200 200 200 200"
ANYONE = "401 200 200 200 200 200 200 200"
OWNERS = "401 404 200 404 200 404 200 200"
OWNERS_WITH_KEYS = "401 403 403 404 200 404 200 200"
APPS = "401 403 403 200 200 403 403 200"
OWN_APP = "401 403 403 404 200 403 403 200"
STAFF = "401 403 403 403 403 200 200 200"
OWN_TEACHER = "401 403 403 403 403 404 200 200"
ADMIN = "401 403 403 403 403 403 403 200"

# 200 stands for any success.
TABLE = {
    "GET /healthz": PUBLIC,
    "GET /metrics": PUBLIC,
    "GET /readyz": "503 503 503 503 503 503 503 503",
    "POST /v1/session": PUBLIC,
    "DELETE /v1/session": STAFF,
    "GET /v1/me": ANYONE,
    "PUT /v1/me/password": "401 403 403 403 403 422 200 409",
    "POST /v1/tokens": APPS,
    "POST /v1/assessments": "401 403 200 200 200 403 200 200",
    "POST /speech/recognition/{mode}/cognitiveservices/v1": "401 400 400 400 400 400 400 400",
    "POST /v1/texts": ANYONE,
    "GET /v1/assessments": ANYONE,
    "GET /v1/assessments/{assessment_id}": OWNERS,
    "GET /v1/assessments/{assessment_id}/audio": OWNERS,
    "DELETE /v1/assessments/{assessment_id}": OWNERS_WITH_KEYS,
    "POST /v1/assessments/{assessment_id}/annotations": ADMIN,
    "GET /v1/assessments/{assessment_id}/annotations": ADMIN,
    "DELETE /v1/assessments/{assessment_id}/annotations": ADMIN,
    "GET /v1/classes": STAFF,
    "POST /v1/classes": STAFF,
    "PATCH /v1/classes/{class_id}": OWN_TEACHER,
    "DELETE /v1/classes/{class_id}": ADMIN,
    "POST /v1/classes/{class_id}/roster": OWN_TEACHER,
    "DELETE /v1/classes/{class_id}/learners/{learner_id}": OWN_TEACHER,
    "GET /v1/classes/{class_id}/summary": OWN_TEACHER,
    "GET /v1/classes/{class_id}/sounds": OWN_TEACHER,
    "GET /v1/classes/{class_id}/export": OWN_TEACHER,
    "GET /v1/learners": STAFF,
    "GET /v1/learners/{learner_id}": OWN_TEACHER,
    "PATCH /v1/learners/{learner_id}": OWN_TEACHER,
    "DELETE /v1/learners/{learner_id}": OWN_APP,
    "GET /v1/learners/{learner_id}/progress": OWNERS,
    "GET /v1/learners/{learner_id}/sounds": OWNERS,
    "GET /v1/learners/{learner_id}/export": OWNERS,
    "POST /v1/classes/{class_id}/assignments": OWN_TEACHER,
    "GET /v1/classes/{class_id}/assignments": OWN_TEACHER,
    "GET /v1/classes/{class_id}/practice": OWN_TEACHER,
    "GET /v1/classes/{class_id}/links": OWN_TEACHER,
    "GET /v1/assignments/{assignment_id}": OWN_TEACHER,
    "PATCH /v1/assignments/{assignment_id}": OWN_TEACHER,
    "DELETE /v1/assignments/{assignment_id}": OWN_TEACHER,
    "POST /v1/assignments/{assignment_id}/copy": OWN_TEACHER,
    "GET /v1/assignments/{assignment_id}/results": OWN_TEACHER,
    "GET /v1/assignments/{assignment_id}/export": OWN_TEACHER,
    "GET /v1/learners/{learner_id}/practice": OWNERS,
    "POST /v1/learners/{learner_id}/link": OWN_TEACHER,
    "DELETE /v1/learners/{learner_id}/link": OWN_TEACHER,
    "GET /v1/me/assignments": "401 200 200 403 403 403 403 403",
    "GET /v1/items/{item_id}/tries": "401 403 404 403 403 404 200 200",
    "GET /v1/assessments/{assessment_id}/comments": OWNERS,
    "POST /v1/assessments/{assessment_id}/comments": OWN_TEACHER,
    "DELETE /v1/assessments/{assessment_id}/comments/{comment_id}": OWN_TEACHER,
    # With no text, so that no worker is needed.
    "POST /v1/speech": "401 422 422 422 422 422 422 422",
    "POST /v1/ratings": "401 403 403 403 403 422 200 200",
    "GET /v1/ratings": STAFF,
    "DELETE /v1/ratings": OWN_TEACHER,
    "GET /v1/ratings/batch": STAFF,
    "POST /v1/admin/retrain": ADMIN,
    "GET /v1/admin/retrain/{job_id}": ADMIN,
    "POST /v1/admin/extract": ADMIN,
    "GET /v1/admin/extract/{job_id}": ADMIN,
    "GET /v1/admin/models": ADMIN,
    "POST /v1/admin/models": ADMIN,
    "POST /v1/admin/models/rollback": ADMIN,
    "GET /v1/admin/models/{name}": ADMIN,
    "POST /v1/admin/models/{name}/activate": ADMIN,
    "POST /v1/admin/models/{name}/evaluate": ADMIN,
    "GET /v1/admin/teachers": ADMIN,
    "POST /v1/admin/teachers": ADMIN,
    "PATCH /v1/admin/teachers/{teacher_id}": ADMIN,
    "DELETE /v1/admin/teachers/{teacher_id}": ADMIN,
    "POST /v1/admin/teachers/{teacher_id}/password": ADMIN,
    "GET /v1/admin/keys": ADMIN,
    "POST /v1/admin/keys": ADMIN,
    "POST /v1/admin/keys/{key_id}/rotate": ADMIN,
    "DELETE /v1/admin/keys/{key_id}": ADMIN,
    "GET /v1/admin/studies": ADMIN,
    "POST /v1/admin/studies": ADMIN,
    "GET /v1/admin/studies/{study_id}": ADMIN,
    "GET /v1/admin/studies/{study_id}/page": ADMIN,
    "DELETE /v1/admin/studies/{study_id}": ADMIN,
}
LEARNER, CLASS = "the-learner", "the-class"
ANNOTATION = {"canonical": "TH IH NG K", "perceived": "S IH NG K"}
HOMEWORK = {"title": "Week 1", "items": [{"kind": "read", "text": "I think so."}]}


@pytest.fixture
def school(service):
    admin, app, teacher = service.admin, service.as_role("app"), service.client()
    wanted = {"id": "ms-lee", "classes": [CLASS]}
    password = admin.post("/v1/admin/teachers", json=wanted).json()["password"]
    me = teacher.post("/v1/session", json={"teacher": "ms-lee", "password": password}).json()
    teacher.headers["X-CSRF-Token"] = me["csrf_token"]

    def token(learner):
        minted = app.post("/v1/tokens", json={"learner": learner, "class": CLASS})
        return service.client(minted.json()["token"])

    report = reports_weakest_first(1)[0]
    other_app, other_teacher = service.as_role("app"), service.as_role("teacher", "mr-roy")
    other_teacher.post("/v1/classes", json={"id": "other-class"})
    service.add(report, other_app, learner="other-learner", class_id="other-class")
    recording = service.add(report, app, learner=LEARNER, class_id=CLASS)
    teacher.post("/v1/ratings", json={"assessment": recording, "rater": "a", "score": 5})
    admin.post(f"/v1/assessments/{recording}/annotations", json=ANNOTATION)
    homework = teacher.post(f"/v1/classes/{CLASS}/assignments", json=HOMEWORK).json()
    comment = teacher.post(f"/v1/assessments/{recording}/comments", json={"text": "Good"}).json()
    study = admin.post("/v1/admin/studies").json()["id"]
    extraction = admin.post("/v1/admin/extract").json()["id"]
    service.work(NO_ASSESSOR)
    add_rated(service, 40, offsets=[-2])
    retraining = retrain(service)
    with service.store.transaction() as session:  # A small school is quick to restore.
        session.execute(delete(Learner).where(Learner.id.startswith("0-")))

    clients = [service.client(), token("stranger"), token(LEARNER), other_app, app, other_teacher]
    return SimpleNamespace(
        clients=dict(zip(CALLERS, [*clients, teacher, admin], strict=True)),
        recording=recording,
        password=password,
        key=service.new_key("admin"),
        jobs={"retrain": retraining["id"], "extract": extraction},
        ids={
            "assessment_id": recording,
            "class_id": CLASS,
            "learner_id": LEARNER,
            "teacher_id": "ms-lee",
            "name": retraining["model"],
            "assignment_id": homework["id"],
            "item_id": homework["items"][0]["id"],
            "comment_id": comment["id"],
            "study_id": study,
            "mode": "interactive",
            "key_id": admin.post("/v1/admin/keys", json={"role": "app"}).json()["id"],
        },
    )


def call(school, caller, route):
    """Makes a well-formed request, so that only who is calling decides the answer."""
    method, pattern = route.split()
    job_id = school.jobs["extract" if "extract" in pattern else "retrain"]
    rating = {"assessment": school.recording, "rater": "a"}
    bodies = {
        "POST /v1/session": {"key": school.key},
        "PUT /v1/me/password": {"current": school.password, "new": "correct horse battery"},
        "POST /v1/tokens": {"learner": "newcomer"},
        "POST /v1/assessments/{assessment_id}/annotations": ANNOTATION,
        "POST /v1/texts": {"text": "Hello"},
        "POST /v1/admin/models": default_regression().model_dump(),
        "POST /v1/classes": {"id": "new-class"},
        "POST /v1/classes/{class_id}/roster": [{"learner": "newcomer"}],
        "POST /v1/ratings": rating | {"score": 9},
        "POST /v1/classes/{class_id}/assignments": HOMEWORK,
        "POST /v1/assignments/{assignment_id}/copy": {"class": CLASS},
        "POST /v1/assessments/{assessment_id}/comments": {"text": "Good"},
        "POST /v1/speech": {"text": ""},
        "POST /v1/admin/teachers": {"id": "new-teacher"},
        "POST /v1/admin/keys": {"role": "admin"},
    }
    request = {"json": {"name": "Renamed"} if method == "PATCH" else bodies.get(route)}
    if route == "POST /v1/assessments":
        request = {"files": {"audio": tone()}, "data": {"learner": LEARNER, "class": CLASS}}
    if route == "PATCH /v1/assignments/{assignment_id}":
        request = {"json": {"title": "Renamed"}}
    if route == "GET /v1/items/{item_id}/tries":
        request = {"params": {"learner": LEARNER}}
    if route == "DELETE /v1/ratings":
        request = {"params": rating}
    client = school.clients[caller]
    cookies = dict(client.cookies)
    response = client.request(method, pattern.format(**school.ids, job_id=job_id), **request)
    client.cookies = cookies
    return response


def contents(store):
    with store.engine.connect() as connection:
        return {
            table: [dict(row) for row in connection.execute(table.select()).mappings()]
            for table in Table.metadata.sorted_tables
        }


def restore(store, tables, recording):
    with store.engine.begin() as connection:
        for table in reversed(tables):
            connection.execute(table.delete())
        for table, rows in tables.items():
            if rows:
                connection.execute(table.insert(), rows)
    store.audio.put(recording, io.BytesIO(tone()))


def test_the_table_has_every_route(sqlite_service):
    """The dashboard's pages and the API's own docs, which hold no data, are outside it."""
    routes = {
        f"{method} {route.path}"
        for route in iter_route_contexts(sqlite_service.app.routes)
        for method in route.methods or ()
        if route.path.startswith("/v1") or getattr(route, "include_in_schema", False)
    }
    assert routes == set(TABLE)


def test_each_role_gets_what_the_table_says_and_outsiders_learn_nothing(service, school):
    original = contents(service.store)
    answers, leaks = {}, []
    for route in TABLE:
        statuses = []
        for caller in CALLERS:
            response = call(school, caller, route)
            statuses.append(200 if response.is_success else response.status_code)
            private = (school.recording, LEARNER, CLASS)
            if caller in OUTSIDERS and route.startswith("GET"):
                leaks += [(caller, route) for word in private if word in response.text]
            if response.is_success and not route.startswith("GET"):
                restore(service.store, original, school.recording)
        answers[route] = " ".join(map(str, statuses))
    assert answers == TABLE
    assert leaks == []
