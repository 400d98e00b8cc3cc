import io
import json
import os
import sqlite3
from contextlib import closing
from datetime import timedelta
from zipfile import ZipFile

from sqlalchemy import func, select, update

from tests.app.in_process import SCORED, tone, upload
from tests.app.servers import Deployment, eventually
from wellheard_app.assessments.results import finish
from wellheard_app.privacy.housekeeping import ORPHANS_KEPT, find_orphaned_audio, remove_expired
from wellheard_app.queue.tickets import claim
from wellheard_app.tables import (
    Annotation,
    Assessment,
    Deletion,
    Key,
    LooseAudio,
    Rating,
    SoundCounts,
    Table,
    Token,
    new_id,
    now,
)

NOT_ABOUT_LEARNERS = {"keys", "classes", "change_counter", "deletions", "extractor"}


def add_with_everything(service, client=None, **fields):
    found = service.add(SCORED, client, text="My secret garden", **fields)
    with service.store.transaction() as session:
        session.add(Rating(assessment_id=found, rater="lee", score=5))
        session.add(Annotation(assessment_id=found, canonical="M AY", perceived="M AA"))
        counts = {"cells": b"", "word_count": 3, "word_errors": 0}
        session.add(SoundCounts(assessment_id=found, source="human", **counts))
    return found


def token_for(service, app, learner):
    return service.client(app.post("/v1/tokens", json={"learner": learner}).json()["token"])


def export(client, learner="ana"):
    archive = ZipFile(io.BytesIO(client.get(f"/v1/learners/{learner}/export").content))
    return {name: archive.read(name) for name in archive.namelist()}


def tables_in_use(service):
    with service.store.session() as session:
        return {
            name
            for name, table in Table.metadata.tables.items()
            if session.scalar(select(func.count()).select_from(table))
        }


def test_deleting_an_assessment_leaves_only_its_learner(service):
    address = f"/v1/assessments/{add_with_everything(service, learner='ana')}"
    assert service.admin.delete(address).status_code == 204
    assert service.admin.get(address).status_code == 404
    assert tables_in_use(service) - NOT_ABOUT_LEARNERS == {"learners"}
    assert service.stored_audio() == []


def test_deleting_a_learner_leaves_nothing_even_with_a_job_in_flight(service):
    app = service.as_role("app")
    add_with_everything(service, app, learner="ana/lopez", class_id="7b")
    token = token_for(service, app, "ana/lopez")
    upload(token)
    with service.store.transaction() as session:
        (in_flight,) = claim(session, "test", 1, 600)

    assert app.delete("/v1/learners/ana%2Flopez").status_code == 204
    with service.store.transaction() as session:
        assert not finish(session, in_flight, SCORED)
    assert upload(token).status_code == 401
    assert tables_in_use(service) <= NOT_ABOUT_LEARNERS
    assert service.stored_audio() == []
    assert not service.data_holds("secret garden")
    assert not service.data_holds("ana/lopez")
    with service.store.session() as session:
        assert set(session.scalars(select(Deletion.learner_id))) == {None}


def test_an_app_deletes_only_what_it_submitted(service):
    app = service.as_role("app")
    service.add(SCORED, app, learner="ana")
    others = service.add(SCORED, learner="ana")
    assert service.as_role("app").delete("/v1/learners/ana").status_code == 404
    assert app.delete("/v1/learners/ana").status_code == 204
    assert service.stored_audio() == [others]
    assert service.admin.get(f"/v1/assessments/{others}").status_code == 200


def test_an_app_cannot_delete_a_learner_whom_someone_else_knows(service):
    app, other_app, teacher = (service.as_role(role) for role in ["app", "app", "teacher"])
    service.add(SCORED, app, learner="renamed", class_id="8a")
    service.admin.patch("/v1/learners/renamed", json={"name": "Ren"})
    teacher.delete(f"/v1/assessments/{service.add(SCORED, teacher, learner='met', class_id='7b')}")
    teacher.post("/v1/classes/7b/roster", json=[{"learner": "listed"}])
    others_token = token_for(service, other_app, "signed-in")

    for learner in ["renamed", "met", "listed", "signed-in"]:
        own_token = token_for(service, app, learner)
        assert app.delete(f"/v1/learners/{learner}").status_code == 204
        assert own_token.get("/v1/me").status_code == 401
        assert service.admin.get(f"/v1/learners/{learner}").status_code == 200
    assert service.stored_audio() == []
    assert teacher.get("/v1/classes/7b/summary").json()["members"] == ["listed", "met"]
    assert others_token.get("/v1/me").status_code == 200
    assert service.admin.delete("/v1/learners/listed").status_code == 204
    assert service.admin.get("/v1/learners/listed").status_code == 404


def test_naming_a_learner_tells_an_app_nothing_about_them(service):
    """Every route answers alike for a learner with a full record and for one who is new."""
    add_with_everything(service, learner="ana", class_id="7b", exercise="story")
    service.admin.patch("/v1/learners/ana", json={"name": "Ana Souza", "first_language": "Tupi"})
    app = service.as_role("app")
    paths = service.anonymous.get("/openapi.json").json()["paths"]

    def all_that_it_reads(learner):
        token = token_for(service, app, learner)
        service.add(SCORED, token)
        answers = {}
        for name, client in [("app", app), ("token", token)]:
            answers[name, "export"] = export(client, learner)["learner.json"].decode()
            answers[name, "listed"] = str(
                len(client.get("/v1/assessments", params={"learner": learner}).json()["items"])
            )
            for path in paths:
                if "{learner_id}" in path and "get" in paths[path] and "export" not in path:
                    answers[name, path] = client.get(path.format(learner_id=learner)).text
        answers["me"] = token.get("/v1/me").text
        return {asked: said.replace(f'"{learner}"', "") for asked, said in answers.items()}

    assert all_that_it_reads("ana") == all_that_it_reads("nobody-yet")
    profile = json.loads(export(service.admin)["learner.json"])
    assert (profile["name"], profile["classes"]) == ("Ana Souza", ["7b"])


def test_an_export_holds_all_that_the_caller_may_see(service):
    app = service.as_role("app")
    found = add_with_everything(service, app, learner="ana", class_id="7b")
    others = service.add(SCORED, learner="ana")
    service.add(SCORED, app, learner="bo")

    files = export(app)
    assert set(files) == {"learner.json", f"assessments/{found}.json", f"assessments/{found}.wav"}
    assert files[f"assessments/{found}.wav"] == tone()
    record = json.loads(files[f"assessments/{found}.json"])
    assert record["report"] == SCORED.model_dump(mode="json")
    assert record["annotation"]["perceived"] == "M AA"
    assert [(rating["score"], "rater" in rating) for rating in record["ratings"]] == [(5, False)]
    assert f"assessments/{others}.json" in export(service.admin)
    assert service.as_role("teacher").get("/v1/learners/ana/export").status_code == 404


def test_scores_outlive_the_audio(make_service, database_url):
    service = make_service(database_url=database_url, audio_retention_days=30)
    old, unscored = service.add(SCORED), upload(service.admin).json()["id"]
    with service.store.transaction() as session:
        session.execute(update(Assessment).values(created_at=now() - timedelta(days=31)))
    recent = service.add(SCORED)

    remove_expired(service.store)
    assert service.stored_audio() == sorted([unscored, recent])
    answer = service.admin.get(f"/v1/assessments/{old}").json()
    assert (answer["audio_kept"], answer["report"]["status"]) == (False, "scored")
    assert service.admin.get(f"/v1/assessments/{old}/audio").json()["code"] == "audio_gone"


def test_audio_left_by_a_crash_is_removed(service):
    store = service.store
    store.audio.put("abandoned", io.BytesIO(tone()))
    store.audio.put("arriving", io.BytesIO(tone()))
    with store.transaction() as session:
        session.add(LooseAudio(name="abandoned"))
        session.add(LooseAudio(name="arriving", remove_at=now() + timedelta(minutes=30)))
    remove_expired(store)
    assert service.stored_audio() == ["arriving"]


def test_an_app_deletes_a_learner_of_whom_it_has_nothing_left(service):
    app = service.as_role("app")
    app.delete(f"/v1/assessments/{service.add(SCORED, app, learner='ana', class_id='7b')}")
    token_for(service, app, "bo")
    with service.store.transaction() as session:
        session.execute(update(Token).values(expires_at=now() - timedelta(seconds=1)))
    remove_expired(service.store)

    for learner in ["ana", "bo"]:
        assert app.delete(f"/v1/learners/{learner}").status_code == 204
    assert tables_in_use(service) <= NOT_ABOUT_LEARNERS


def store_with_no_row(service, count):
    # A file's time can lag the clock by a few milliseconds, and so seem older than the first key.
    with service.store.transaction() as session:
        session.execute(update(Key).values(created_at=now() - timedelta(minutes=1)))
    names = [new_id() for _ in range(count)]
    for name in names:
        service.store.audio.put(name, io.BytesIO(tone()))
    return names


def test_audio_that_a_restore_left_without_its_row_is_erased(service):
    kept = service.add(SCORED, learner="ana")
    service.admin.delete(f"/v1/assessments/{service.add(SCORED, learner='bo')}")
    (orphan,) = store_with_no_row(service, 1)
    find_orphaned_audio(service.store)
    remove_expired(service.store)
    assert service.stored_audio() == sorted([kept, orphan])
    with service.store.session() as session:
        assert session.get(LooseAudio, orphan).remove_at <= now() + ORPHANS_KEPT
    service.admin.delete("/v1/learners/bo")
    assert service.stored_audio() == [kept]


def test_another_databases_audio_is_left_alone(service, monkeypatch):
    monkeypatch.setattr("wellheard_app.privacy.housekeeping.MAX_PLAUSIBLE_ORPHANS", 2)
    (older,) = store_with_no_row(service, 1)
    os.utime(next(service.store.settings.data_dir.glob(f"audio/*/{older}")), (0, 0))
    find_orphaned_audio(service.store)
    store_with_no_row(service, 3)
    find_orphaned_audio(service.store)
    assert "loose_audio" not in tables_in_use(service)


def test_a_running_service_keeps_house_by_itself(sqlite_service, tmp_path):
    store = sqlite_service.store
    (orphan,) = store_with_no_row(sqlite_service, 1)
    store.audio.put("abandoned", io.BytesIO(tone()))
    with store.transaction() as session:
        session.add(LooseAudio(name="abandoned"))

    def noted():
        return store.read(lambda session: session.scalars(select(LooseAudio.name)).all())

    with Deployment(tmp_path, stand_in=True):
        eventually(lambda: noted() == [orphan])
    assert sqlite_service.stored_audio() == [orphan]


def test_a_long_reader_delays_only_the_removal_of_the_last_traces(sqlite_service):
    store, sent = sqlite_service.store, add_with_everything(sqlite_service)
    with closing(sqlite3.connect(store.engine.url.database, autocommit=False)) as backup:
        backup.execute("SELECT count(*) FROM assessments").fetchall()
        assert sqlite_service.admin.delete(f"/v1/assessments/{sent}").elapsed.total_seconds() < 20
    remove_expired(store)
    assert not sqlite_service.data_holds("secret garden")
