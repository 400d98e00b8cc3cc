"""Times texts, the voice, choices, exports, re-measuring and fitting, on small and large inputs.

    python -m benchmarks.school L2ARCTIC_RECORDINGS.csv

Requests go over HTTP to the default set-up, and commands are timed with their start-up.
"""

import argparse
import statistics
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from sqlalchemy import insert, select, update
from wordfreq import top_n_list

from benchmarks.service import is_idle, seconds
from benchmarks.speed import run_command
from tests.app.in_process import upload
from tests.app.servers import Deployment, eventually
from wellheard.spreadsheet import write_table
from wellheard.study.inputs import Recording, read_recordings
from wellheard.study.observations import StudyData
from wellheard_app.tables import Assessment, new_id

FEW, MANY = 25, 200
COPIES = 25
RUNS = 5


def show(name: str, *actions) -> None:
    print(f"{name}: {statistics.median(map(seconds, actions)):.3f} s", flush=True)


def texts_and_voices(site: Deployment) -> None:
    """Each sentence is ten common words at random, so that none has been seen before."""
    words = [word for word in top_n_list("en", 5000) if word.isascii() and word.isalpha()]
    random = np.random.default_rng(0)

    def post(path: str, **body: str):
        return lambda: site.admin.post(path, json=body).raise_for_status()

    def passages(sentences: int) -> list[str]:
        drawn = random.choice(words, (RUNS, sentences, 10))
        return [" ".join(f"{' '.join(sentence)}." for sentence in passage) for passage in drawn]

    for size in (1, 100):
        show(f"Texts, {size} sentences", *(post("/v1/texts", text=text) for text in passages(size)))
    for accent in ("american", "british"):
        eventually(post("/v1/speech", text="Hello", accent=accent))
        for size in (1, 10):
            requests = [post("/v1/speech", text=text, accent=accent) for text in passages(size)]
            show(f"The {accent} voice, {size} sentences", *requests)
            show("The same again", *requests)


def choices(site: Deployment, rows: list[Recording]) -> None:
    def drill(row: Recording, count: int) -> None:
        others = sorted({other.text for other in rows} - {row.text})[: count - 1]
        sent = upload(site.admin, row.path.read_bytes(), choices=[row.text, *others], wait=60)
        assert sent.json()["report"]["choice"]

    for count in (2, 20):
        show(f"{count} choices", *(partial(drill, row, count) for row in rows[count:][: 2 * RUNS]))


def exports(site: Deployment, count: int) -> None:
    def export(table: str) -> None:
        site.admin.get("/v1/classes/7b/export", params={"table": table}).raise_for_status()

    for table in ("recordings", "words", "phones"):
        show(f"Export of {table}, {count} recordings", *[partial(export, table)] * 3)


def class_work(site: Deployment, rows: list[Recording]) -> None:
    for row in rows:
        upload(site.admin, row.path.read_bytes(), text=row.text, learner=row.speaker, class_id="7b")
    eventually(lambda: is_idle(site), timeout_s=600)
    exports(site, len(rows))

    with site.store.transaction() as session:
        session.execute(update(Assessment).filter_by(class_id="7b").values(extractor="earlier"))

    def measure_again() -> None:
        job = site.admin.post("/v1/admin/extract").json()["id"]
        progress = partial(site.admin.get, f"/v1/admin/extract/{job}")
        eventually(lambda: progress().json()["state"] == "done", timeout_s=600)
        assert progress().json()["extracted"] > len(rows) / 2

    show(f"Measuring {len(rows)} recordings again", measure_again)

    with site.store.transaction() as session:
        stored = session.execute(select(Assessment.__table__).filter_by(class_id="7b")).all()
        copies = [row._asdict() | {"id": new_id()} for row in stored * (COPIES - 1)]
        session.execute(insert(Assessment.__table__), copies)
    exports(site, COPIES * len(rows))


def commands(folder: str, rows: list[Recording]) -> None:
    """The ratings are random, which makes no difference to the time."""
    ratings = np.random.default_rng(0).integers(1, 10, len(rows)).tolist()
    cells = [
        [row.path.resolve(), row.speaker, row.text, rating]
        for row, rating in zip(rows, ratings, strict=True)
    ]
    Path(folder, "list.csv").write_bytes(write_table(["audio", "speaker", "text", "score"], cells))
    tables = ["--csv", "a.csv", "--words-csv", "b.csv", "--phones-csv", "c.csv", "--textgrid", "d"]
    score = partial(run_command, folder, "score", "--manifest", "list.csv", "--json")
    show(f"wellheard score, {len(rows)} recordings", score)
    show("The same with every table and TextGrids", partial(score, *tables))
    show(f"wellheard fit, {len(rows)} recordings", partial(run_command, folder, "fit", "list.csv"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("recordings", type=Path)
    rows = read_recordings(parser.parse_args().recordings, StudyData())
    rows = [rows[at] for at in np.random.default_rng(0).permutation(len(rows))]
    with tempfile.TemporaryDirectory() as folder:
        with Deployment(Path(folder), rate_limit=10**9) as site:
            texts_and_voices(site.until_up())
            choices(site, rows)
            class_work(site, rows[:MANY])
        for count in (FEW, MANY):
            commands(folder, rows[:count])


if __name__ == "__main__":
    main()
