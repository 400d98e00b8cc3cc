import json

import numpy as np
import pytest

from tests.app.in_process import upload
from tests.app.school import add_rated, reports_weakest_first, retrain
from wellheard.measures.catalogue import PAPER_MEASURES
from wellheard.scoring.regression import default_regression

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
    stale_page = admin.post(f"{MODELS}/rollback", json={"live": "school-2"})
    assert stale_page.json()["code"] == "live_model_changed"
    back = [admin.post(f"{MODELS}/rollback").json()["live"] for _ in range(3)]
    assert back == ["school-2", "school-1", default]
    assert admin.post(f"{MODELS}/rollback").json()["code"] == "nothing_to_roll_back"
    assert charted() == reported


def test_no_retraining_keeps_the_id_of_a_deleted_learner(service):
    service.add(reports_weakest_first(1)[0], learner="ana-ruiz")
    add_rated(service, 40, offsets=[-2])
    learners = service.admin.get("/v1/assessments", params={"limit": 500}).json()["items"]
    assert retrain(service, learners=[each["learner"] for each in learners])["activated"]

    assert service.admin.delete("/v1/learners/ana-ruiz").status_code == 204
    assert not service.data_holds("ana-ruiz")
    assert service.admin.get(MODELS).json()["live"] == "school-1"


def test_too_few_or_shuffled_ratings_change_nothing(service):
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


def test_the_next_upload_uses_the_new_model_with_no_restart(service, assessor, clips):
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


def test_a_deleted_learners_points_leave_the_plots(service):
    ratings = add_rated(service, 40, offsets=[-2])
    job = retrain(service)
    service.admin.delete("/v1/learners/0-learner-7")
    left = service.admin.get(f"{MODELS}/school-1").json()["statistics"]["points"]
    (gone,) = [point for point in job["statistics"]["points"] if point not in left]
    assert gone["rated"] == pytest.approx(ratings[7]["score"], abs=0.01)
    assert (
        service.admin.get(f"/v1/admin/retrain/{job['id']}").json()["statistics"]["points"] == left
    )
    assert not service.data_holds(json.dumps(gone, separators=(",", ":")))
