import numpy as np
import pytest
from sqlalchemy import update

from tests.app.in_process import upload
from tests.app.school import add_rated, reports_weakest_first, retrain
from wellheard.measures.catalogue import PAPER_MEASURES
from wellheard.scoring.regression import default_regression
from wellheard_app.tables import Assessment, Model

MODELS = "/v1/admin/models"


def test_harsh_ratings_go_live_and_a_rollback_undoes_it(service):
    admin, default = service.admin, default_regression().name
    recording = service.add(reports_weakest_first(3)[1], learner="ana", class_id="7b")
    report = admin.get(f"/v1/assessments/{recording}").json()["report"]
    before = admin.get("/v1/classes/7b/summary")
    add_rated(service, 40, offsets=[-2.5, -1.5])

    job = retrain(service)
    statistics = job["statistics"]
    assert (job["model"], job["activated"]) == ("school-1", True)
    assert statistics["held_out"]["error"] < statistics["current"]["error"] / 2
    assert (statistics["ratings"], len(statistics["points"])) == (80, 40)
    assert admin.get(f"{MODELS}/school-1").json()["statistics"] == statistics

    def charted(**query):
        return admin.get("/v1/learners/ana/progress", params=query).json()["points"][0]["score"]

    reported = report["comprehensibility"]["score"]
    assert admin.get(f"/v1/assessments/{recording}").json()["report"] == report
    assert charted() == pytest.approx(reported - 2, abs=0.75)
    assert charted(model=default) == reported
    polled = admin.get(
        "/v1/classes/7b/summary",
        params={"since": before.json()["cursor"]},
        headers={"If-None-Match": before.headers["etag"]},
    )
    assert polled.json()["learners"][0]["latest"]["score"] == charted()

    assert not retrain(service)["activated"]
    assert admin.post(f"{MODELS}/school-2/activate").json()["live"] == "school-2"
    assert admin.post(f"{MODELS}/{default}/activate").json()["live"] == default
    back = [admin.post(f"{MODELS}/rollback").json()["live"] for _ in range(3)]
    assert back == ["school-2", "school-1", default]
    assert admin.post(f"{MODELS}/rollback").json()["code"] == "nothing_to_roll_back"
    assert charted() == reported


def test_no_retraining_keeps_the_id_of_a_deleted_learner(sqlite_service):
    service = sqlite_service
    service.add(reports_weakest_first(1)[0], learner="ana-ruiz")
    add_rated(service, 40, offsets=[-2])
    learners = service.admin.get("/v1/assessments", params={"limit": 500}).json()["items"]
    assert retrain(service, learners=[each["learner"] for each in learners])["activated"]

    assert service.admin.delete("/v1/learners/ana-ruiz").status_code == 204
    assert not service.data_holds("ana-ruiz")
    assert service.admin.get(MODELS).json()["live"] == "school-1"


def test_too_few_or_shuffled_ratings_change_nothing(sqlite_service):
    service = sqlite_service
    assert "has 0 from 0" in retrain(service)["message"]
    ratings = add_rated(service, 12, offsets=[-2])
    job = retrain(service)
    assert (job["model"], job["activated"]) == (None, False)
    assert "at least 8 more" in job["message"]

    ratings += add_rated(service, 40, seed=1, offsets=[-2])
    scores = np.random.default_rng(0).permutation([each["score"] for each in ratings])
    shuffled = [each | {"score": score} for each, score in zip(ratings, scores, strict=True)]
    service.admin.post("/v1/ratings", json=shuffled)
    assert "did not clearly predict" in retrain(service)["message"]
    listed = service.admin.get(MODELS).json()
    assert (listed["live"], listed["rated_recordings"]) == (default_regression().name, 52)


def test_the_papers_three_studies(service):
    add_rated(service, 40, exercise="picture", offsets=[-2, -2])
    add_rated(service, 25, seed=1, exercise="interview", offsets=[-2, -2])
    job = retrain(service, method="paper", exercises=["picture"], activate=False)
    assert [row["measure"] for row in job["statistics"]["coefficients"]] == list(PAPER_MEASURES)
    assert (job["statistics"]["recordings"], job["activated"]) == (40, False)

    def evaluate(**selection):
        return service.admin.post(f"{MODELS}/school-1/evaluate", json=selection).json()

    interview = evaluate(exercises=["interview"])
    predicted, rated = zip(*(point.values() for point in interview["points"]), strict=True)
    assert interview["recordings"] == 25
    assert interview["r"] == pytest.approx(np.corrcoef(predicted, rated)[0, 1], abs=0.01)
    assert evaluate(learners=["1-learner-3"])["r"] is None
    assert evaluate(raters=["rater-0"])["rater_agreement"] is None
    service.admin.post("/v1/classes", json={"id": "7b"})
    service.admin.post("/v1/classes/7b/roster", json=[{"learner": "0-learner-1"}])
    assert evaluate(classes=["7b"])["recordings"] == 1
    assert evaluate(rated_after="2999-01-01")["code"] == "no_ratings"
    assert evaluate(exercise="interview")["code"] == "invalid_request"


def test_a_model_from_another_extractor_is_never_applied(sqlite_service):
    service = sqlite_service
    add_rated(service, 40, offsets=[-2])
    assert retrain(service)["activated"]
    with service.store.transaction() as session:
        model = session.get(Model, 1)
        model.regression = model.regression | {"extractor": "earlier"}
    listed = service.admin.get(MODELS).json()
    assert (listed["live"], listed["items"][0]["usable"]) == (default_regression().name, False)
    for action in ("activate", "evaluate"):
        assert service.admin.post(f"{MODELS}/school-1/{action}").status_code == 409


def test_the_next_upload_uses_the_new_model_with_no_restart(sqlite_service, assessor, clips):
    service = sqlite_service

    def score():
        sent = upload(service.admin, (clips / "kitchen.opus").read_bytes()).json()
        service.work(assessor)
        report = service.admin.get(f"/v1/assessments/{sent['id']}").json()["report"]
        return report["comprehensibility"]

    before = score()
    add_rated(service, 60, offsets=[-3])
    retrain(service)
    after = score()
    assert after["model"] == "school-1"
    assert after["score"] < before["score"] - 1


def test_old_measures_are_left_out_until_they_are_extracted_again(service, assessor, clips):
    admin, audio = service.admin, (clips / "kitchen.opus").read_bytes()
    old = reports_weakest_first(1)[0].model_copy(update={"extractor": "earlier"})
    speech, lost, expired = (service.add(old, audio=audio, learner="ana") for _ in range(3))
    service.add(old, learner="ana", class_id="7b")  # A tone, which no longer gets a score.
    service.store.audio.remove(lost)
    with service.store.transaction() as session:
        session.execute(update(Assessment).filter_by(id=expired).values(audio_kept=False))
    admin.post("/v1/ratings", json={"assessment": speech, "score": 5})

    def state():
        listed, progress = admin.get(MODELS).json(), admin.get("/v1/learners/ana/progress").json()
        return listed["stale_recordings"], listed["rated_recordings"], progress["left_out"]

    assert state() == (3, 0, 4)
    cursor = admin.get("/v1/classes/7b/summary").json()["cursor"]
    job_id = admin.post("/v1/admin/extract").json()["id"]
    service.work(assessor)
    job = admin.get(f"/v1/admin/extract/{job_id}").json()
    assert (job["state"], job["extracted"], job["skipped"]) == ("done", 1, 2)
    assert state() == (2, 1, 3)
    (ana,) = admin.get("/v1/classes/7b/summary", params={"since": cursor}).json()["learners"]
    assert ana["recent_scores"] == [assessor.assess(audio).comprehensibility.score]
    assert admin.get(f"/v1/assessments/{speech}").json()["report"] == old.model_dump(mode="json")
