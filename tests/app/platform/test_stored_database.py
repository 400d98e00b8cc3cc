"""Every release must open the databases in `stored/`. Never edit one; add another.

Each `.sql` is a dump of a small made-up school. Its `.json` has that school's key and password,
which work nowhere else, and what the API answered when the dump was made.
`0001-folder.tar.xz` is a whole data folder, with the test clips as its audio.
"""

import io
import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

DUMPS = sorted((Path(__file__).parent / "stored").glob("*.sql"))


def as_it_was(now, then):
    """`now`, less the fields that have been added since."""
    if isinstance(then, dict):
        return {name: as_it_was(now[name], then[name]) for name in then}
    if isinstance(then, list):
        return [as_it_was(*pair) for pair in zip(now, then, strict=True)]
    return now


@pytest.mark.parametrize("dump", DUMPS, ids=lambda dump: dump.stem)
def test_a_stored_database_opens_and_carries_on(dump, make_service, assessor, clips, tmp_path):
    with closing(sqlite3.connect(tmp_path / "wellheard.db")) as database:
        database.executescript(dump.read_text(encoding="utf-8"))
    facts = json.loads(dump.with_suffix(".json").read_bytes())
    service = make_service(data_dir=tmp_path)

    for path, then in facts["answers"].items():
        assert as_it_was(service.admin.get(path).json(), then) == then
    for path in ["models/school-1", f"studies/{facts['study']}", f"studies/{facts['study']}/page"]:
        assert service.admin.get(f"/v1/admin/{path}").status_code == 200

    service.store.audio.put(facts["queued"], io.BytesIO((clips / "kitchen.opus").read_bytes()))
    service.work(assessor)
    assert (
        service.client(facts["app_key"]).get(f"/v1/assessments/{facts['queued']}").json()["score"]
    )
    teacher = service.client()
    assert teacher.post("/v1/session", json=facts["teacher"]).status_code == 200
    for path in ["classes/7b/summary", "learners/ana/progress", "learners/ana/sounds?source=human"]:
        assert teacher.get(f"/v1/{path}").status_code == 200
