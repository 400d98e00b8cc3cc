import re
from collections import defaultdict
from types import SimpleNamespace

import pytest

from tests.app.in_process import SCORED, upload
from tests.app.school import reports_weakest_first, saying_s_for_th


def test_each_caller_sees_only_what_is_theirs(service):
    app, other_app = service.as_role("app"), service.as_role("app")
    lee, kim = service.as_role("teacher", "lee"), service.as_role("teacher", "kim")
    token = service.client(app.post("/v1/tokens", json={"learner": "ana"}).json()["token"])
    sent = {
        "by lee": service.add(SCORED, lee, learner="ana", class_id="7a"),
        "by kim": service.add(SCORED, kim, learner="bo", class_id="7b"),
        "ana with kim": service.add(SCORED, app, learner="ana", class_id="7b"),
        "ana at home": service.add(SCORED, token),
        "stranger": service.add(SCORED, other_app, learner="cy"),
    }
    for client, expected in [
        (service.admin, set(sent)),
        (app, {"ana with kim", "ana at home"}),
        (token, {"ana with kim", "ana at home"}),
        (other_app, {"stranger"}),
        (lee, {"by lee"}),
        (kim, {"by kim", "ana with kim", "ana at home"}),
    ]:
        for query in ["", "?since=0"]:
            items = client.get(f"/v1/assessments{query}").json()["items"]
            assert {item["id"] for item in items} == {sent[name] for name in expected}
        for name, found in sent.items():
            for address in [f"/v1/assessments/{found}", f"/v1/assessments/{found}/audio"]:
                assert client.get(address).status_code == (200 if name in expected else 404)
            if name not in expected:
                assert client.delete(f"/v1/assessments/{found}").status_code in (403, 404)

    assert upload(lee, learner="ana", class_id="7b").json()["code"] == "wrong_class"
    assert upload(lee, learner="bo", class_id="7a").json()["code"] == "wrong_learner"
    assert upload(lee, learner="cy", class_id="7a").json()["code"] == "wrong_learner"
    assert upload(token, learner="bo").json()["code"] == "wrong_learner"
    assert upload(token, class_id="7a").json()["code"] == "wrong_class"
    assert len(service.stored_audio()) == len(sent)


def squat_on_an_unused_id(school):
    school.rival.post("/v1/classes/9z/roster", json=[{"learner": "ana", "first_language": "Tupi"}])
    return school.admit_ana()


def enrol_a_withdrawn_learner(school):
    school.teacher.post("/v1/classes/7b/roster", json=[ANA])
    school.teacher.delete("/v1/classes/7b/learners/ana")
    school.rival.post("/v1/classes/9z/roster", json=[{"learner": "ana"}])
    return school.admit_ana()


def claim_the_same_learner(school):
    secrets = school.admit_ana()
    guess = [{"learner": "ana", "name": "Anybody"}]
    assert "Souza" not in school.rival.post("/v1/classes/9z/roster", json=guess).text
    assert "Souza" not in school.rival.post("/v1/classes/9z/roster?same=ana", json=guess).text
    assert school.rival.patch("/v1/learners/ana", json={"name": None}).status_code == 409
    return secrets


def have_an_app_enrol_them(school):
    secrets = school.admit_ana()
    school.service.add(school.report, school.service.as_role("app"), learner="ana", class_id="9z")
    return secrets


def wait_for_their_class_to_be_deleted(school):
    school.service.admin.post("/v1/classes/9z/roster", json=[{"learner": "ana"}])
    sent = school.service.add(
        school.report, school.app, learner="ana", class_id="7b", exercise="diary"
    )
    school.service.admin.delete("/v1/classes/7b")
    assert school.app.get(f"/v1/assessments/{sent}").is_success
    return [sent, "diary"]


ANA = {"learner": "ana", "name": "Ana Souza"}


@pytest.mark.parametrize(
    "enrolment",
    [
        squat_on_an_unused_id,
        enrol_a_withdrawn_learner,
        claim_the_same_learner,
        have_an_app_enrol_them,
        wait_for_their_class_to_be_deleted,
    ],
)
def test_no_enrolment_shows_a_class_more_than_its_maker_could_see(service, teacher, enrolment):
    app, rival = service.as_role("app"), service.as_role("teacher", "mr-roy")
    rival.post("/v1/classes", json={"id": "9z"})
    report = saying_s_for_th(reports_weakest_first(1)[0])

    def admit_ana():
        assert teacher.post("/v1/classes/7b/roster", json=[ANA]).is_success
        sent = [
            service.add(report, app, learner="ana", class_id=each, exercise="diary")
            for each in ["7b", None]
        ]
        teacher.post(
            "/v1/ratings", json=[{"assessment": each, "score": 5} for each in sent]
        ).raise_for_status()
        assert teacher.get("/v1/learners/ana").json()["name"] == "Ana Souza"
        return [*sent, "diary", "Souza"]

    secrets = enrolment(SimpleNamespace(**locals()))
    paths = service.anonymous.get("/openapi.json").json()["paths"]
    addresses = [
        path.format_map(defaultdict(lambda: secrets[0], learner_id="ana", class_id="9z"))
        for path in paths
        if "get" in paths[path]
    ]
    addresses += ["/v1/assessments?since=0", "/v1/classes/9z/export?table=words"]
    answers = {address: rival.get(address).content for address in addresses}
    assert [
        (path, each) for path in answers for each in secrets if each.encode() in answers[path]
    ] == []
    own = len(rival.get("/v1/assessments").json()["items"])
    assert rival.get("/v1/learners?q=souza").json()["total"] == (0)
    assert rival.get("/v1/classes/9z/sounds").json()["recordings"] == own
    assert rival.get("/v1/classes/9z/summary").json()["learners"][0]["recordings"] == own


def test_a_class_is_shown_what_its_enroller_could_see(service, teacher):
    app, other_app = service.as_role("app"), service.as_role("app")
    own, others = (service.add(SCORED, each, learner="ana") for each in [app, other_app])

    def shown(class_id="7b"):
        export = teacher.get(f"/v1/classes/{class_id}/export").text
        listed = teacher.get("/v1/assessments", params={"for_class": class_id}).json()["items"]
        assert sorted(re.findall(r"^[0-9a-f]{24}", export, re.MULTILINE)) == sorted(
            each["id"] for each in listed
        )
        assert app.get("/v1/assessments", params={"for_class": class_id}).status_code == 404
        return [each for each in [own, others] if each in export]

    teacher.post("/v1/classes/7b/roster", json=[{"learner": "ana"}])
    assert shown() == []
    service.add(SCORED, app, learner="ana", class_id="7b")
    assert shown() == [own]
    teacher.post("/v1/classes", json={"id": "drama"})
    teacher.post("/v1/classes/drama/roster", json=[{"learner": "ana"}])
    assert shown("drama") == [own]
    service.admin.post("/v1/classes/7b/roster", json=[{"learner": "ana"}])
    assert shown() == [own, others]
    teacher.delete("/v1/classes/7b/learners/ana")
    assert shown() == []


def test_a_token_does_not_undo_a_withdrawal(service, teacher):
    minted = service.as_role("app").post("/v1/tokens", json={"learner": "ana", "class": "7b"})
    phone = service.client(minted.json()["token"])
    assert upload(phone).status_code == 202
    teacher.delete("/v1/classes/7b/learners/ana")
    assert upload(phone).status_code == 401
    assert teacher.get("/v1/classes/7b/summary").json()["members"] == []
