"""A school whose raters are two points harsher keeps its scale through a change of extractor."""

import io
import json
import tarfile
from statistics import fmean

import pytest
from sqlalchemy import update

from tests.app.examples import ROOT
from tests.app.in_process import upload
from tests.app.school import add_rated, reports_weakest_first, retrain, saying_s_for_th
from wellheard.report import Report
from wellheard.scoring.regression import default_regression
from wellheard_app.calibration.upgrade import adopt_extractor
from wellheard_app.tables import Assessment, Model
from wellheard_workers.worker import Worker

MODELS = "/v1/admin/models"


class NextRelease:
    """Measures on another scale, with one more measure, and a default that is a point kinder.

    A recording's "audio" is the JSON of its old measures.
    """

    batch_size, stage_seconds = 4, {}

    def __init__(self):
        old = default_regression()
        self.measured = []
        terms = [
            term.model_copy(update={"mean": 2 * term.mean, "scale": 2 * term.scale})
            for term in old.terms
        ]
        self.regression = old.model_copy(
            update={"extractor": "next", "baseline": old.baseline + 1, "terms": terms}
        )

    def assess_many(self, requests, regression=None):
        return [self.assess(json.loads(each.audio), regression) for each in requests]

    def assess(self, old, regression):
        self.measured.append(old)
        measures = {name: 2 * value for name, value in old.items()}
        score = (regression or self.regression).apply(measures, "next")
        return Report(
            status="scored",
            duration_s=3,
            comprehensibility=score,
            measures=measures,
            extractor="next",
        )


def give_audio(service, assessment_id):
    with service.store.session() as session:
        measures = session.get(Assessment, assessment_id).measures
    service.store.audio.put(assessment_id, io.BytesIO(json.dumps(measures).encode()))


def chart(client, learner="ana"):
    points = client.get(f"/v1/learners/{learner}/progress").json()["points"]
    return {point["assessment"]: point["score"] for point in points}


@pytest.fixture
def school(service):
    """Ana has three recordings, of which the first has lost its audio."""
    service.reports = reports_weakest_first(3)
    expired, *kept = (service.add(each, learner="ana", class_id="7b") for each in service.reports)
    service.rated = [each["assessment"] for each in add_rated(service, 40, offsets=[-2])]
    assert retrain(service)["activated"]
    for each in [*kept, *service.rated]:
        give_audio(service, each)
    with service.store.transaction() as session:
        session.execute(update(Assessment).filter_by(id=expired).values(audio_kept=False))
        # The school's model predates a measure.
        model = session.get(Model, 1)
        terms = sorted(model.regression["terms"], key=lambda term: abs(term["coefficient"]))
        model.regression = model.regression | {"terms": terms[1:]}
    return service


def test_the_scale_holds_before_during_and_after(school):
    admin, release, before = school.admin, NextRelease(), chart(school.admin)
    summary = admin.get("/v1/classes/7b/summary").json()
    adopt_extractor(school.store, release)
    worker, release.measured = Worker("test", school.store, release), []

    worker.serve_once()
    arrival = upload(admin, learner="bo").json()["id"]
    school.store.audio.put(arrival, io.BytesIO(json.dumps(school.reports[1].measures).encode()))
    worker.serve_once()
    reported = admin.get(f"/v1/assessments/{arrival}").json()["score"]
    assert reported == pytest.approx(list(before.values())[1], abs=0.4)
    while (models := admin.get(MODELS).json())["upgrading"]:
        assert (models["live"], chart(admin), chart(admin, "bo")) == (
            "school-1",
            before,
            {arrival: reported},
        )
        assert worker.serve_once()

    assert release.measured[-2:] in [
        [each.measures for each in school.reports[1:]][::order] for order in (1, -1)
    ]
    assert (models["live"], models["extractor"], models["stale_recordings"]) == (
        "school-2",
        "next",
        0,
    )
    assert admin.get(f"{MODELS}/school-2").json()["statistics"]["recordings"] == 40
    after = chart(admin)
    assert after == pytest.approx(before, abs=0.4)
    assert next(iter(after.items())) == next(iter(before.items()))
    (ana,) = admin.get("/v1/classes/7b/summary", params={"since": summary["cursor"]}).json()[
        "learners"
    ]
    assert ana["recent_scores"] == list(after.values())
    assert admin.post(f"{MODELS}/school-1/activate").json()["code"] == "extractor_mismatch"
    assert admin.post(f"{MODELS}/rollback").json()["live"] == release.regression.name

    release.measured = []
    school.work(release)
    assert release.measured == []


def test_the_scale_is_carried_on_when_the_rated_audio_has_expired(school):
    with school.store.transaction() as session:
        session.execute(
            update(Assessment).where(Assessment.id.in_(school.rated[10:])).values(audio_kept=False)
        )
    before = chart(school.admin)
    school.work(NextRelease())
    live = school.admin.get(f"{MODELS}/school-2").json()
    assert (live["live"], live["usable"], live["statistics"]) == (True, True, None)
    assert chart(school.admin) == pytest.approx(before, abs=0.4)


def test_a_rollback_during_an_upgrade_is_not_undone_by_it(school):
    release = NextRelease()
    adopt_extractor(school.store, release)
    school.admin.post(f"{MODELS}/rollback", json={"live": "school-1"}).raise_for_status()
    school.work(release)
    models = school.admin.get(MODELS).json()
    assert (models["live"], models["upgrading"]) == (release.regression.name, False)


def test_the_default_is_the_workers_and_not_the_shipped_one(service):
    release = NextRelease()
    service.work(release)
    sent = service.add(release.assess(reports_weakest_first(1)[0].measures, None), learner="ana")
    service.admin.post("/v1/ratings", json={"assessment": sent, "score": 5})
    models = service.admin.get(MODELS).json()
    assert (models["extractor"], models["rated_recordings"], models["upgrading"]) == (
        "next",
        1,
        False,
    )


def test_the_first_releases_data_folder_upgrades_by_itself(make_service, assessor, clips, tmp_path):
    with tarfile.open(ROOT / "tests/app/platform/stored/0001-folder.tar.xz") as archive:
        archive.extractall(tmp_path)
    facts = json.loads((tmp_path / "facts.json").read_bytes())
    service = make_service(data_dir=tmp_path)
    admin, teacher = service.client(facts["admin_key"]), service.client()
    teacher.post("/v1/session", json=facts["teacher"]).raise_for_status()

    def charts():
        return {learner: chart(admin, learner) for learner in facts["charts"]}

    def mean(charts):
        return fmean(score for own in charts.values() for score in own.values())

    assert charts() == facts["charts"]
    assert chart(teacher) == facts["charts"]["ana"]
    assert admin.get(f"/v1/admin/retrain/{facts['retraining']}").json()["statistics"]["points"]
    adopt_extractor(service.store, assessor)
    assert charts() == facts["charts"]

    arrival = upload(service.client(facts["app_key"]), (clips / "kitchen.opus").read_bytes()).json()
    service.work(assessor)
    score = admin.get(f"/v1/assessments/{arrival['id']}").json()["report"]["comprehensibility"]
    assert (score["model"], score["score"]) == (
        "school-1",
        pytest.approx(mean(facts["charts"]), abs=0.6),
    )
    models = admin.get(MODELS).json()
    assert (models["live"], models["upgrading"]) == ("school-2", False)
    assert mean(charts()) == pytest.approx(mean(facts["charts"]), abs=0.4)

    admin.delete("/v1/learners/bo")
    assert admin.get(f"{MODELS}/school-1").json()["statistics"]["points"] == []


def test_sound_counts_are_renewed_unless_a_teacher_has_corrected_them(service):
    report = saying_s_for_th(reports_weakest_first(1)[0])
    sent = {learner: service.add(report, learner=learner) for learner in ["ana", "bo"]}
    verdict = {"word": 0, "verdict": "right"}
    service.admin.post(f"/v1/assessments/{sent['ana']}/comments", json=verdict).raise_for_status()
    for each in sent.values():
        give_audio(service, each)
    service.work(NextRelease())
    ana, bo = (service.admin.get(f"/v1/learners/{each}/sounds").json()["weakest"] for each in sent)
    assert ([sound["recognised_count"] for sound in ana], bo) == ([1], [])
