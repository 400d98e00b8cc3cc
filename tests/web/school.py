"""A running Wellheard that tests can fill with recordings whose reports are known."""

import io
from urllib.parse import quote

from sqlalchemy import select

from tests.app.in_process import tone
from tests.app.school import report_of, reports_weakest_first
from tests.app.servers import Deployment
from tests.sample_reports import learner_report
from wellheard_app.access.credentials import caller_with_key
from wellheard_app.accounts.sign_ins import start_sign_in
from wellheard_app.assessments.attempts import mark_attempt
from wellheard_app.assessments.results import save_report_counts
from wellheard_app.platform.changes import mark_learner, next_change
from wellheard_app.tables import Assessment, Attempt, Token, new_id, now


class School(Deployment):
    def cookie(self):
        """An admin's sign-in, made directly because the route allows only thirty a minute."""
        with self.store.session() as session:
            return start_sign_in(session, caller_with_key(session, self.admin_key))

    def add_class(self, class_id, learners, name=None):
        """`learners` maps ids to names."""
        self.admin.post("/v1/classes", json={"id": class_id, "name": name}).raise_for_status()
        roster = [{"learner": learner, "name": name} for learner, name in learners.items()]
        path = f"/v1/classes/{quote(class_id, safe='')}/roster"
        self.admin.post(path, json=roster).raise_for_status()

    def add(self, report, seconds=0.1, **columns):
        """Stores a finished recording of a tone, with no model run, and returns its id."""
        assessment_id = new_id()
        self.store.audio.put(assessment_id, io.BytesIO(tone(seconds)))
        with self.store.transaction() as session:
            assessment = Assessment(
                id=assessment_id,
                state="done",
                change=next_change(session),
                finished_at=now(),
                duration_s=seconds,
                score=report.comprehensibility and report.comprehensibility.score,
                measures=report.measures,
                extractor=report.extractor,
                report=report.model_dump(mode="json"),
                **{"text": report.transcript} | columns,
            )
            session.add(assessment)
            session.flush()
            save_report_counts(session, assessment_id, report)
            mark_learner(session, assessment.learner_id, assessment.change)
        return assessment_id

    def set_homework(self, learner, *items, title="Homework"):
        """For a learner in a class of their own. Returns their link and the items' ids."""
        self.add_class(learner, {learner: learner})
        path = f"/v1/classes/{quote(learner, safe='')}/assignments"
        assignment = self.admin.post(path, json={"title": title, "items": items}).raise_for_status()
        return self.new_link(learner), [item["id"] for item in assignment.json()["items"]]

    def new_link(self, learner):
        return self.admin.post(f"/v1/learners/{quote(learner, safe='')}/link").json()["url"]

    def add_try(self, learner, item_id, report, **columns):
        """As `add`, for a recording that the learner's link sent for an item."""
        with self.store.session() as session:
            key_id = session.scalars(select(Token.key_id).filter_by(learner_id=learner)).one()
        columns = {"learner_id": learner, "class_id": learner, "key_id": key_id} | columns
        assessment_id = self.add(report, **columns)
        with self.store.transaction() as session:
            session.add(Attempt(assessment_id=assessment_id, item_id=item_id))
            mark_attempt(session, assessment_id, report)
        return assessment_id


def faulty_report():
    """Every kind of fault in one sentence, with measures that the shipped model can score."""
    scored = report_of(reports_weakest_first(9)[0].measures)
    parts = ("comprehensibility", "measures", "extractor")
    return learner_report().model_copy(update={part: getattr(scored, part) for part in parts})
