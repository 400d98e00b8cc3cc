"""Fills a service with recordings whose measures are simulated, and scored as a worker would."""

from types import SimpleNamespace

import numpy as np

from tests.simulated_school import draw_measures, rated_school
from wellheard.report import Phone, Report, Word
from wellheard.scoring.regression import default_regression
from wellheard_app.platform.changes import next_change
from wellheard_app.tables import Assessment, Learner

NO_ASSESSOR = SimpleNamespace(batch_size=1, regression=default_regression(), listener_model="none")


def report_of(measures, **fields):
    model = default_regression()
    return Report(
        status="scored",
        duration_s=3,
        comprehensibility=model.apply(measures, model.extractor),
        measures=measures,
        **{"extractor": model.extractor} | fields,
    )


def reports_weakest_first(count):
    drawn = draw_measures(np.random.default_rng(0), count, model=default_regression())
    return sorted(map(report_of, drawn), key=lambda report: report.comprehensibility.score)


def saying_s_for_th(report):
    times = {"start_s": 0, "end_s": 1}
    phone = Phone(phone="TH", ipa="θ", score=5, error="substituted", heard="S", **times)
    word = Word(text="think", score=40, error="mispronounced", phones=[phone], **times)
    return report.model_copy(update={"words": [word] * 20})


def add_rated(service, count, seed=0, exercise=None, **raters):
    """Stores the recordings directly, for speed, and sends their ratings through the API."""
    recordings = rated_school(seed, count, model=default_regression(), **raters)
    ratings = []
    with service.store.transaction() as session:
        change = next_change(session)
        session.add_all(Learner(id=f"{seed}-{each.learner}") for each in recordings)
        session.flush()
        for number, recording in enumerate(recordings):
            report = report_of(recording.measures)
            assessment = Assessment(
                id=f"{seed}-{number}",
                state="done",
                change=change,
                learner_id=f"{seed}-{recording.learner}",
                exercise=exercise,
                duration_s=3,
                score=report.comprehensibility.score,
                measures=report.measures,
                extractor=report.extractor,
                report=report.model_dump(mode="json"),
            )
            session.add(assessment)
            for rater, score in recording.ratings.items():
                ratings.append({"assessment": assessment.id, "rater": rater, "score": score})
    assert service.admin.post("/v1/ratings", json=ratings).json() == {"saved": len(ratings)}
    return ratings


def retrain(service, **request):
    started = service.admin.post("/v1/admin/retrain", json=request or None)
    assert (started.status_code, started.json()["state"]) == (202, "queued")
    service.work(NO_ASSESSOR)
    job = service.admin.get(f"/v1/admin/retrain/{started.json()['id']}").json()
    assert job["state"] == "done", job
    return job


def post_csv(client, path, text):
    return client.post(path, content=text.encode(), headers={"Content-Type": "text/csv"})
