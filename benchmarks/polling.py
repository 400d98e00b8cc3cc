"""Times the class poll and a learner's progress over HTTP as a school in Postgres grows.

Every class has 30 learners and 1,000 assessments, spread through the table as a year's uploads
would be. Each request is a teacher's, about a class or a learner picked at random. The
school has retrained, so every score comes from a model that is read from the database.
"""

import argparse
import json
import random
import statistics
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path

from sqlalchemy import text

from tests.app.school import reports_weakest_first, saying_s_for_th
from tests.app.servers import Deployment, Postgres, Redis
from wellheard.confusions.counts import tally_report
from wellheard.scoring.regression import default_regression
from wellheard_app.calibration.models import activate, save_model
from wellheard_app.platform.store import Store

CLASS_SIZE = 30
ASSESSMENTS_PER_CLASS = 1000
POLLED_CLASSES = 50
CONNECTIONS = 8
SEED = """
INSERT INTO classes (id, created_at)
    SELECT 'class-' || n, now() FROM generate_series(0, :classes - 1) n;
INSERT INTO learners (id, name, created_at, change, known_to_staff)
    SELECT 'learner-' || n, 'Learner ' || n, now(), n, true
    FROM generate_series(0, :learners - 1) n;
INSERT INTO enrolments (class_id, learner_id)
    SELECT 'class-' || n / :class_size, 'learner-' || n FROM generate_series(0, :learners - 1) n;
INSERT INTO teachers (id, created_at)
    SELECT 'teacher-' || n, now() FROM generate_series(0, :classes - 1) n;
INSERT INTO teacher_classes (teacher_id, class_id)
    SELECT 'teacher-' || n, 'class-' || n FROM generate_series(0, :classes - 1) n;
INSERT INTO assessments (id, state, change, learner_id, class_id, exercise, listener, duration_s,
        audio_kept, recorded_at, created_at, finished_at, score, extractor, measures)
    SELECT left(md5(n::text), 24), 'done', n, 'learner-' || n % :learners,
        'class-' || n % :learners / :class_size, 'unit-' || n / :learners % 10, false, 4, false,
        now() - (:size - n) * interval '1 second', now(), now(), 6, :extractor,
        CAST(:measures AS json)
    FROM generate_series(1, :size) n;
INSERT INTO sound_counts (assessment_id, source, cells, word_count, word_errors)
    SELECT id, 'wellheard', :cells, 8, 1 FROM assessments;
UPDATE change_counter SET value = :size
"""


def seed(store: Store, size: int) -> int:
    """Returns the number of classes."""
    classes = max(1, size // ASSESSMENTS_PER_CLASS)
    report = saying_s_for_th(reports_weakest_first(1)[0])
    values = {
        "size": size,
        "classes": classes,
        "class_size": CLASS_SIZE,
        "learners": classes * CLASS_SIZE,
        "extractor": report.extractor,
        "measures": json.dumps(report.measures),
        "cells": tally_report(report).cells,
    }
    with store.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
        for statement in [*SEED.split(";"), "VACUUM ANALYZE", "CHECKPOINT"]:
            connection.execute(text(statement), values)
    with store.transaction() as session:
        activate(session, save_model(session, default_regression(), [], {}))
    return classes


class Teacher:
    """Uses `http.client`, which leaves more of the machine to the server than httpx would."""

    def __init__(self, service: Deployment, number: int) -> None:
        self.number = number
        self.headers = {
            "Authorization": f"Bearer {service.new_key('teacher', f'teacher-{number}')}"
        }
        self.summary = f"/v1/classes/class-{number}/summary"
        with closing(connect(service)) as connection:
            connection.request("GET", self.summary, headers=self.headers)
            response = connection.getresponse()
            self.etag = response.headers["ETag"]
            self.last_change, _, self.model = json.load(response)["cursor"].partition("_")

    def get(self, connection: HTTPConnection, path: str, status: int, **headers: str) -> None:
        connection.request("GET", path, headers=self.headers | headers)
        response = connection.getresponse()
        body = response.read()
        if response.status != status:
            raise RuntimeError(f"{path} answered {response.status}: {body!r}")

    def poll_unchanged(self, connection: HTTPConnection) -> None:
        self.get(connection, self.summary, 304, **{"If-None-Match": self.etag})

    def poll_one_change(self, connection: HTTPConnection) -> None:
        self.get(connection, f"{self.summary}?since={int(self.last_change) - 1}_{self.model}", 200)

    def whole_summary(self, connection: HTTPConnection) -> None:
        self.get(connection, self.summary, 200)

    def progress(self, connection: HTTPConnection) -> None:
        learner = self.number * CLASS_SIZE + random.randrange(CLASS_SIZE)
        self.get(connection, f"/v1/learners/learner-{learner}/progress", 200)


type Action = Callable[[Teacher, HTTPConnection], None]
ACTIONS: dict[str, Action] = {
    "Class poll, nothing new": Teacher.poll_unchanged,
    "Class poll, one learner changed": Teacher.poll_one_change,
    "Whole class summary": Teacher.whole_summary,
    "Learner progress": Teacher.progress,
}


def connect(service: Deployment) -> HTTPConnection:
    return HTTPConnection("127.0.0.1", service.port)


def repeat(
    service: Deployment, teachers: list[Teacher], action: Action, seconds: float
) -> list[float]:
    """The time that each request took."""
    times = []
    with closing(connect(service)) as connection:
        deadline = time.perf_counter() + seconds
        while (started := time.perf_counter()) < deadline:
            action(random.choice(teachers), connection)
            times.append(time.perf_counter() - started)
    return times


def measure(postgres: Postgres, size: int, seconds: float) -> dict[str, tuple[float, float]]:
    """Each action's median milliseconds alone, and its requests a second under load."""
    with tempfile.TemporaryDirectory() as folder, Redis(Path(folder)) as redis:
        urls = {"database_url": postgres.new_database(), "broker_url": redis.url}
        with Deployment(Path(folder), rate_limit=10**9, **urls) as service:
            classes = seed(service.until_up("/healthz").store, size)
            polled = random.sample(range(classes), min(classes, POLLED_CLASSES))
            teachers = [Teacher(service, number) for number in polled]
            return {
                name: time_action(service, teachers, action, seconds)
                for name, action in ACTIONS.items()
            }


def time_action(
    service: Deployment, teachers: list[Teacher], action: Action, seconds: float
) -> tuple[float, float]:
    alone = repeat(service, teachers, action, seconds)
    started = time.perf_counter()
    with ThreadPoolExecutor(CONNECTIONS) as pool:
        runs = [pool.submit(repeat, service, teachers, action, seconds) for _ in range(CONNECTIONS)]
    answered = sum(len(run.result()) for run in runs)
    return 1000 * statistics.median(alone), answered / (time.perf_counter() - started)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs=2, default=[1000, 1_000_000])
    parser.add_argument("--seconds", type=float, default=4, help="for each timing")
    arguments = parser.parse_args()
    random.seed(0)
    with Postgres("fsync=off") as postgres:
        small, large = (measure(postgres, size, arguments.seconds) for size in arguments.sizes)
    few, many = (f"{size:,}" for size in arguments.sizes)
    print(f"| Request | {few} assessments | {many} | Ratio | A second, at {many} |")
    print("|---|---|---|---|---|")
    for name in ACTIONS:
        (before, _), (after, rate) = small[name], large[name]
        print(f"| {name} | {before:.1f} ms | {after:.1f} ms | {after / before:.2f} | {rate:.0f} |")


if __name__ == "__main__":
    main()
