import io
import threading
import wave
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import select

from tests.app.in_process import SCORED, tone, upload
from wellheard import AudioError
from wellheard_app.assessments.playback import audio_file
from wellheard_app.assessments.requests import request_for
from wellheard_app.assessments.results import finish
from wellheard_app.tables import Assessment, Ticket


def listed(client, **filters):
    response = client.get("/v1/assessments", params=filters)
    assert response.status_code == 200, response.text
    return response.json()


def ids(page):
    return [item["id"] for item in page["items"]]


def test_an_upload_is_answered_as_it_was_sent(service):
    sent = {"text": "I think so", "learner": "ana/b é", "class": "7b", "exercise": "<b>1</b>"}
    response = upload(
        service.admin, **sent, recorded_at="2026-03-01T10:00:00+02:00", metadata='{"a": ["é"]}'
    )
    assert response.status_code == 202
    answer = response.json()
    assert sent.items() <= answer.items()
    assert answer["recorded_at"] == "2026-03-01T08:00:00Z"
    assert (answer["state"], answer["report"], answer["metadata"]) == ("queued", None, {"a": ["é"]})
    assert service.admin.get(response.headers["Location"]).json() == answer

    service.finish(answer["id"], SCORED)
    done = service.admin.get(response.headers["Location"]).json()
    assert (done["state"], done["report"]) == ("done", SCORED.model_dump(mode="json"))


def test_a_failure_names_its_cause(sqlite_service):
    failed = sqlite_service.add(AudioError("not_audio", "No."))
    answer = sqlite_service.admin.get(f"/v1/assessments/{failed}").json()
    assert (answer["state"], answer["error"]) == ("failed", {"code": "not_audio", "message": "No."})


def test_a_bad_upload_is_refused_by_cause_and_leaves_nothing(service):
    for fields, status, code in [
        ({"audio": b""}, 422, "empty_audio"),
        ({"audio": b"my homework" * 50}, 415, "not_audio"),
        ({"audio": tone(601, rate=100)}, 413, "audio_too_long"),
        ({"listener": "true"}, 422, "text_required"),
        ({"metadata": "[1]"}, 422, "bad_metadata"),
        ({"metadata": '{"a": NaN}'}, 422, "bad_metadata"),
        ({"metadata": '{"a": "\\ud800"}'}, 422, "bad_metadata"),
        ({"metadata": '{"a":' + "[" * 5000 + "]" * 5000 + "}"}, 422, "bad_metadata"),
        ({"learner": "x" * 101}, 422, "invalid_request"),
        ({"learner": "a\0b"}, 422, "invalid_request"),
        ({"text": "I think\0so"}, 422, "invalid_request"),
        ({"recorded_at": "0001-01-01T00:00:00+05:00"}, 422, "invalid_request"),
        ({"learner_id": "ana"}, 422, "invalid_request"),
        ({"wait": "nan"}, 422, "invalid_request"),
    ]:
        response = upload(service.admin, **fields)
        assert (response.status_code, response.json()["code"]) == (status, code), fields
        assert response.headers["Content-Type"] == "application/problem+json"
    assert listed(service.admin)["items"] == []
    assert service.stored_audio() == []


def test_a_blank_field_is_no_field(sqlite_service):
    fields = ["text", "learner", "class", "exercise", "listener", "recorded_at", "metadata"]
    fields += ["choices", "prompt", "accent"]
    answer = upload(sqlite_service.admin, **dict.fromkeys(fields, "")).json()
    assert [name for name in fields if answer[name]] == ["recorded_at", "accent"]


def test_a_slip_in_a_request_is_named(sqlite_service):
    api = sqlite_service.admin
    for response, named in [
        (api.post("/v1/assessments", files={"audio": (None, "a.wav")}), "audio=@FILE"),
        (api.post("/v1/assessments", content=tone()), "audio"),
        (api.get("/v1/assessments?clas=7b"), "clas"),
        (api.post("/v1/tokens", json={"learner": "ana", "expires_in": 60}), "expires_in"),
        (api.post("/v1/tokens", content='{"learner": "ana"}'), "Content-Type"),
    ]:
        assert response.is_client_error
        assert named in response.json()["detail"]


def test_a_retry_with_the_same_key_gets_the_same_assessment(service):
    def send(client=service.admin, **fields):
        return upload(client, headers={"Idempotency-Key": "lesson-4"}, **fields)

    with ThreadPoolExecutor(6) as pool:
        (only,) = {answer.json()["id"] for answer in pool.map(lambda _: send(), range(6))}
    assert ids(listed(service.admin)) == service.stored_audio() == [only]
    service.finish(only, SCORED)
    assert send().json()["report"]["status"] == "scored"

    for changed in [send(audio=tone(0.3)), send(learner="ana")]:
        assert (changed.status_code, changed.json()["code"]) == (422, "idempotency_key_reused")
    assert send(service.as_role("app")).json()["id"] != only


def test_pages_hold_each_match_once_and_newest_first(service):
    times = [f"2026-01-0{day}T00:00:00Z" for day in [3, 1, 2, 2, 2]]
    sent = {service.add(SCORED, learner="ana", recorded_at=time): time for time in times}
    other = upload(service.admin, learner="bo", class_id="7b", exercise="e1").json()["id"]

    pages = [listed(service.admin, learner="ana", limit=2)]
    while pages[-1]["more"]:
        pages.append(listed(service.admin, learner="ana", limit=2, page=pages[-1]["next"]))
    seen = [found for page in pages for found in ids(page)]
    assert seen == sorted(sent, key=lambda found: (sent[found], found), reverse=True)

    for only_other in [{"class": "7b"}, {"exercise": "e1"}, {"state": "queued"}]:
        assert ids(listed(service.admin, **only_other)) == [other]
    assert len(ids(listed(service.admin, recorded_after=times[2], recorded_before=times[0]))) == 3


def test_a_poll_gives_what_changed_and_otherwise_304(service):
    first, second, third = (upload(service.admin).json()["id"] for _ in range(3))
    cursor = listed(service.admin)["cursor"]
    quiet = service.admin.get("/v1/assessments", params={"since": cursor})
    unless = {"If-None-Match": quiet.headers["ETag"]}
    assert service.admin.get(quiet.url, headers=unless).status_code == 304

    for finished in [third, first, second]:
        service.finish(finished, SCORED)
    assert service.admin.get(quiet.url, headers=unless).status_code == 200
    start = listed(service.admin, since=cursor, limit=2)
    rest = listed(service.admin, since=start["cursor"], limit=2)
    assert (ids(start), start["more"], ids(rest)) == ([third, first], True, [second])
    assert ids(listed(service.admin, since=rest["cursor"])) == []


def test_a_poll_never_skips_a_result_that_is_slow_to_commit(service):
    slow, quick = (upload(service.admin).json()["id"] for _ in range(2))
    cursor = listed(service.admin)["cursor"]
    overtaker = threading.Thread(target=service.finish, args=(quick, SCORED))
    with service.store.transaction() as session:
        ticket = session.scalars(select(Ticket).filter_by(assessment_id=slow)).one()
        finish(session, ticket, SCORED)
        session.flush()
        overtaker.start()
        overtaker.join(0.3)
        during = listed(service.admin, since=cursor)
    overtaker.join()
    after = listed(service.admin, since=during["cursor"])
    assert sorted(ids(during) + ids(after)) == sorted([slow, quick])


def test_a_wait_that_runs_out_is_answered_with_what_there_is(sqlite_service):
    response = upload(sqlite_service.admin, wait=0.05)
    assert (response.status_code, response.json()["state"]) == (202, "queued")


def test_audio_comes_back_playable_in_parts_or_as_it_was_sent(sqlite_service, clips):
    sent = (clips / "word.opus").read_bytes()
    answer = upload(sqlite_service.admin, sent).json()
    address = f"/v1/assessments/{answer['id']}/audio"
    whole = sqlite_service.admin.get(address)
    with wave.open(io.BytesIO(whole.content)) as wav:
        assert wav.getnframes() / wav.getframerate() == pytest.approx(
            answer["duration_s"], abs=0.01
        )

    asked = {"Range": "bytes=100-199", "If-Range": whole.headers["ETag"]}
    part = sqlite_service.admin.get(address, headers=asked)
    assert (part.status_code, part.content) == (206, whole.content[100:200])
    assert sqlite_service.admin.get(address, params={"original": True}).content == sent


def test_a_time_is_read_as_iso_8601_and_nothing_else(sqlite_service):
    admin = sqlite_service.admin
    for given, read in {
        "20251204": "2025-12-04T00:00:00Z",
        "20251204T101500Z": "2025-12-04T10:15:00Z",
        "2025-W49-4 11:15+01": "2025-12-04T10:15:00Z",
    }.items():
        assert upload(admin, recorded_at=given).json()["recorded_at"] == read
    assert len(ids(listed(admin, recorded_after="20251204T1000"))) == 2
    for given, said in {
        "yesterday": "should be in ISO 8601, such as 2026-12-04T10:15:00Z",
        "1764843300": "should be in ISO 8601, such as 2026-12-04T10:15:00Z",
        "2099-01-01": "is more than a day in the future",
    }.items():
        assert upload(admin, recorded_at=given).json()["detail"] == f"recorded_at: {said}."
    assert (
        upload(admin, learner="a\tb").json()["detail"]
        == "learner: should hold no control characters."
    )


def test_the_api_checks_a_text_without_guessing_its_phones(sqlite_service, monkeypatch):
    guessed = []
    monkeypatch.setattr(
        "wellheard.text.words.pronounce", lambda readings, *_: guessed.extend(readings) or ()
    )
    assert upload(sqlite_service.admin, text="Zorblatt met Quinxel").status_code == 202
    assert upload(sqlite_service.admin, text="wind[W Q]").json()["code"] == "bad_pronunciation"
    assert guessed == []


def test_a_recording_is_decoded_once_for_all_its_parts_until_it_is_deleted(sqlite_service):
    admin, sent = sqlite_service.admin, sqlite_service.add(SCORED)
    address = f"/v1/assessments/{sent}/audio"
    whole = admin.get(address).content
    sqlite_service.store.audio.remove(sent)
    assert admin.get(address, headers={"Range": "bytes=100-"}).content == whole[100:]
    admin.delete(f"/v1/assessments/{sent}")
    assert (admin.get(address).status_code, audio_file.cache_info().currsize) == (404, 0)


def test_choices_and_a_prompt_reach_the_library_or_are_refused_at_once(service):
    for fields, code in [
        ({"choices": ["ship"]}, "bad_choices"),
        ({"choices": ["see", "sea"]}, "bad_choices"),
        ({"choices": ["ship", "sheep"], "text": "ship"}, "bad_choices"),
        ({"choices": ["ship", "sheep " * 60]}, "bad_choices"),
        ({"choices": ["ship", "she\0ep"]}, "invalid_request"),
        ({"accent": "martian"}, "invalid_request"),
    ]:
        assert upload(service.admin, **fields).json()["code"] == code
    assert upload(service.admin, text="Hello", prompt="Your town").status_code == 422
    for fields in [{"choices": ["ship", "sheep, please"], "accent": "british"}, {"prompt": "Why?"}]:
        answer = upload(service.admin, **fields).json()
        with service.store.session() as session:
            request = request_for(session.get(Assessment, answer["id"]), service.store.audio)
        assert fields.items() <= answer.items()
        assert fields.items() <= vars(request).items()


def test_the_accent_is_the_requests_then_the_classs_then_the_settings(make_service):
    admin = make_service(accent="british").admin
    admin.post("/v1/classes", json={"id": "7b", "accent": "american"})
    uploads = [{}, {"class_id": "8a"}, {"class_id": "7b"}, {"class_id": "7b", "accent": "british"}]
    accents = [upload(admin, **fields).json()["accent"] for fields in uploads]
    assert accents == ["british", "british", "american", "british"]
