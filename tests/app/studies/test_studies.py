import pytest
from sqlalchemy import update

from tests.app.in_process import upload
from tests.sample_reports import sample_report
from wellheard.study.analysis import run_study
from wellheard_app.studies import job as study_job
from wellheard_app.studies import service as studies
from wellheard_app.tables import Learner
from wellheard_workers.worker import Worker

TEXT = "I really think we can finish the work today."
# A recogniser with a taste for real sentences can hear "think" in "sink", but not the reverse.
MISREAD = TEXT.replace("think", "sink")


def start(service, **wanted):
    response = service.admin.post("/v1/admin/studies", json=wanted or None)
    assert response.status_code == 202, response.text
    return f"/v1/admin/studies/{response.json()['id']}"


def test_a_study_hears_stored_recordings_and_yields_to_uploads(
    service, assessor, clips, monkeypatch
):
    monkeypatch.setattr(study_job, "SLICE_SECONDS", 0)
    audio = (clips / "think.opus").read_bytes()
    report = sample_report(MISREAD, {("sink", "S"): "F"})
    first, _, lost = (
        service.add(report, audio=audio, learner=name, text=MISREAD) for name in ("ana", "bo", "cy")
    )
    service.store.audio.remove(lost)
    with service.store.transaction() as session:
        session.execute(update(Learner).values(first_language="Thai"))
    labels = {"canonical": "S IH NG K", "perceived": "T IH NG K"}
    service.admin.post(f"/v1/assessments/{first}/annotations", json=labels)
    url, worker = start(service), Worker("test", service.store, assessor)

    worker.serve_once()
    assert service.admin.get(url).json()["progress"] == {"done": 1, "total": 3}
    assert service.admin.get(f"{url}/page").status_code == 409
    waiting = upload(service.as_role("app"), audio, learner="late", text=TEXT).json()["id"]
    worker.serve_once()
    assert service.admin.get(f"/v1/assessments/{waiting}").json()["state"] == "done"
    assert service.admin.get(url).json()["state"] != "done"

    service.work(assessor)
    study = service.admin.get(url).json()["study"]
    heard = {
        row["source"]: (row["group"], row["count"], row["substitute"])
        for row in study["phones"]
        if row["phone"] == "S"
    }
    assert heard == {
        "asr": ("Thai", 2, "TH"),
        "human": ("Thai", 1, "T"),
        "wellheard": ("Thai", 3, "F"),
    }
    assert [prompt["text"] for prompt in study["prompts"]] == [MISREAD]
    assert study["notes"] == ["The recogniser could not read 1 stored recordings."]
    assert service.admin.get(f"/v1/assessments/{first}").json()["report"]["listener"] is None
    assert "Speaker ana" in service.admin.get(f"{url}/page").text

    again = start(service, recorded_before=service.admin.get(url).json()["created_at"])
    service.work(assessor)
    assert service.admin.get(again).json()["progress"] == {"done": 1, "total": 1}


def add_three_learners(service):
    """Only Ana, of the two in 7b, says F for TH. Returns the id of her recording."""
    for learner, class_id in [("bo", "7b"), ("cy", "8a")]:
        service.add(sample_report(TEXT), learner=learner, class_id=class_id)
    anas = sample_report(TEXT, {("think", "TH"): "F"})
    return service.add(anas, learner="ana-ruiz", class_id="7b")


def heard_for_th(service, url):
    (group,) = service.admin.get(url).json()["study"]["groups"]
    return group["matrix"]["TH"]


@pytest.mark.parametrize("deleted", ["learners/ana-ruiz", "assessments/{recording}"])
def test_what_is_deleted_leaves_a_study_and_its_totals(service, assessor, deleted):
    recording = add_three_learners(service)
    url, other_url = start(service, **{"class": "7b"}), start(service, **{"class": "8a"})
    service.work(assessor)
    assert heard_for_th(service, url) == {"TH": 1, "F": 1}

    service.admin.delete(f"/v1/{deleted.format(recording=recording)}")
    assert service.admin.get(url).json()["study"] is None
    assert heard_for_th(service, other_url) == {"TH": 1}
    service.work(assessor)
    assert heard_for_th(service, url) == {"TH": 1}
    assert "ana-ruiz" not in service.admin.get(url).text + service.admin.get(f"{url}/page").text


def test_a_learner_deleted_while_a_study_is_summed_is_not_in_it(service, assessor, monkeypatch):
    def delete_then_sum(*arguments, **options):
        service.admin.delete("/v1/learners/ana-ruiz")
        return run_study(*arguments, **options)

    add_three_learners(service)
    monkeypatch.setattr("wellheard.study.analysis.run_study", delete_then_sum)
    url = start(service, **{"class": "7b"})
    service.work(assessor)
    assert heard_for_th(service, url) == {"TH": 1}


def test_a_study_is_listed_until_it_is_deleted(sqlite_service):
    admin, url = sqlite_service.admin, start(sqlite_service)
    assert len(admin.get("/v1/admin/studies").json()["items"]) == 1
    assert admin.delete(url).status_code == 204
    assert admin.get(url).status_code == 404


def test_a_study_of_nothing_says_so(sqlite_service, assessor):
    url = start(sqlite_service)
    sqlite_service.work(assessor)
    assert sqlite_service.admin.get(url).json()["error"]["code"] == "nothing_to_study"


def test_too_large_a_study_is_refused(sqlite_service, monkeypatch):
    monkeypatch.setattr(studies, "MAX_RECORDINGS", 0)
    sqlite_service.add(sample_report(TEXT), learner="ana")
    assert sqlite_service.admin.post("/v1/admin/studies").json()["code"] == "study_too_large"


def test_listener_adds_what_the_recogniser_heard(sqlite_service, assessor, clips):
    admin, audio = sqlite_service.admin, (clips / "think.opus").read_bytes()
    recording = upload(admin, audio, learner="ana", text=MISREAD, listener="true").json()["id"]
    sqlite_service.work(assessor)
    listener = admin.get(f"/v1/assessments/{recording}").json()["report"]["listener"]
    assert {"expected": "S", "heard": "TH"} in listener["alignment"]
    assert admin.get("/v1/learners/ana/sounds?source=asr").json()["recordings"] == 1
