import threading

import pytest

from tests.app.in_process import upload
from tests.app.school import report_of, reports_weakest_first, saying_s_for_th
from tests.sample_reports import sample_report
from wellheard.errors import WellheardError
from wellheard.measures.catalogue import MEASURES
from wellheard.report import Report
from wellheard.scoring.regression import default_regression
from wellheard.spreadsheet import read_table
from wellheard_app.assessments.results import finish
from wellheard_app.tables import Ticket

ROSTER = "/v1/classes/7b/roster"
SUMMARY = "/v1/classes/7b/summary"


def scores_of(reports):
    return [report.comprehensibility.score for report in reports]


def test_the_summary_gives_latest_trend_and_weak_sounds(service, teacher):
    teacher.post(ROSTER, json=[{"learner": "ana"}, {"learner": "bo"}])
    *reports, elsewhere = [saying_s_for_th(each) for each in reports_weakest_first(5)]
    for day, report in reversed(list(enumerate(reports, start=1))):
        class_id = "7b" if day % 2 else None
        service.add(report, learner="ana", class_id=class_id, recorded_at=f"2026-03-0{day}")
    service.add(elsewhere, learner="ana", class_id="8a")
    service.add(Report.unscorable("no_speech", "Silence."), learner="ana", class_id="7b")

    ana, bo = teacher.get(SUMMARY).json()["learners"]
    scores = scores_of(reports)
    assert ana["recent_scores"] == scores
    assert ana["latest"]["score"] == scores[-1]
    assert ana["trend"] == pytest.approx((sum(scores[2:]) - sum(scores[:2])) / 2, abs=0.01)
    (sound,) = ana["weak_sounds"]
    assert (sound["phone"], sound["substitute"], sound["count"]) == ("TH", "S", 80)
    assert (bo["latest"], bo["trend"], bo["weak_sounds"]) == (None, None, [])
    assert teacher.get("/v1/learners/ana").json()["classes"] == ["7b"]
    assert len(teacher.get("/v1/learners/ana/progress").json()["points"]) == 4


def test_the_summary_names_the_measure_that_costs_a_learner_most(sqlite_service):
    terms = default_regression().terms
    heaviest, average = max(terms, key=lambda t: t.coefficient), {t.measure: t.mean for t in terms}
    weak = average | {heaviest.measure: heaviest.mean - 3 * heaviest.scale}
    for learner, measures in [("ana", weak), ("ana", average), ("bo", average)]:
        sqlite_service.add(report_of(measures), learner=learner, class_id="7b")
    learners = sqlite_service.admin.get(SUMMARY).json()["learners"]
    assert [learner["weak_measure"] for learner in learners] == [heaviest.measure, None]


def test_a_poll_gets_only_what_changed(service, teacher):
    teacher.post(ROSTER, json=[{"learner": "ana"}, {"learner": "bo"}])
    last = teacher.get(SUMMARY)

    def poll():
        nonlocal last
        seen = {"If-None-Match": last.headers["etag"]}
        answer = teacher.get(SUMMARY, params={"since": last.json()["cursor"]}, headers=seen)
        if answer.status_code == 304:
            return None
        last = answer
        return [learner["id"] for learner in answer.json()["learners"]]

    (report,) = reports_weakest_first(1)
    assert poll() is None
    service.add(report, learner="cy", class_id="8a")
    assert poll() is None
    recording = service.add(report, learner="bo", class_id="7b")
    assert (poll(), poll()) == (["bo"], None)
    teacher.patch("/v1/learners/ana", json={"name": "Ana"})
    assert poll() == ["ana"]
    teacher.delete(f"/v1/assessments/{recording}")
    assert poll() == ["bo"]
    service.admin.post(ROSTER, json=[{"learner": "cy"}])
    assert poll() == ["cy"]
    service.add(report, learner="cy")
    assert poll() == ["cy"]
    service.admin.delete("/v1/learners/ana")
    assert (poll(), last.json()["members"]) == ([], ["bo", "cy"])


def test_a_poll_never_skips_a_result_that_commits_late(service, teacher):
    (report,) = reports_weakest_first(1)
    slow, quick = (upload(teacher, learner=name, class_id="7b").json()["id"] for name in "ab")
    cursor, seen = teacher.get(SUMMARY).json()["cursor"], set()

    def poll():
        nonlocal cursor
        summary = teacher.get(SUMMARY, params={"since": cursor}).json()
        cursor = summary["cursor"]
        seen.update(learner["latest"]["assessment"] for learner in summary["learners"])

    overtaking = threading.Thread(target=service.finish, args=(quick, report))
    with service.store.transaction() as session:
        ticket = session.query(Ticket).filter_by(assessment_id=slow).one()
        finish(session, ticket, report)
        overtaking.start()
        overtaking.join(0.3)
        poll()
    overtaking.join()
    poll()
    assert seen == {slow, quick}


def test_progress_comes_per_measure_and_per_exercise(service):
    app, reports = service.as_role("app"), reports_weakest_first(3)
    for report, exercise in zip(reports, ["story", "picture", "story"], strict=True):
        service.add(report, app, learner="ana", exercise=exercise)
    service.add(reports[0], service.as_role("app"), learner="ana", exercise="another app's")
    path = "/v1/learners/ana/progress"
    answer = app.get(path)
    progress = answer.json()
    assert [point["score"] for point in progress["points"]] == scores_of(reports)
    assert [point["measures"] for point in progress["points"]] == [r.measures for r in reports]
    assert {measure["name"] for measure in progress["measures"]} == set(MEASURES)
    assert progress["exercises"] == ["picture", "story"]
    stories = app.get(path, params={"exercise": "story"}).json()["points"]
    assert [point["score"] for point in stories] == scores_of(reports[::2])
    assert app.get(path, params={"limit": 1}).json()["points"] == progress["points"][-1:]
    assert app.get(path, headers={"If-None-Match": answer.headers["etag"]}).status_code == 304


def test_the_export_holds_this_class_alone_and_no_formula(service, teacher):
    first, second, third = reports_weakest_first(3)
    teacher.post(ROSTER, json=[{"learner": "ana", "name": "=1+1"}])
    service.add(first, learner="ana", class_id="7b", exercise="@story")
    service.add(second, class_id="7b")
    service.add(third, learner="ana", class_id="8a")
    export = teacher.get("/v1/classes/7b/export")
    assert ",'=1+1,,'@story," in export.text
    rows = list(read_table(export.content, ("learner", "live_score", "fluency")))
    assert [row["learner"] for row in rows] == ["ana", ""]
    assert [row.number("live_score") for row in rows] == scores_of([first, second])
    assert rows[0].number("fluency") == round(first.measures["fluency"], 3)


def test_recordings_with_no_score_are_counted_and_exported(service, teacher):
    one_word = sample_report("think").model_copy(update={"comprehensibility": None})
    for outcome in [one_word, Report.unscorable("no_speech", ""), WellheardError("not_audio", "")]:
        service.add(outcome, learner="ana", class_id="7b")
    upload(teacher, learner="ana", class_id="7b")
    (ana,) = teacher.get(SUMMARY).json()["learners"]
    assert (ana["recordings"], ana["latest"]) == (3, None)

    def exported(column, **query):
        export = teacher.get("/v1/classes/7b/export", params=query)
        return [row[column] for row in read_table(export.content, ("learner", column))]

    assert exported("status") == ["too_few_words", "no_speech", "failed"]
    assert exported("phone", table="phones") == ["TH", "IH", "NG", "K"]
    assert exported("word", table="words") == ["think"]
    teacher.delete("/v1/classes/7b/learners/ana")
    assert exported("enrolled") == ["no"] * 3


def test_progress_goes_back_a_page_at_a_time(service):
    sent = [service.add(each, learner="ana") for each in reports_weakest_first(5)]
    path, pages = "/v1/learners/ana/progress?limit=2", []
    pages.append(service.admin.get(path).json())
    while pages[0]["more"]:
        pages.insert(0, service.admin.get(f"{path}&page={pages[0]['next']}").json())
    assert [point["assessment"] for page in pages for point in page["points"]] == sent
