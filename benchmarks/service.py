"""What the service adds to the library: delay, throughput, memory and start-up.

python -m benchmarks.service [--sentences 200]
"""

import argparse
import io
import json
import statistics
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import psutil
from scipy.io import wavfile
from sqlalchemy import select

from tests.app.in_process import upload
from tests.app.servers import Deployment, Postgres, Process, Redis, eventually
from wellheard.audio.decoding import SAMPLE_RATE, decode
from wellheard.pipeline.assessor import Assessor, Request
from wellheard_app.tables import Ticket

CLIPS = Path(__file__).parents[1] / "tests" / "clips"
SENTENCES = ["sentence", "kitchen", "station", "library", "british-car", "british-dance"]
WARM_UP = 10


def sentences(count: int, seed: int) -> list[Request]:
    """Readings of three or four seconds. Each is played at its own speed, so none repeats."""
    texts = json.loads((CLIPS / "clips.json").read_text())
    requests = []
    for number, speed in enumerate(np.random.default_rng(seed).uniform(0.8, 1.0, count)):
        name = f"{SENTENCES[number % len(SENTENCES)]}.opus"
        file = io.BytesIO()
        wavfile.write(
            file, int(SAMPLE_RATE * speed), (decode(CLIPS / name) * 32767).astype(np.int16)
        )
        requests.append(Request(file.getvalue(), texts[name]["text"]))
    return requests


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def send(site: Deployment, request: Request, wait: float = 60) -> None:
    fields = {"text": request.text, "listener": request.listener, "learner": "ana"}
    upload(site.admin, request.audio, wait=wait, **fields).raise_for_status()


def delay(name: str, site: Deployment, assessor: Assessor, count: int) -> None:
    for request in sentences(WARM_UP, seed=0):
        assessor.assess_many([request])
        send(site, request)
    requests = sentences(count, seed=1)
    direct = statistics.median(seconds(partial(assessor.assess_many, [one])) for one in requests)
    served = statistics.median(seconds(partial(send, site, one)) for one in requests)
    print(f"{name}: upload to report {served * 1000:.0f} ms; library alone {direct * 1000:.0f} ms")


def throughput(site: Deployment, worker: Process, assessor: Assessor, count: int) -> None:
    requests = sentences(count, seed=2)
    size = assessor.batch_size
    batches = [requests[start : start + size] for start in range(0, count, size)]
    direct = seconds(lambda: [assessor.assess_many(batch) for batch in batches])

    # The worker's main process is paused while the queue fills, and so takes no messages.
    paused = psutil.Process(worker.popen.pid)
    paused.suspend()
    uploading = seconds(lambda: [send(site, request, wait=0) for request in requests])
    paused.resume()
    served = seconds(lambda: eventually(lambda: is_idle(site), timeout_s=3600))
    print(
        f"{count} queued sentences: {count / served:.1f} a second; library alone "
        f"{count / direct:.1f}, so {direct / served:.0%} of it. Uploading took {uploading:.1f} s"
    )


def is_idle(site: Deployment) -> bool:
    with site.store.session() as session:
        return session.scalar(select(Ticket.id).limit(1)) is None


def memory(name: str, site: Deployment, worker: Process) -> None:
    api = psutil.Process(site.api.popen.pid).memory_info().rss
    scorer = worker.largest_descendant()
    # With a broker, Celery's main process is the scorer's parent. With none, the API is.
    family = [scorer] if worker is site.api else [scorer, scorer.parent()]
    used = sum(process.memory_info().rss for process in family)
    print(f"{name}: API {api >> 20} MB; worker {used >> 20} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--sentences", type=int, default=200)
    count = parser.parse_args().sentences
    assessor = Assessor()
    assessor.warm_up()

    with tempfile.TemporaryDirectory() as folder, Deployment(Path(folder)) as site:
        answering = seconds(partial(site.until_up, "/healthz"))
        ready = answering + seconds(site.until_up)
        print(f"Default set-up: answers after {answering:.1f} s, scores after {ready:.1f} s")
        delay("Default set-up", site, assessor, count // 4)
        memory("Default set-up", site, site.api)

    with (
        tempfile.TemporaryDirectory() as folder,
        Postgres() as postgres,
        Redis(Path(folder)) as redis,
    ):
        urls = {"database_url": postgres.new_database(), "broker_url": redis.url}
        with Deployment(Path(folder), **urls) as site:
            worker = site.add_worker()
            delay("Postgres and Redis", site.until_up(), assessor, count // 4)
            throughput(site, worker, assessor, count)
            memory("Postgres and Redis", site, worker)
            for one in sentences(WARM_UP, seed=3):
                send(site, replace(one, listener=True))
            memory("Postgres and Redis, with the listener", site, worker)


if __name__ == "__main__":
    main()
