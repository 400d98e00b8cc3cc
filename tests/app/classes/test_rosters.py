import pytest

from tests.app.in_process import upload
from tests.app.school import post_csv

ROSTER = "/v1/classes/7b/roster"
SUMMARY = "/v1/classes/7b/summary"


def test_a_roster_adds_and_updates_learners(teacher):
    saved = "\ufeffYear 7;;\r\nLearner;Name;First language\r\n007;José;Spanish\r\n\r\na/b;Bo;\r\n"
    assert post_csv(teacher, ROSTER, saved).json() == {"learners": 2}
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
        "learners": 2,
        "teachers": ["ms-lee"],
    }


def test_a_roster_is_all_or_nothing_and_cannot_take_anothers_learner(service, teacher):
    upload(service.admin, learner="enrolled", class_id="8a")
    upload(service.as_role("app"), learner="classless")
    text = f"learner,name\nana,Ana\n,Bo\nenrolled,\nclassless,\nana,Anna\ncy,{'x' * 101}\n"
    problem = post_csv(teacher, ROSTER, text).json()
    assert [row["row"] for row in problem["rows"]] == [3, 4, 5, 6, 7]
    assert "Row 3: The learner is missing." in problem["detail"]
    assert "Row 7: The name should have at most 100 characters." in problem["detail"]
    assert teacher.get(SUMMARY).json()["members"] == []
    assert post_csv(teacher, ROSTER, "learner\n" + "a\n" * 5001).json()["code"] == "too_many_rows"
    assert post_csv(service.admin, ROSTER, "learner\nenrolled\nclassless").status_code == 200


def test_a_dash_in_a_roster_leaves_what_was_known(teacher):
    post_csv(teacher, ROSTER, "learner,name,first_language\nana,Ana,Thai\n")
    assert post_csv(teacher, ROSTER, "learner,name,first_language\nana,-,–\n").is_success
    ana = teacher.get("/v1/learners/ana").json()
    assert (ana["name"], ana["first_language"]) == ("Ana", "Thai")


@pytest.mark.filterwarnings("error::sqlalchemy.exc.SADeprecationWarning")
def test_a_class_with_no_recordings_is_deleted(service, teacher):
    assert service.admin.delete("/v1/classes/7b").status_code == 204
    assert teacher.get("/v1/classes").json()["items"] == []
