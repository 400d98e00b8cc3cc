import io
import unicodedata

import pytest
from openpyxl import Workbook

from tests.app.in_process import upload
from tests.app.school import post_csv
from wellheard_app.http.body_limits import WORKBOOK

ROSTER = "/v1/classes/7b/roster"
SUMMARY = "/v1/classes/7b/summary"


def test_a_roster_adds_and_updates_learners(teacher):
    saved = "\ufeffYear 7;;\r\nLearner;Name;First language\r\n007;José;Spanish\r\n\r\na/b;Bo;\r\n"
    assert post_csv(teacher, ROSTER, saved).json()["learners"] == 2
    teacher.post(ROSTER, json=[{"learner": "007", "name": "José García"}, {"learner": 8}])
    assert teacher.get("/v1/learners/007").json() == {
        "id": "007",
        "name": "José García",
        "first_language": "Spanish",
        "classes": ["7b"],
    }
    cleared = teacher.patch("/v1/learners/007", json={"first_language": None}).json()
    assert (cleared["name"], cleared["first_language"]) == ("José García", None)
    assert teacher.delete("/v1/classes/7b/learners/a%2Fb").status_code == 204
    assert teacher.get(SUMMARY).json()["members"] == ["007", "8"]
    assert teacher.patch("/v1/classes/7b", json={"name": "7B"}).json() == {
        "id": "7b",
        "name": "7B",
        "accent": None,
        "learners": 2,
        "teachers": ["ms-lee"],
    }


def test_a_roster_is_all_or_nothing(teacher):
    text = f"learner,name\nana,Ana\n,Bo\nana,Anna\ncy,{'x' * 101}\n"
    problem = post_csv(teacher, ROSTER, text).json()
    assert [row["row"] for row in problem["rows"]] == [3, 4, 5]
    assert "Row 3: The learner is missing." in problem["detail"]
    assert "Row 5: The name should have at most 100 characters." in problem["detail"]
    assert teacher.get(SUMMARY).json()["members"] == []
    assert post_csv(teacher, ROSTER, "learner\n" + "a\n" * 5001).json()["code"] == "too_many_rows"


def names(client):
    return {each["id"]: each["name"] for each in client.get("/v1/learners").json()["items"]}


@pytest.mark.parametrize("role", ["teacher", "admin"])
def test_an_id_that_is_taken_under_another_name_is_a_conflict(service, teacher, role):
    client, other = teacher if role == "teacher" else service.admin, "/v1/classes/8a/roster"
    teacher.post("/v1/classes", json={"id": "8a"})
    post_csv(client, ROSTER, "learner,name\n1,Zoë Martin\n2,Bo Chen\n3,Cy Ode")
    before = names(client)
    sheet = "learner,name\n1,Kemal Demir\n2,Chen Bo\n3,CY  ODE\n4,Di"
    problem = post_csv(client, other, sheet).json()
    assert (problem["status"], problem["code"], names(client)) == (409, "learner_conflict", before)
    assert problem["conflicts"][0] == {
        "learner": "1",
        "name": "Kemal Demir",
        "known_name": "Zoë Martin",
    }
    assert len(problem["conflicts"]) == 2

    added = post_csv(client, f"{other}?new=1&same=2", sheet).json()["added"]
    assert [each["learner"] for each in added] == ["1-2", "2", "3", "4"]
    assert names(client) == before | {"1-2": "Kemal Demir", "4": "Di"}
    assert post_csv(client, other, sheet).json()["added"] == []
    corrected = post_csv(client, ROSTER, "learner,name\n1,Zoë Martín").json()
    assert corrected["changed"] == [
        {"learner": "1", "name": "Zoë Martín", "old_name": "Zoë Martin"}
    ]


def test_class_lists_as_schools_export_them(sqlite_service):
    admin = sqlite_service.admin
    admin.post("/v1/classes", json={"id": "7b"})
    sheet = "Learner;First name;Surname;L1;House\n1;Ana;Souza;Tupi;Red\nTotal: 1 student"
    answer = post_csv(admin, ROSTER, sheet).json()
    assert answer["passed_over"] == [{"row": 3, "message": "Total: 1 student"}]
    assert answer["ignored_columns"] == ["House"]

    workbook, file = Workbook(), io.BytesIO()
    for row in [["Year 7"], ["Student ID", "Full name"], [2, "Bo Chen"]]:
        workbook.active.append(row)
    workbook.save(file)
    admin.post(ROSTER, content=file.getvalue(), headers={"Content-Type": WORKBOOK})
    assert names(admin) == {"1": "Ana Souza", "2": "Bo Chen"}


def test_an_id_is_the_same_in_either_unicode_form(service, teacher):
    decomposed = unicodedata.normalize("NFD", "zoë")
    post_csv(teacher, ROSTER, "learner,name\nzoë,Zoë")
    assert upload(teacher, learner=decomposed, class_id="7b").json()["learner"] == "zoë"
    assert teacher.get(f"/v1/learners/{decomposed}").json()["name"] == "Zoë"
    assert len(teacher.get("/v1/assessments", params={"learner": decomposed}).json()["items"]) == 1
    assert list(names(service.admin)) == ["zoë"]


def test_learners_are_listed_and_searched(service, teacher):
    post_csv(teacher, ROSTER, "learner,name\n1,Émile Zola\n2,Bo Chen\n3,100% Ana")
    upload(service.as_role("app"), learner="stray")

    def found(client, **query):
        answer = client.get("/v1/learners", params=query).json()
        return [each["id"] for each in answer["items"]], answer["total"]

    assert found(teacher) == (["3", "2", "1"], 3)
    assert found(teacher, limit=1, offset=1) == (["2"], 3)
    assert found(teacher, q="zola EMIL") == (["1"], 1)
    assert found(teacher, q="%") == (["3"], 1)
    assert found(service.admin, unenrolled=True) == (["stray"], 1)


def test_a_dash_in_a_roster_leaves_what_was_known(teacher):
    post_csv(teacher, ROSTER, "learner,name,first_language\nana,Ana,Thai\n")
    assert post_csv(teacher, ROSTER, "learner,name,first_language\nana,-,–\n").is_success
    ana = teacher.get("/v1/learners/ana").json()
    assert (ana["name"], ana["first_language"]) == ("Ana", "Thai")


@pytest.mark.filterwarnings("error::sqlalchemy.exc.SADeprecationWarning")
def test_a_class_with_no_recordings_is_deleted(service, teacher):
    assert service.admin.delete("/v1/classes/7b").status_code == 204
    assert teacher.get("/v1/classes").json()["items"] == []
