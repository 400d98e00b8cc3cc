"""Sends uploads while killing parts of the service at random, and counts the results.

    python -m benchmarks.soak [--uploads 1000] [--rounds 4] [--seed 0] [--default-set-up]

Parts are killed until six tenths of the uploads have their results. A kill resets a process's
memory, so the rest run in peace, and memory is read at their start and their end.
"""

import argparse
import random
import signal
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import psutil
from sqlalchemy import func, select

from tests.app.in_process import upload
from tests.app.servers import Deployment, Postgres, Process, Redis, eventually
from wellheard_app.tables import Assessment, LooseAudio

CLIP = Path(__file__).parents[1] / "tests" / "clips" / "word.opus"
CLIENTS = 8
STORMY_SHARE = 0.6
SETTLED_SHARE = 0.7


def send_and_await(site: Deployment, number: int) -> dict[str, Any]:
    """What a careful client does: the same idempotency key, until it has a result."""

    def result() -> dict[str, Any] | None:
        headers = {"Idempotency-Key": str(number)}
        answer = upload(site.admin, CLIP.read_bytes(), text="Wonderful", wait=10, headers=headers)
        if answer.is_success:
            accepted.add(answer.json()["id"])
        return answer.json() if answer.status_code == 200 else None

    accepted: set[str] = set()
    return {**eventually(result, timeout_s=900), "accepted": accepted}


def faults(
    site: Deployment, worker: Process, servers: dict[str, Any]
) -> dict[str, Callable[[], Any]]:
    def restart(process: Process) -> None:
        process.stop(signal.SIGKILL)
        process.start()

    def bounce(server: Postgres | Redis) -> None:
        server.crash()
        time.sleep(1)
        server.start()

    kills: dict[str, Callable[[], Any]] = {
        "API": lambda: restart(site.api),
        "scoring process": lambda: worker.largest_descendant().kill(),
    }
    if servers:
        kills["worker"] = lambda: restart(worker)
        kills["Postgres"] = lambda: bounce(servers["postgres"])
        kills["Redis"] = lambda: bounce(servers["redis"])
        kills["Redis flushed"] = servers["redis"].client.flushall
    return kills


def await_results(futures: list[Future[Any]], count: float) -> None:
    eventually(lambda: sum(future.done() for future in futures) >= count, timeout_s=3600)


def memory_mb(site: Deployment, worker: Process) -> dict[str, int]:
    processes = {"API": psutil.Process(site.api.popen.pid), "worker": worker.largest_descendant()}
    return {name: process.memory_info().rss >> 20 for name, process in processes.items()}


def soak(site: Deployment, servers: dict[str, Any], uploads: int, rounds: int, seed: int) -> bool:
    worker = site.add_worker() if servers else site.api
    site.until_up()
    kills = faults(site, worker, servers)
    chance = random.Random(seed)
    parts = chance.sample(list(kills) * rounds, len(kills) * rounds)
    with ThreadPoolExecutor(CLIENTS) as clients:
        futures = [clients.submit(send_and_await, site, number) for number in range(uploads)]
        for number, part in enumerate(parts, start=1):
            due = round(uploads * STORMY_SHARE * number / len(parts))
            await_results(futures, due)
            time.sleep(chance.random() / 4)
            kills[part]()
            print(f"{due} results; killed: {part}", file=sys.stderr)
        await_results(futures, uploads * SETTLED_SHARE)
        before = memory_mb(site, worker)
        results = [future.result() for future in futures]
    after = memory_mb(site, worker)

    with site.store.session() as session:
        done = set(session.scalars(select(Assessment.id).filter_by(state="done")))
        stored = session.scalars(select(func.count()).select_from(Assessment)).one()
        loose = set(session.scalars(select(LooseAudio.name)))
    accepted = set().union(*(result["accepted"] for result in results))
    finishes = Counter(
        entry["job_id"] for each in site.processes for entry in each.logged("Finished")
    )
    audio = set(site.stored_audio())
    faulty = {
        "lost or failed": len(accepted - (done & audio)),
        "doubled": stored - uploads + sum(count > 1 for count in finishes.values()),
        "audio files that nothing will remove": len(audio - done - loose),
    }
    print(f"{uploads} uploads; faults, {rounds} of each: {', '.join(kills)}")
    print(*(f"{name}: {count}" for name, count in faulty.items()), sep="\n")
    print(*(f"{name} memory: {before[name]} MB, then {after[name]} MB" for name in after), sep="\n")
    return not any(faulty.values())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--uploads", type=int, default=1000)
    parser.add_argument("--rounds", type=int, default=4, help="how often each fault happens")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--default-set-up", action="store_true", help="SQLite, and no Redis")
    options = parser.parse_args()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        servers, urls = {}, {}
        if not options.default_set_up:
            postgres, redis = stack.enter_context(Postgres()), stack.enter_context(Redis(folder))
            servers = {"postgres": postgres, "redis": redis}
            urls = {"database_url": postgres.new_database(), "broker_url": redis.url}
        site = stack.enter_context(Deployment(folder, **urls))
        is_sound = soak(site, servers, options.uploads, options.rounds, options.seed)
    sys.exit(0 if is_sound else 1)


if __name__ == "__main__":
    main()
