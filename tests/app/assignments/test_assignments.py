import csv
import io

import pytest

from tests.app.school import reports_weakest_first, saying_s_for_th
from tests.sample_reports import sample_report
from wellheard.report import Choice, Report


def heard(word):
    return sample_report(word or "ship").model_copy(
        update={"choice": Choice(heard=word, options=[])}
    )


def titles(learner):
    return [each["title"] for each in learner.get("/v1/me/assignments").json()["items"]]


def test_an_item_supplies_what_is_said_and_for_whom(room):
    sentence, pair = room.send().json(), room.send(item=room.pair).json()
    assert [sentence[name] for name in ("learner", "class", "exercise")] == ["ana", "7b", "Week 1"]
    assert (sentence["text"], sentence["choices"]) == (room.assignment["items"][0]["text"], None)
    assert (pair["text"], pair["choices"]) == (None, ["ship", "sheep"])
    topic = room.set_work(accent="british", items=[{"kind": "prompt", "prompt": "Your weekend"}])
    spoken = room.send(room.teacher, item=topic["items"][0]["id"], learner="bo").json()
    assert (spoken["prompt"], spoken["accent"], spoken["learner"]) == (
        "Your weekend",
        "british",
        "bo",
    )

    assert room.send(text="Something easier").json()["code"] == "item_conflict"
    assert room.send(**{"class": "7c"}).json()["code"] == "item_conflict"
    assert room.send(learner="bo").status_code == 403
    assert room.send(room.service.as_role("app"), learner="ana").status_code == 404
    assert len(room.service.stored_audio()) == 3


def test_a_take_that_is_sent_again_counts_once_even_after_an_edit(room):
    headers = {"Idempotency-Key": "one take"}
    first = room.send(headers=headers).json()["id"]
    room.teacher.patch(room.path, json={"title": "Renamed"}).raise_for_status()
    assert room.send(headers=headers).json()["id"] == first
    assert room.results()["ana"]["items"][0]["tries"] == 1


def test_the_grid_follows_each_learner_from_not_started_to_done(room):
    assert {each["state"] for each in room.results().values()} == {"not_started"}
    room.attempt(Report.unscorable("no_speech", "No speech was heard."))
    assert [item["state"] for item in room.results()["ana"]["items"]] == ["started", "not_started"]

    best = room.attempt()
    latest = room.attempt(sample_report("I think the weather is fine.", phone_accuracy=50))
    room.attempt(heard("sheep"), room.pair)
    ana = room.results()["ana"]
    sentence, pair = ana["items"]
    assert (ana["state"], sentence["tries"], pair["best"]["mark"]) == ("done", 3, 0)
    assert (sentence["best"]["assessment"], sentence["latest"]["assessment"]) == (best, latest)
    room.attempt(heard("ship"), room.pair)
    room.attempt(heard(None), room.pair)
    pair = room.results()["ana"]["items"][1]
    assert (pair["best"]["mark"], pair["latest"]["mark"]) == (100, 0)

    (listed,) = room.teacher.get("/v1/classes/7b/assignments").json()["items"]
    assert (listed["assigned"], listed["done"]) == (2, 1)
    assert room.ana.get("/v1/me/assignments").json()["items"][0]["state"] == "done"
    rows = list(csv.DictReader(io.StringIO(room.teacher.get(f"{room.path}/export").text)))
    assert [(row["name"], row["state"], row["tries"]) for row in rows] == [
        *[("Ana", "done", "3")] * 2,
        *[("Bo", "not_started", "0")] * 2,
    ]


def test_a_poll_hears_of_every_change_and_of_nothing_else(room):
    last = room.teacher.get(f"{room.path}/results")

    def news():
        nonlocal last
        answer = room.teacher.get(
            f"{room.path}/results",
            params={"since": last.json()["cursor"]},
            headers={"If-None-Match": last.headers["ETag"]},
        )
        if answer.status_code == 304:
            return None
        last = answer
        return [each["learner"] for each in answer.json()["learners"]]

    assert news() is None
    queued = room.send().json()["id"]
    assert news() == ["ana"]
    room.service.finish(queued, sample_report("I think so"))
    assert news() == ["ana"]
    room.teacher.delete(f"/v1/assessments/{queued}")
    assert news() == ["ana"]
    room.teacher.patch(room.path, json={"title": "Renamed"})
    assert news() == ["ana", "bo"]
    room.teacher.delete("/v1/classes/7b/learners/bo")
    assert (news(), last.json()["members"]) == ([], ["ana"])
    assert news() is None


def test_work_for_chosen_learners_is_theirs_alone(room):
    own = room.set_work(title="For Bo", learners=["bo"])
    bo = room.link("bo")
    assert (titles(room.ana), titles(bo)) == (["Week 1"], ["For Bo", "Week 1"])
    assert room.send(item=own["items"][0]["id"]).status_code == 404
    room.teacher.patch(f"/v1/assignments/{own['id']}", json={"learners": ["ana", "bo"]})
    assert '"bo"' not in room.ana.get("/v1/me/assignments").text

    room.teacher.post("/v1/classes/7b/roster", json=[{"learner": "cy"}])
    assert titles(room.link("cy")) == ["Week 1"]
    assert room.teacher.patch(room.path, json={"learners": ["nobody"]}).status_code == 422


def test_an_edit_keeps_the_tries_of_unchanged_items_and_every_recording(room):
    recordings = [room.attempt(), room.attempt(heard("ship"), room.pair)]
    sentence = {"kind": "read", "text": room.assignment["items"][0]["text"]}
    items = [{"kind": "words", "text": "three\nthin"}, sentence, sentence]
    edited = room.teacher.patch(room.path, json={"items": items}).json()
    assert [item["id"] == room.read for item in edited["items"]] == [False, True, False]
    assert [item["tries"] for item in room.results()["ana"]["items"]] == [0, 1, 0]

    room.teacher.delete(room.path).raise_for_status()
    assert titles(room.ana) == []
    assert all(room.teacher.get(f"/v1/assessments/{each}").is_success for each in recordings)


def test_a_copy_goes_only_to_a_class_of_the_teachers(room):
    room.teacher.post("/v1/classes", json={"id": "7c"})
    room.add_class("roy", "8a")
    copy = room.teacher.post(f"{room.path}/copy", json={"class": "7c"}).json()
    assert (copy["class"], copy["items"][1]["choices"]) == ("7c", ["ship", "sheep"])
    assert copy["items"][0]["id"] != room.read
    assert room.teacher.post(f"{room.path}/copy", json={"class": "8a"}).status_code == 404


def test_an_item_that_could_not_be_scored_is_refused_by_its_number(room):
    for item, cause in [
        ({"kind": "read", "text": "wind[W AYE N D]"}, "Item 2: "),
        ({"kind": "read", "text": "..."}, "Item 2: The text has no words"),
        ({"kind": "pair", "choices": ["see", "sea"]}, "sound the same"),
        ({"kind": "pair", "choices": ["a", "b"], "text": "c"}, "one of its `choices`"),
        ({"kind": "prompt", "text": "Your weekend"}, "`prompt`"),
    ]:
        wanted = {"title": "Bad", "items": [{"kind": "read", "text": "Fine"}, item]}
        refusal = room.teacher.post("/v1/classes/7b/assignments", json=wanted)
        assert refusal.status_code == 422
        assert cause in refusal.json()["detail"]
    assert titles(room.ana) == ["Week 1"]


@pytest.mark.parametrize("whose", ["classes/7b", "learners/ana"])
def test_a_draft_drills_the_weak_sounds_and_can_be_set_as_it_is(room, whose):
    assert room.teacher.get(f"/v1/{whose}/practice").json()["items"] == []
    for learner in ("ana", "bo"):
        report = saying_s_for_th(reports_weakest_first(1)[0])
        room.service.add(report, room.teacher, learner=learner, class_id="7b")
    draft = room.teacher.get(f"/v1/{whose}/practice").json()
    *pairs, words = room.set_work(**draft)["items"]
    assert ["think", "sink"] in [pair["choices"] for pair in pairs]
    assert all("th" in word for word in words["text"].split())
