import json

import pytest
from sqlalchemy import func, select, update

from tests.sample_reports import sample_report
from wellheard.confusions.alignment import compare_transcript
from wellheard.report import Report
from wellheard.text.words import read_text
from wellheard_app.tables import Annotation, Assessment, SoundCounts

TEXT = "I think three very thin vines"
S_FOR_TH = {(word, "TH"): "S" for word in ("think", "three", "thin")}
B_FOR_V = {(word, "V"): "B" for word in ("very", "vines")}
LABELS = {"canonical": "TH IH1 NG K sil", "perceived": "f  ih ng sil ax"}


def sounds(client, learner="ana", **query):
    response = client.get(f"/v1/learners/{learner}/sounds", params=query)
    assert response.status_code == 200, response.text
    return response.json()


def cell(answer, expected, heard):
    return answer["matrix"][answer["phones"].index(expected)][answer["phones"].index(heard)]


def test_a_learners_matrix_over_a_period_reads_no_report(service):
    service.add(sample_report(TEXT, S_FOR_TH), learner="ana", recorded_at="2026-01-10T09:00Z")
    service.add(sample_report(TEXT), learner="ana", recorded_at="2026-02-10T09:00Z", exercise="e")
    service.add(sample_report(TEXT, B_FOR_V), learner="bo")
    service.add(Report.unscorable("no_speech", "Silence."), learner="ana")
    with service.store.transaction() as session:
        session.execute(update(Assessment).values(report=None))

    answer = sounds(service.admin)
    assert [len(row) for row in answer["matrix"]] == [40] * 40
    assert (answer["recordings"], answer["word_error_rate"]) == (2, 25)
    assert (cell(answer, "TH", "S"), cell(answer, "TH", "TH"), cell(answer, "V", "B")) == (3, 3, 0)
    assert [(sound["phone"], sound["substitute"]) for sound in answer["weakest"]] == [("TH", "S")]
    assert cell(sounds(service.admin, recorded_before="2026-02-01"), "TH", "TH") == 0
    assert sounds(service.admin, recorded_after="2026-02-01")["weakest"] == []
    assert sounds(service.admin, exercise="e")["recordings"] == 1
    assert sounds(service.admin, source="asr")["recordings"] == 0


def test_the_recognisers_counts_come_with_the_report(sqlite_service):
    listener = compare_transcript(read_text(TEXT), "I THINK TREE VERY TIN VINES", "a model")
    sqlite_service.add(sample_report(TEXT).model_copy(update={"listener": listener}), learner="ana")
    answer = sounds(sqlite_service.admin, source="asr")
    assert (cell(answer, "TH", "T"), answer["word_error_rate"]) == (2, 33.3)


def test_callers_count_only_what_they_may_see(sqlite_service):
    ours, theirs = sqlite_service.as_role("app"), sqlite_service.as_role("app")
    sqlite_service.add(sample_report(TEXT), ours, learner="ana", class_id="7b")
    assert theirs.get("/v1/learners/ana/sounds").status_code == 404
    sqlite_service.add(sample_report(TEXT, S_FOR_TH), theirs, learner="ana")
    assert cell(sounds(ours), "TH", "S") == 0
    stranger = sqlite_service.as_role("teacher", "ms-lee")
    assert stranger.get("/v1/learners/ana/sounds").status_code == 404
    assert stranger.get("/v1/classes/7b/sounds").status_code == 404


def test_an_annotation_is_counted_replaced_and_deleted(service):
    url = f"/v1/assessments/{service.add(sample_report(TEXT), learner='ana')}/annotations"
    service.admin.post(url, json={"canonical": "V", "perceived": "B"})
    assert service.admin.post(url, json=LABELS).status_code == 200
    refused = service.admin.post(url, json={"canonical": "TH IH", "perceived": "S"})
    assert (refused.status_code, refused.json()["code"]) == (422, "bad_annotation")

    assert service.admin.get(url).json()["perceived"] == "f ih ng sil ax"
    answer = sounds(service.admin, source="human")
    assert cell(answer, "TH", "F") == cell(answer, "K", None) == cell(answer, None, "AH") == 1
    assert (cell(answer, "V", "B"), answer["word_error_rate"]) == (0, None)

    assert service.admin.delete(url).status_code == 204
    assert service.admin.get(url).status_code == 404
    assert sounds(service.admin, source="human")["recordings"] == 0
    assert sounds(service.admin)["recordings"] == 1


def test_errors_in_guessed_words_are_nobodys_weak_sounds(sqlite_service):
    for learner, accuracy in {"ana": 60, "bo": 85}.items():
        report = sample_report(TEXT, S_FOR_TH, scripted=False, phone_accuracy=accuracy)
        sqlite_service.add(report, learner=learner)
    ana, bo = (
        sqlite_service.admin.get(f"/v1/learners/{learner}/sounds").json()["weakest"]
        for learner in ("ana", "bo")
    )
    assert (ana, [sound["phone"] for sound in bo]) == ([], ["TH"])


def test_a_shared_problem_names_the_worst_first_and_is_somebodys(sqlite_service):
    add, once = sqlite_service.add, {("vision", "ZH"): "SH"}
    for learner, clean_readings in {"ana": 3, "bo": 0, "cy": 1}.items():
        add(sample_report(f"{TEXT} vision", S_FOR_TH | once), learner=learner, class_id="7b")
        for _ in range(clean_readings):
            add(sample_report(TEXT), learner=learner, class_id="7b")
    (problem,) = sqlite_service.admin.get("/v1/classes/7b/sounds").json()["weakest"]
    assert (problem["phone"], problem["learners"]) == ("TH", ["bo", "cy", "ana"])


def test_a_classs_shared_problems_and_groups(service):
    faults = {"ana": S_FOR_TH, "bo": S_FOR_TH, "cy": S_FOR_TH, "di": B_FOR_V, "ed": B_FOR_V}
    for learner, own in (faults | {"flo": {}}).items():
        service.add(sample_report(f"{TEXT}. " * 4, own), learner=learner, class_id="7b")
    service.add(sample_report(TEXT, B_FOR_V), learner="ana", class_id="drama")

    answer = service.admin.get("/v1/classes/7b/sounds").json()
    assert (answer["class"], answer["recordings"]) == ("7b", 6)
    problems = [(sound["phone"], sound["learners"]) for sound in answer["weakest"]]
    assert problems == [("TH", ["ana", "bo", "cy"]), ("V", ["di", "ed"])]
    groups = [(group["speakers"], group["confusions"][0]["heard"]) for group in answer["groups"]]
    assert groups == [(["ana", "bo", "cy"], "S"), (["di", "ed"], "B")]
    assert service.admin.get("/v1/classes/drama/sounds").json()["groups"] == []


def test_a_class_of_natives_has_no_shared_problem(sqlite_service, assessor, clips):
    for name, clip in json.loads((clips / "clips.json").read_bytes()).items():
        if clip["voice"].startswith("en_") and "-for-" not in name and name != "fillers.opus":
            report = assessor.assess(clips / name, clip["text"])
            for _ in range(2):
                sqlite_service.add(report, learner=clip["voice"], class_id="7b")
    answer = sqlite_service.admin.get("/v1/classes/7b/sounds").json()
    assert (answer["recordings"] > 10, answer["weakest"]) == (True, [])


def test_a_problem_is_shared_only_by_two_who_are_still_in_the_class(service):
    both = S_FOR_TH | B_FOR_V
    for learner, faults in {"ana": S_FOR_TH, "bo": both, "cy": both}.items():
        service.add(sample_report(f"{TEXT}. " * 4, faults), learner=learner, class_id="7b")
    service.admin.delete("/v1/classes/7b/learners/bo")
    answer = service.admin.get("/v1/classes/7b/sounds").json()
    assert [(sound["phone"], sound["learners"]) for sound in answer["weakest"]] == [
        ("TH", ["ana", "cy"])
    ]
    assert answer["recordings"] == 2


@pytest.mark.parametrize("what", ["assessment", "learner"])
def test_counts_are_deleted_with_their_recording(service, what):
    admin, recording = service.admin, service.add(sample_report(TEXT), learner="ana")
    admin.post(f"/v1/assessments/{recording}/annotations", json=LABELS)
    admin.delete(f"/v1/assessments/{recording}" if what == "assessment" else "/v1/learners/ana")
    with service.store.session() as session:
        for table in (SoundCounts, Annotation):
            assert session.scalar(select(func.count()).select_from(table)) == 0
    assert admin.post(f"/v1/assessments/{recording}/annotations", json=LABELS).status_code == 404


def with_slight(report, slight_phone):
    def judged(phone):
        is_slight = phone.error and phone.phone == slight_phone
        return phone.model_copy(update={"severity": "slight"}) if is_slight else phone

    words = [
        word.model_copy(update={"phones": [*map(judged, word.phones)]}) for word in report.words
    ]
    return report.model_copy(update={"words": words})


def test_serious_errors_lead_and_a_habit_takes_most_of_three_chances(sqlite_service):
    report = sample_report(TEXT, S_FOR_TH | B_FOR_V)
    sqlite_service.add(report, learner="cy")
    for learner in ["ana", "bo"]:
        sqlite_service.add(with_slight(report, "TH"), learner=learner, class_id="7b")

    def described(weak):
        return [(sound["phone"], sound["serious_count"], sound["habit"]) for sound in weak]

    admin = sqlite_service.admin
    assert described(sounds(admin, "cy")["weakest"]) == [("TH", 3, True), ("V", 2, False)]
    assert described(sounds(admin)["weakest"]) == [("V", 2, False), ("TH", 0, True)]
    assert cell(sounds(admin), "TH", "S") == 3
    ana, _ = admin.get("/v1/classes/7b/summary").json()["learners"]
    assert ana["weak_sounds"] == sounds(admin)["weakest"]
    shared = admin.get("/v1/classes/7b/sounds").json()["weakest"]
    assert [(each["phone"], each["habitual_learners"]) for each in shared] == [
        ("V", []),
        ("TH", ["ana", "bo"]),
    ]


def test_weak_sounds_are_shown_in_the_classs_accent(service, teacher):
    teacher.patch("/v1/classes/7b", json={"accent": "british"})
    for learner in ["ana", "bo"]:
        service.add(sample_report("go go go", {("go", "OW"): "AO"}), learner=learner, class_id="7b")
    (own,) = teacher.get("/v1/classes/7b/summary").json()["learners"][0]["weak_sounds"]
    (shared,) = teacher.get("/v1/classes/7b/sounds").json()["weakest"]
    assert own["ipa"] == shared["ipa"] == sounds(teacher)["weakest"][0]["ipa"] == "əʊ"
    assert sounds(teacher, accent="american")["weakest"][0]["ipa"] == "oʊ"
