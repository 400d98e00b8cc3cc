"""What a client that polls relies on: its copy stays true, and the service stays up."""

import random

from sqlalchemy import event

from tests.app.in_process import SCORED, upload
from tests.app.school import reports_weakest_first
from wellheard_app.privacy.housekeeping import remove_expired


class Mirror:
    def __init__(self, client):
        self.client, self.cursor, self.copy, self.deleted = client, "0", {}, set()

    def catch_up(self):
        more = True
        while more:
            page = self.client.get(f"/v1/assessments?limit=2&since={self.cursor}").json()
            assert len(page["items"]) + len(page["deleted"]) <= 2
            self.cursor, more = page["cursor"], page["more"]
            self.copy |= {item["id"]: item for item in page["items"]}
            self.deleted |= set(page["deleted"])
            for deleted in page["deleted"]:
                self.copy.pop(deleted, None)
        return self

    def is_true(self):
        listed = self.client.get("/v1/assessments?limit=500").json()["items"]
        return self.copy == {item["id"]: item for item in listed}


def test_a_mirror_stays_true_through_every_kind_of_change(make_service, database_url):
    service = make_service(database_url=database_url, audio_retention_days=0)
    admin, app, chance = service.admin, service.as_role("app"), random.Random(0)
    mirrors = [Mirror(admin), Mirror(app)]

    def add():
        fields = {"learner": chance.choice("ab"), "class_id": chance.choice(["7b", None])}
        return service.add(SCORED, chance.choice([admin, app]), **fields)

    for change in 2 * [
        lambda: admin.delete(f"/v1/assessments/{add()}"),
        lambda: remove_expired(service.store),
        lambda: admin.delete("/v1/classes/7b"),
        lambda: app.delete("/v1/learners/a"),
        lambda: admin.delete("/v1/learners/b"),
    ]:
        for _ in range(3):
            add()
        assert all(mirror.catch_up().is_true() for mirror in mirrors)
        change()
        assert all(mirror.catch_up().is_true() for mirror in mirrors)
    assert len(mirrors[0].deleted) > len(mirrors[1].deleted) > 2


def test_a_deletion_is_told_to_those_who_could_see_the_recording(service):
    app, lee, kim = (service.as_role(role) for role in ["app", "teacher", "teacher"])
    lee.post("/v1/classes", json={"id": "7b"})
    token = service.client(app.post("/v1/tokens", json={"learner": "ana"}).json()["token"])
    anas = {service.add(SCORED, app, learner="ana", class_id=each) for each in ["7b", None]}
    bos = {service.add(SCORED, app, learner="bo", class_id=each) for each in ["7b", None]}
    quiet = app.get(f"/v1/assessments?since={Mirror(app).catch_up().cursor}")
    for recording in anas | bos:
        app.delete(f"/v1/assessments/{recording}")

    assert app.get(quiet.url, headers={"If-None-Match": quiet.headers["ETag"]}).status_code == 200
    callers = [app, lee, token, kim, service.as_role("app")]
    told = [Mirror(client).catch_up().deleted for client in callers]
    assert told == [anas | bos, anas | bos, anas, set(), set()]
    app.delete("/v1/learners/ana")
    assert Mirror(lee).catch_up().deleted == anas | bos


def test_no_request_fails_after_the_database_drops_its_connections(make_service, postgres):
    service = make_service(database_url=postgres.new_database())
    name = service.store.engine.url.database
    drop = f"SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = '{name}'"
    for _ in range(2):
        assert upload(service.admin, learner="ana", class_id="7b").status_code == 202
        for path in ["/v1/classes/7b/summary", "/v1/learners/ana/progress", "/v1/assessments"]:
            assert postgres.execute(drop)
            assert service.admin.get(path).status_code == 200


def test_a_poll_makes_only_the_queries_that_it_needs(service):
    app, teacher = service.as_role("app"), service.as_role("teacher")
    teacher.post("/v1/classes", json={"id": "7b"})
    token = service.client(app.post("/v1/tokens", json={"learner": "ana"}).json()["token"])
    service.add(reports_weakest_first(1)[0], app, learner="ana", class_id="7b")
    summary = teacher.get("/v1/classes/7b/summary")
    queries = []
    event.listen(service.store._reader, "before_cursor_execute", lambda *sent: queries.append(sent))

    def count(client, url, **request):
        queries.clear()
        assert not client.get(url, **request).is_error
        return len(queries)

    assert count(teacher, summary.url, headers={"If-None-Match": summary.headers["ETag"]}) == 2
    assert count(teacher, summary.url, params={"since": summary.json()["cursor"]}) == 3
    assert count(teacher, summary.url) == 5
    for client in [teacher, app, token]:
        assert count(client, "/v1/learners/ana/progress") == 3
