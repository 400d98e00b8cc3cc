import io
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from sqlalchemy import func, select, update

from tests.app.in_process import upload
from tests.app.servers import eventually
from wellheard.audio.decoding import SAMPLE_RATE, decode
from wellheard_app.privacy.housekeeping import remove_expired
from wellheard_app.speech import service as speech
from wellheard_app.tables import Job, Speech, Ticket, now


def say(client, text="Good morning.", **options):
    return client.post("/v1/speech", json={"text": text} | options)


def rows(service, table):
    return service.store.read(lambda db: db.scalar(select(func.count()).select_from(table)))


def test_a_text_is_said_once_for_all_who_ask_and_forgotten_in_time(service, assessor):
    recording = upload(service.admin).json()["id"]
    with ThreadPoolExecutor() as pool:
        asked = [pool.submit(say, service.as_role("app")) for _ in range(3)]
        eventually(lambda: rows(service, Ticket) == 2)
        service.work(assessor)
    (mp3,) = {each.result().raise_for_status().content for each in asked}
    assert 0.5 < len(decode(io.BytesIO(mp3))) / SAMPLE_RATE < 3
    assert service.admin.get(f"/v1/assessments/{recording}").json()["state"] == "done"
    again = say(service.admin)
    assert (again.content, again.headers["Content-Type"]) == (mp3, "audio/mpeg")

    with service.store.transaction() as session:
        long_ago = now() - timedelta(days=31)
        session.execute(update(Speech).values(created_at=long_ago))
        session.execute(update(Job).values(finished_at=long_ago))
    remove_expired(service.store)
    assert (rows(service, Speech), rows(service, Job)) == (0, 0)


@pytest.mark.parametrize(
    ("asked", "cause"),
    [
        ({"text": "word " * 201}, "1000 characters"),
        ({"text": "777,777 " * 100}, "sounds when it is said"),
        ({"text": "wind[W AYE N D]"}, "not an ARPAbet phone"),
        ({"text": "?"}, "no words"),
        ({"speed": 9}, "speed"),
    ],
)
def test_a_bad_request_is_refused_before_it_is_queued(sqlite_service, asked, cause):
    refusal = say(sqlite_service.admin, **asked)
    assert refusal.status_code == 422
    assert cause in refusal.json()["detail"]
    assert rows(sqlite_service, Ticket) == 0


def test_one_caller_cannot_fill_the_queue(sqlite_service, monkeypatch):
    monkeypatch.setattr(speech, "WAIT_S", 0)
    app = sqlite_service.as_role("app")
    codes = [say(app, str(number)).json()["code"] for number in range(11)]
    assert codes == ["voice_not_ready"] * 10 + ["too_many_queued"]
    assert say(sqlite_service.admin).json()["code"] == "voice_not_ready"


def test_texts_count_towards_the_share_of_a_key_and_its_tokens(make_service, monkeypatch):
    monkeypatch.setattr(speech, "WAIT_S", 0)
    service = make_service(max_queue=8)
    app = service.as_role("app")
    for learner in "abcdefgh":
        token = app.post("/v1/tokens", json={"learner": learner}).json()["token"]
        say(service.client(token), learner)
    assert rows(service, Ticket) == 4
    assert upload(service.as_role("app")).status_code == 202


def test_a_missing_voice_is_named(make_service, assessor, tmp_path):
    service = make_service(voice_model=str(tmp_path))
    with ThreadPoolExecutor() as pool:
        asked = pool.submit(say, service.admin)
        eventually(lambda: rows(service, Ticket))
        service.work(assessor)
    assert (asked.result().status_code, asked.result().json()["code"]) == (503, "model_unavailable")
