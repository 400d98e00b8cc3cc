import pytest

from tests.app.in_process import upload
from tests.sample_reports import sample_report

SENTENCE = "I think the weather is fine."
ITEMS = [
    {"kind": "read", "text": SENTENCE},
    {"kind": "pair", "choices": ["ship", "sheep"]},
]


class Classroom:
    """Ms Lee's class 7b, with Ana and Bo, and one assignment of a sentence and a minimal pair."""

    def __init__(self, service):
        self.service = service
        self.teacher = self.add_class("lee", "7b", ana="Ana", bo="Bo")
        self.assignment = self.set_work()
        self.read, self.pair = (item["id"] for item in self.assignment["items"])
        self.path = f"/v1/assignments/{self.assignment['id']}"
        self.ana = self.link("ana")

    def add_class(self, teacher_id, class_id, **names):
        teacher = self.service.as_role("teacher", teacher_id)
        teacher.post("/v1/classes", json={"id": class_id}).raise_for_status()
        roster = [{"learner": learner, "name": name} for learner, name in names.items()]
        path = f"/v1/classes/{class_id}/roster"
        teacher.post(path, json=roster, params={"same": list(names)}).raise_for_status()
        return teacher

    def set_work(self, teacher=None, class_id="7b", **details):
        wanted = {"title": "Week 1", "items": ITEMS} | details
        path = f"/v1/classes/{class_id}/assignments"
        return (teacher or self.teacher).post(path, json=wanted).raise_for_status().json()

    def link(self, learner, teacher=None):
        made = (teacher or self.teacher).post(f"/v1/learners/{learner}/link").raise_for_status()
        return self.service.client(made.json()["token"])

    def attempt(self, report=None, item=None, client=None):
        report = report or sample_report(SENTENCE)
        return self.service.add(report, client or self.ana, item=item or self.read)

    def send(self, client=None, **fields):
        return upload(client or self.ana, **{"item": self.read} | fields)

    def results(self):
        learners = self.teacher.get(f"{self.path}/results").json()["learners"]
        return {learner["learner"]: learner for learner in learners}


@pytest.fixture
def room(service):
    return Classroom(service)
