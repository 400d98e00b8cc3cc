from tests.app.in_process import SCORED, upload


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
        (lee, {"by lee", "ana at home"}),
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
