"""Times the homework grid beside the class poll.

The class has 40 learners, who have each tried 20 items twice. Requests are made in this process,
in turn, so that a busy machine slows the grid and the class alike.
"""

import argparse
import statistics
import tempfile
import time
from functools import partial
from itertools import product
from pathlib import Path

from sqlalchemy import insert

from tests.app.in_process import Service
from tests.app.school import reports_weakest_first, saying_s_for_th
from tests.app.servers import Postgres
from wellheard.confusions.counts import tally_report
from wellheard_app.platform.changes import mark_learner, next_change
from wellheard_app.tables import Assessment, Attempt, SoundCounts, new_id

LEARNERS = [f"learner-{number}" for number in range(40)]
ITEMS = 20
TRIES = 2
SENTENCE = "I think the weather will be much better tomorrow morning."


def seed(service: Service) -> str:
    """Returns the address of the grid."""
    admin = service.admin
    admin.post("/v1/admin/teachers", json={"id": "lee", "classes": ["7b"]})
    admin.post("/v1/classes/7b/roster", json=[{"learner": each} for each in LEARNERS])
    wanted = {"title": "Week 1", "items": [{"kind": "read", "text": SENTENCE}] * ITEMS}
    assignment = admin.post("/v1/classes/7b/assignments", json=wanted).json()
    report = saying_s_for_th(reports_weakest_first(1)[0])
    scored = {"state": "done", "change": 0, "class_id": "7b", "duration_s": 4, "score": 6}
    scored |= {"measures": report.measures, "extractor": report.extractor}
    counts = {"source": "wellheard", "cells": tally_report(report).cells}
    counts |= {"word_count": 10, "word_errors": 1}
    tries = {new_id(): each for each in product(LEARNERS, assignment["items"], range(TRIES))}
    with service.store.transaction() as session:
        for id_, (learner, item, _) in tries.items():
            session.execute(insert(Assessment).values(id=id_, learner_id=learner, **scored))
            session.execute(insert(Attempt).values(assessment_id=id_, item_id=item["id"], mark=70))
            session.execute(insert(SoundCounts).values(assessment_id=id_, **counts))
        session.connection().exec_driver_sql("ANALYZE")
    return f"/v1/assignments/{assignment['id']}/results"


def time_polls(service: Service, rounds: int) -> None:
    paths = ["/v1/classes/7b/summary", seed(service)]
    teacher = service.as_role("teacher", "lee")
    cursors = {path: teacher.get(path).json()["cursor"] for path in paths}
    with service.store.transaction() as session:
        mark_learner(session, LEARNERS[0], next_change(session))
    tags = {path: teacher.get(path).headers["ETag"] for path in paths}
    polls = {
        "Nothing new": lambda path: teacher.get(path, headers={"If-None-Match": tags[path]}),
        "One learner changed": lambda path: teacher.get(path, params={"since": cursors[path]}),
        "Everything": teacher.get,
    }
    for name, poll in polls.items():
        times = [[milliseconds(partial(poll, path)) for path in paths] for _ in range(rounds)]
        summary, grid = map(statistics.median, zip(*times, strict=True))
        database = service.store.engine.name
        print(f"| {database} | {name} | {summary:.1f} ms | {grid:.1f} ms | {grid / summary:.2f} |")


def milliseconds(action) -> float:
    started = time.perf_counter()
    action()
    return 1000 * (time.perf_counter() - started)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=40)
    rounds = parser.parse_args().rounds
    print("| Database | Poll | Class | Grid | Ratio |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder, Postgres("fsync=off") as postgres:
        for url in (None, postgres.new_database()):
            with Service(data_dir=Path(folder), database_url=url) as service:
                time_polls(service, rounds)


if __name__ == "__main__":
    main()
