import io
import json
from zipfile import ZipFile

from sqlalchemy import func, select

from tests.sample_reports import sample_report
from wellheard.report import Choice
from wellheard_app.tables import Assignee, Attempt, Comment, Token


def comment(teacher, recording, **fields):
    return teacher.post(f"/v1/assessments/{recording}/comments", json=fields)


def test_a_learner_reads_comments_and_only_their_author_removes_them(room):
    recording = room.attempt()
    saved = comment(room.teacher, recording, text="Lovely!", word=1).json()
    (assignment,) = room.ana.get("/v1/me/assignments").json()["items"]
    assert assignment["items"][0]["comments"] == [saved | {"removable": False}]
    assert "Lovely" not in room.link("bo").get("/v1/me/assignments").text
    assert comment(room.ana, recording, text="Thanks").status_code == 403
    for bad in [{}, {"verdict": "right"}, {"text": "No such word", "word": 99}]:
        assert comment(room.teacher, recording, **bad).status_code == 422

    colleague = room.service.as_role("teacher", "kim")
    room.service.admin.patch("/v1/admin/teachers/kim", json={"classes": ["7b"]})
    path = f"/v1/assessments/{recording}/comments"
    assert colleague.delete(f"{path}/{saved['id']}").status_code == 403
    room.teacher.delete(f"{path}/{saved['id']}").raise_for_status()
    assert room.ana.get(path).json()["items"] == []


def test_a_verdict_corrects_the_sound_counts_and_a_pairs_mark_but_not_the_report(room):
    def confusions():
        matrix = room.teacher.get("/v1/learners/ana/sounds").json()["matrix"]
        return sum(map(sum, matrix)) - sum(row[index] for index, row in enumerate(matrix))

    recording = room.attempt(sample_report("I think so", {("think", "TH"): "S"}))
    report = room.teacher.get(f"/v1/assessments/{recording}").json()["report"]
    verdict = comment(room.teacher, recording, word=1, verdict="right").json()
    assert confusions() == 0
    assert room.teacher.get(f"/v1/assessments/{recording}").json()["report"] == report
    room.teacher.delete(f"/v1/assessments/{recording}/comments/{verdict['id']}")
    assert confusions() == 1

    wrong = sample_report("sheep").model_copy(update={"choice": Choice(heard="sheep", options=[])})
    comment(room.teacher, room.attempt(wrong, room.pair), word=0, verdict="right")
    assert room.results()["ana"]["items"][1]["best"]["mark"] == 100


def test_export_and_erasure_cover_homework(room):
    room.set_work(title="For two", learners=["ana", "bo"])
    recording = room.attempt()
    comment(room.teacher, recording, text="A private remark")
    for client in (room.service.admin, room.ana):
        archive = ZipFile(io.BytesIO(client.get("/v1/learners/ana/export").content))
        profile = json.loads(archive.read("learner.json"))
        assert [each["title"] for each in profile["assignments"]] == ["For two", "Week 1"]
        assert '"bo"' not in json.dumps(profile)
        record = json.loads(archive.read(f"assessments/{recording}.json"))
        assert [each["text"] for each in record["comments"]] == ["A private remark"]

    room.service.admin.delete("/v1/learners/ana").raise_for_status()
    with room.service.store.session() as session:
        for table in (Attempt, Comment, Token):
            assert session.scalar(select(func.count()).select_from(table)) == 0
        assert session.scalars(select(Assignee.learner_id)).all() == ["bo"]
    assert not room.service.data_holds("A private remark")
