"""The API in the test's process, on a real database. Its worker and chores run when told to."""

import io
import wave
from contextlib import ExitStack
from types import SimpleNamespace
from unittest.mock import AsyncMock, patch

import numpy as np
from fastapi.testclient import TestClient
from sqlalchemy import select

from tests.app.servers import Site
from wellheard import Report
from wellheard_app.assessments.results import finish
from wellheard_app.assessments.waiting import WaitingRoom
from wellheard_app.calibration.upgrade import adopt_extractor
from wellheard_app.platform.settings import Settings
from wellheard_app.platform.store import open_store
from wellheard_app.server.api import create_app
from wellheard_app.tables import Ticket
from wellheard_workers.worker import Worker

SCORED = Report(status="scored", duration_s=0.2, transcript="I think so")


def tone(seconds=0.2, rate=8000):
    """A small WAV, for tests that need an upload and not a score."""
    file = io.BytesIO()
    with wave.open(file, "wb") as wav:
        wav.setparams((1, 2, rate, 0, "NONE", ""))
        wav.writeframes((8000 * np.sin(np.arange(int(seconds * rate)) / 5)).astype("<i2").tobytes())
    return file.getvalue()


def upload(client, audio=None, *, wait=None, headers=None, **fields):
    """`class_id` stands for the field `class`."""
    if "class_id" in fields:
        fields["class"] = fields.pop("class_id")
    return client.post(
        "/v1/assessments",
        files={"audio": ("recording", tone() if audio is None else audio)},
        data={name: value for name, value in fields.items() if value is not None},
        params={} if wait is None else {"wait": wait},
        headers=headers,
    )


class Service(Site, ExitStack):
    def __init__(self, **settings):
        super().__init__()
        self.store = open_store(Settings(**settings))
        self.callback(self.store.close)
        no_broker = SimpleNamespace(ring=lambda: None, is_connected=lambda: True)
        self.app = create_app(self.store, no_broker, WaitingRoom(self.store))
        # Housekeeping in the background would act on what a test has only half set up.
        with patch("wellheard_app.server.api._repeat", AsyncMock()):
            self.anonymous = self.enter_context(TestClient(self.app))
        self.admin = self.client(self.new_key("admin"))

    def client(self, key=None):
        """A client with cookies of its own, and with this key or token if one is given."""
        client = TestClient(self.app, headers={"Authorization": f"Bearer {key}"} if key else {})
        client.portal = self.anonymous.portal  # One event loop, as in a real server.
        return client

    def as_role(self, role, teacher=None):
        return self.client(self.new_key(role, teacher))

    def work(self, assessor):
        """Does all that is queued, as a worker would."""
        adopt_extractor(self.store, assessor)
        worker = Worker("test", self.store, assessor)
        while worker.serve_once():
            pass

    def finish(self, assessment_id, outcome):
        """Gives a queued assessment this report or error, with no model run."""
        with self.store.transaction() as session:
            ticket = session.scalars(select(Ticket).filter_by(assessment_id=assessment_id)).one()
            finish(session, ticket, outcome)

    def add(self, report, client=None, audio=None, **fields):
        """Uploads a recording, gives it this report, and returns its id."""
        response = upload(client or self.admin, audio, **fields)
        assert response.status_code == 202, response.text
        self.finish(response.json()["id"], report)
        return response.json()["id"]
