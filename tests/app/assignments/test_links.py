import pytest

from tests.app.in_process import upload
from tests.sample_reports import sample_report


def works(link):
    return link.get("/v1/me/assignments").is_success


def test_a_link_is_kept_only_as_a_hash_and_is_no_key(room):
    link = room.teacher.post("/v1/learners/bo/link").json()
    assert link["url"] == f"http://testserver/learn#{link['token']}"
    assert not room.service.data_holds(link["token"])
    elsewhere = room.teacher.post("/v1/learners/bo/link", json={"site": "https://school.test/en/"})
    assert elsewhere.json()["url"].startswith("https://school.test/en/learn#")
    assert room.teacher.get("/v1/classes/7b/links").json()["learners"] == ["ana", "bo"]
    assert "app" not in [
        key["role"] for key in room.service.admin.get("/v1/admin/keys").json()["items"]
    ]
    assert (
        room.service.anonymous.post(
            "/v1/session", json={"key": elsewhere.json()["token"]}
        ).status_code
        == 403
    )
    assert room.service.anonymous.get("/learn").headers["Referrer-Policy"] == "no-referrer"


def test_a_link_sees_only_what_links_have_sent_for_its_learner(room):
    own = room.attempt()
    others = [
        room.attempt(client=room.link("bo")),
        room.service.add(sample_report("Hello"), room.teacher, learner="ana", class_id="7b"),
    ]
    new = room.link("ana")
    assert not works(room.ana)
    assert [each["id"] for each in new.get("/v1/assessments").json()["items"]] == [own]
    for path in [*(f"/v1/assessments/{each}" for each in others), "/v1/learners/bo/progress"]:
        assert new.get(path).status_code == 404
    for path in [
        room.path,
        f"{room.path}/results",
        "/v1/classes",
        f"/v1/items/{room.read}/tries?learner=bo",
    ]:
        assert new.get(path).status_code == 403
    assert new.post("/v1/learners/ana/link").status_code == 403
    assert new.delete(f"/v1/assessments/{own}").status_code == 403
    assert upload(new, class_id="7b").status_code == 403


def test_making_a_link_shows_a_teacher_no_recording_of_another_class(room):
    recording = f"/v1/assessments/{room.attempt()}"
    stranger = room.add_class("roy", "8a", ana=None)
    assert stranger.post("/v1/learners/ana/link").status_code == 403
    assert stranger.delete("/v1/learners/ana/link").status_code == 403
    assert works(room.ana)

    colleague = room.add_class("kim", "8b", ana="Ana")
    assert room.link("ana", colleague).get(recording).status_code == 404
    assert room.link("ana").get(recording).is_success


def classes_of(link):
    return sorted(each["class"] for each in link.get("/v1/me/assignments").json()["items"])


@pytest.mark.parametrize("name", [None, "Cy"])
def test_rostering_another_classs_nameless_learner_gives_no_way_into_that_class(room, name):
    room.teacher.post("/v1/classes/7b/roster", json=[{"learner": "cy"}]).raise_for_status()
    own = room.link("cy")
    stranger = room.add_class("roy", "8a", cy=name)
    room.set_work(stranger, "8a")
    assert stranger.get("/v1/classes/8a/links").json()["learners"] == []
    stranger.delete("/v1/learners/cy/link").raise_for_status()

    other = room.link("cy", stranger)
    assert (classes_of(own), classes_of(other)) == (["7b"], ["8a"])
    assert room.send(other).status_code == 404
    assert other.get(f"/v1/assessments/{room.attempt(client=own)}").status_code == 404


def test_a_link_made_for_an_unused_id_learns_nothing_of_whoever_gets_that_id(room):
    early = room.link("cy", room.add_class("roy", "8a", cy=None))
    roster = [{"learner": "cy", "name": "Cy"}]
    room.service.admin.post("/v1/classes/7b/roster", json=roster).raise_for_status()
    assert early.get("/v1/me/assignments").json() == {"learner": "cy", "name": None, "items": []}


def test_an_admins_link_has_every_class_until_any_of_their_teachers_replaces_it(room):
    colleague = room.add_class("kim", "8b", ana="Ana")
    room.set_work(colleague, "8b")
    shared = room.link("ana", room.service.admin)
    assert (classes_of(shared), works(room.ana)) == (["7b", "8b"], False)
    assert shared.get("/v1/me/assignments").json()["name"] == "Ana"

    assert (classes_of(room.link("ana")), works(shared)) == (["7b"], False)
    assert colleague.get("/v1/classes/8b/links").json()["learners"] == []


def test_an_apps_token_has_no_homework(room):
    app = room.service.as_role("app")
    token = app.post("/v1/tokens", json={"learner": "ana", "class": "7b"}).json()["token"]
    learner = room.service.client(token)
    assert learner.get("/v1/me/assignments").json() == {"learner": "ana", "name": None, "items": []}
    assert room.send(learner).status_code == 404


def test_a_link_ends_for_good_when_its_learner_leaves_their_last_class(room):
    room.add_class("lee", "7c", ana="Ana")
    bo = room.link("bo")
    room.teacher.delete("/v1/classes/7b/learners/ana").raise_for_status()
    assert room.ana.get("/v1/me/assignments").json()["items"] == []
    assert room.send().status_code == 404

    room.teacher.delete("/v1/classes/7c/learners/ana").raise_for_status()
    room.service.admin.post("/v1/classes/7c/roster", json=[{"learner": "ana"}]).raise_for_status()
    assert (works(room.ana), works(bo)) == (False, True)
    room.service.admin.delete("/v1/classes/7b").raise_for_status()
    assert not works(bo)
    assert room.service.admin.post("/v1/learners/bo/link").json()["code"] == "not_enrolled"


def test_a_link_outlasts_its_teacher_and_can_be_ended(room):
    room.service.admin.delete("/v1/admin/teachers/lee").raise_for_status()
    assert works(room.ana)
    room.service.admin.delete("/v1/learners/ana/link").raise_for_status()
    assert not works(room.ana)


def test_a_learner_is_shown_no_profanity_but_their_texts(room):
    topic = room.set_work(items=[{"kind": "prompt", "prompt": "Your weekend"}])["items"][0]["id"]
    said = sample_report("The damn class was shit")
    path = f"/v1/assessments/{room.attempt(said, topic)}"
    assert room.ana.get(path).json()["report"]["transcript"] == "The **** class was ****"
    assert "shit" not in room.ana.get(path).text
    assert room.teacher.get(path).json()["report"]["transcript"] == said.transcript

    text = room.set_work(items=[{"kind": "read", "text": "Damn it"}])["items"][0]["id"]
    report = room.ana.get(f"/v1/assessments/{room.attempt(said, text)}").json()["report"]
    assert report["transcript"] == "The damn class was ****"
