from tests.app.school import post_csv, reports_weakest_first
from wellheard.report import Report

RATINGS = "/v1/ratings"


def stored(client, **filters):
    items = client.get(RATINGS, params=filters).json()["items"]
    return {(each["assessment"], each["rater"]): each["score"] for each in items}


def test_ratings_arrive_singly_as_a_list_or_as_excel_saves_them(service):
    teacher = service.as_role("teacher", "ms-lee")
    one, two = (service.add(each, teacher, class_id="7b") for each in reports_weakest_first(2))
    assert teacher.post(RATINGS, json={"assessment": one, "score": 4}).json() == {"saved": 1}
    teacher.post(RATINGS, json=[{"assessment": one, "rater": "Zoë", "score": 2}])
    saved = f"\ufeffMarch;;\r\n\r\nASSESSMENT;Rater;Score\r\n{one};Zoë;7,5\r\n;;\r\n{two};Zoë;9\r\n"
    assert post_csv(teacher, RATINGS, saved).json() == {"saved": 2}
    assert stored(teacher) == {(one, "ms-lee"): 4, (one, "Zoë"): 7.5, (two, "Zoë"): 9}

    assert teacher.delete(RATINGS, params={"assessment": one, "rater": "Zoë"}).status_code == 204
    assert stored(teacher, rater="Zoë") == {(two, "Zoë"): 9}
    assert stored(teacher, assessment=one) == {(one, "ms-lee"): 4}
    assert stored(service.as_role("teacher", "mr-roy")) == {}


def test_an_export_with_some_rows_rated_is_imported(sqlite_service):
    admin = sqlite_service.admin
    for report in reports_weakest_first(2):
        sqlite_service.add(report, class_id="7b")
    header, rated, unrated = admin.get("/v1/classes/7b/export").text.splitlines()
    sheet = f"{header},Rater,Score\r\n{rated},Zoë,6\r\n{unrated},,"
    assert post_csv(admin, RATINGS, sheet).json() == {"saved": 1}
    assert stored(admin) == {(rated.partition(",")[0], "Zoë"): 6}


def test_an_import_is_all_or_nothing_and_names_each_bad_row(service):
    teacher, (report,) = service.as_role("teacher", "ms-lee"), reports_weakest_first(1)
    mine, others = service.add(report, teacher, class_id="7b"), service.add(report, class_id="8a")
    rows = ["a,5", "b,10", "c,good", ",5", "d,7,5", "f,"]
    lines = ["assessment,rater,score", *(f"{mine},{row}" for row in rows), f"{others},e,5"]
    problem = post_csv(teacher, RATINGS, "\n".join(lines)).json()
    assert problem["code"] == "bad_rows"
    assert {row["row"]: row["message"].partition(".")[0] for row in problem["rows"]} == {
        3: "The score should be less than or equal to 9",
        4: 'The score "good" is not a number',
        5: "The rater is missing",
        6: "It has more cells than the header",
        7: "The score is missing",
        8: f'There is no assessment "{others}"',
    }
    listed = [{"assessment": mine, "score": score} for score in (5, 0, True, None)]
    problem = teacher.post(RATINGS, json=[*listed, "text", {"score": 5}]).json()
    assert [row["row"] for row in problem["rows"]] == [2, 3, 4, 5, 6]
    assert stored(service.admin) == {}


def test_a_body_that_is_not_a_table_of_ratings_is_named(sqlite_service):
    def refusal(content, media_type):
        headers = {"Content-Type": media_type}
        return sqlite_service.admin.post(RATINGS, content=content, headers=headers).json()["code"]

    assert refusal("assessment,judge,score\n", "text/csv") == "missing_columns"
    assert refusal(b"PK\x03\x04\xff", "text/csv") == "bad_workbook"
    assert refusal("[{", "application/json") == "invalid_request"
    assert refusal("[" * 10_000, "application/json") == "invalid_request"
    assert refusal('{"assessment": "a", "score": NaN}', "application/json") == "bad_rows"
    assert refusal(str([0] * 50_001), "application/json") == "too_many_rows"
    assert refusal("a=b", "application/x-www-form-urlencoded") == "unsupported_media_type"


def test_batches_are_blind_and_reach_every_recording_once(service):
    teacher, reports = service.as_role("teacher", "ms-lee"), reports_weakest_first(10)
    assert teacher.get(f"{RATINGS}/batch").json()["recordings"] == []
    ids = [service.add(each, teacher, class_id="7b") for each in reports]
    service.add(reports[0], teacher, class_id="9c")
    service.add(Report.unscorable("no_speech", "Silence."), teacher, class_id="7b")

    def next_batch():
        batch = teacher.get(f"{RATINGS}/batch", params={"class": "7b", "size": 6}).json()
        assert all(set(sample) == {"assessment", "duration_s"} for sample in batch["recordings"])
        practice, chosen = (
            [sample["assessment"] for sample in batch[part]] for part in ("practice", "recordings")
        )
        assert len(practice) == 3
        assert not set(practice) & set(chosen)
        return sorted(map(ids.index, practice)), chosen

    weak, middling, strong = next_batch()[0]
    assert weak < 3 < middling < strong
    assert len({tuple(next_batch()[1]) for _ in range(5)}) > 1
    rated = []
    while chosen := next_batch()[1]:
        teacher.post(RATINGS, json=[{"assessment": each, "score": 5} for each in chosen])
        rated += chosen
    assert sorted(rated) == sorted(ids)
    assert teacher.get(f"{RATINGS}/batch").json()["rated"] == 10
    assert service.as_role("teacher", "mr-roy").get(f"{RATINGS}/batch").json()["recordings"] == []


def test_no_rating_is_lost_to_a_repeated_row_or_a_misspelt_field(sqlite_service):
    admin, recording = sqlite_service.admin, sqlite_service.add(reports_weakest_first(1)[0])
    sheet = f"assessment,rater,score\n{recording},Zoë,5\n{recording},Zoë,5\n"
    problem = post_csv(admin, RATINGS, f"{sheet}{recording},Zoë,8\n").json()
    assert [row["row"] for row in problem["rows"]] == [4]
    problem = admin.post(RATINGS, json={"assessment": recording, "judge": "Zoë", "score": 5}).json()
    assert problem["rows"] == [{"row": 1, "message": "The judge is not allowed."}]
    assert stored(admin) == {}
    assert post_csv(admin, RATINGS, sheet).json() == {"saved": 1}


def test_a_teacher_changes_only_their_own_ratings_and_those_they_entered(service, teacher):
    admin, roy = service.admin, service.as_role("teacher", "mr-roy")
    admin.patch("/v1/admin/teachers/mr-roy", json={"add_classes": ["7b"]})
    one, two = (service.add(each, class_id="7b") for each in reports_weakest_first(2))

    def rate(client, rater, score, assessment=one):
        rating = {"assessment": assessment, "rater": rater, "score": score}
        return client.post(RATINGS, json=rating).status_code

    admins_name = admin.get("/v1/me").json()["rater"]
    assert [rate(teacher, "MS-LEE", 4), rate(teacher, "Jo Ng", 5), rate(admin, None, 6)] == [
        200
    ] * 3
    for rater in ["ms-lee", "Ms-Lee", "jo  ng", admins_name]:
        assert rate(roy, rater, 1) == 403
        assert roy.delete(RATINGS, params={"assessment": one, "rater": rater}).status_code == 403
    assert (rate(roy, "ms-lee", 1, two), rate(roy, "JO NG", 2, two)) == (403, 200)
    assert rate(teacher, "jo ng", 7) == 200
    assert stored(roy) == {
        (one, "ms-lee"): 4,
        (one, "Jo Ng"): 7,
        (one, admins_name): 6,
        (two, "Jo Ng"): 2,
    }
    removable = [
        each["assessment"] for each in roy.get(RATINGS).json()["items"] if each["removable"]
    ]
    assert removable == [two]


def test_a_new_teacher_does_not_inherit_a_deleted_teachers_ratings(service, teacher):
    recording = service.add(reports_weakest_first(1)[0], class_id="7b")
    teacher.post(RATINGS, json={"assessment": recording, "score": 4})
    service.admin.delete("/v1/admin/teachers/ms-lee")
    service.admin.post("/v1/admin/teachers", json={"id": "Ms-Lee", "classes": ["7b"]})
    successor = service.as_role("teacher", "Ms-Lee")
    assert successor.get(f"{RATINGS}/batch").json()["rated"] == 0
    successor.post(RATINGS, json={"assessment": recording, "score": 8})
    assert stored(successor) == {(recording, "ms-lee (earlier 1)"): 4, (recording, "Ms-Lee"): 8}
