"""Times the complete report beside the two baselines, on recordings that nothing has just seen.

    python -m benchmarks.speed L2ARCTIC_RECORDINGS.csv [--quick]

Both sides get the same WAV bytes and take turns, so that a busy moment slows both.
"""

import argparse
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import psutil

from benchmarks.baselines import FasterWhisper, PlainStack
from benchmarks.service import seconds, send
from tests.app.servers import Deployment
from wellheard.audio.decoding import SAMPLE_RATE, decode
from wellheard.networks.precision import fastest_precision
from wellheard.pipeline.assessor import Assessor, Request
from wellheard.study.inputs import read_recordings
from wellheard.study.observations import StudyData
from wellheard.training.evaluation.conditions import as_wav

WAV_BYTES_PER_S = 2 * SAMPLE_RATE
WELLHEARD = Path(sys.executable).with_name("wellheard")


class Readings:
    """Hands out each recording once, alone or joined with the next."""

    def __init__(self, table: Path) -> None:
        self.rows = cycle(read_recordings(table, StudyData()))

    def sentences(self) -> Iterator[Request]:
        for row in self.rows:
            samples = decode(row.path)
            if 3 <= len(samples) / SAMPLE_RATE <= 5:
                yield Request(as_wav(samples), row.text)

    def joined(self, longest_s: float) -> Iterator[Request]:
        parts, texts = [], []
        for row in self.rows:
            samples = decode(row.path)
            if sum(map(len, [*parts, samples])) > longest_s * SAMPLE_RATE:
                yield Request(as_wav(np.concatenate(parts)), " ".join(texts))
                parts, texts = [], []
            parts.append(samples)
            texts.append(f"{row.text}.")


def stories(folder: Path, length_s: float, count: int) -> list[Request]:
    """The start of each spontaneous story that is long enough."""
    recordings = map(decode, sorted(folder.iterdir()))
    length = round(length_s * SAMPLE_RATE)
    long = (samples[:length] for samples in recordings if len(samples) >= length)
    return [Request(as_wav(samples)) for samples in islice(long, count)]


class Race:
    def __init__(self, assessor: Assessor) -> None:
        self.assessor = assessor
        self.stages: Counter[str] = Counter()

    def assess(self, request: Request) -> None:
        [report] = self.assessor.assess_many([request])
        if report.status != "scored":
            raise RuntimeError(f"A recording was refused: {report.reason}")
        self.stages.update(self.assessor.stage_seconds)

    def run(
        self,
        name: str,
        requests: list[Request],
        baseline: Callable[[bytes], None],
        ours: Callable[[Request], None] | None = None,
    ) -> None:
        ours = ours or self.assess
        warm_up, *timed = requests
        baseline(warm_up.audio)
        ours(warm_up)
        self.stages.clear()
        theirs_s, ours_s = np.mean(
            [(seconds(partial(baseline, one.audio)), seconds(partial(ours, one))) for one in timed],
            axis=0,
        )
        audio_s = np.mean([len(one.audio) for one in timed]) / WAV_BYTES_PER_S
        total = self.stages.total()
        shares = [f"{stage} {s / total:.0%}" for stage, s in self.stages.items() if s > total / 200]
        print(
            f"{name} ({len(timed)} of {audio_s:.1f} s): baseline {theirs_s:.3f} s, "
            f"Wellheard {ours_s:.3f} s, {theirs_s / ours_s:.1f} times. {', '.join(shares)}",
            flush=True,
        )


def cost(assessor: Assessor, request: Request) -> tuple[float, int]:
    """Seconds for each second of audio, and the most memory held meanwhile, in MB."""
    worker = threading.Thread(target=assessor.assess_many, args=[[request]])
    start, peak = time.perf_counter(), 0
    worker.start()
    while worker.is_alive():
        peak = max(peak, psutil.Process().memory_info().rss >> 20)
        worker.join(0.05)
    return (time.perf_counter() - start) / (len(request.audio) / WAV_BYTES_PER_S), peak


def long_recordings(assessor: Assessor, readings: Readings) -> None:
    for mode, change in (("read", {}), ("free", {"text": None})):
        short = [cost(assessor, replace(one, **change)) for one in islice(readings.joined(30), 5)]
        short_s, short_mb = np.median(short, axis=0)
        long_s, long_mb = cost(assessor, replace(next(readings.joined(600)), **change))
        print(
            f"10 minutes, {mode}: {long_s / short_s:.2f} times a 30 s recording's time per second "
            f"({long_s * 600:.1f} s in all), and {long_mb - short_mb:.0f} MB more memory"
        )


def busy_core(assessor: Assessor, name: str, requests: list[Request]) -> None:
    def total() -> float:
        return sum(seconds(partial(assessor.assess_many, [one])) for one in requests)

    total()
    idle_s = total()
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as other:
        try:
            busy_s = total()
        finally:
            other.kill()
    print(f"{name}, with one core kept busy: {busy_s / idle_s:.2f} times as slow", flush=True)


def run_command(folder: str, *arguments: object) -> None:
    subprocess.run([WELLHEARD, *arguments], cwd=folder, check=True, capture_output=True)


def study(table: Path, plain: PlainStack) -> None:
    """The whole command, from start-up to its page, against a plain stack that is already warm."""
    files = [row.path for row in read_recordings(table, StudyData())]
    theirs_s = sum(seconds(partial(plain, file.read_bytes())) for file in files)
    for options in ([], ["--listener-only"]):
        with tempfile.TemporaryDirectory() as folder:
            arguments = ["study", "--recordings", table.resolve(), *options]
            ours_s = seconds(partial(run_command, folder, *arguments))
        print(
            f"{' '.join(['wellheard study', *options])} ({len(files)} recordings): "
            f"baseline {theirs_s:.0f} s, Wellheard {ours_s:.0f} s, {theirs_s / ours_s:.1f} times"
        )


def commands(readings: Readings) -> None:
    with tempfile.TemporaryDirectory() as folder:
        request, file = next(readings.sentences()), Path(folder, "reading.wav")
        file.write_bytes(request.audio)
        for name, arguments in {
            "--help": ["--help"],
            "keys create": ["keys", "create", "--role", "app"],
            "score, with a text": ["score", file, "--text", request.text],
            "score, without": ["score", file],
            "score --listener": ["score", file, "--text", request.text, "--listener"],
            "migrate": ["migrate"],
        }.items():
            print(f"wellheard {name}: {seconds(partial(run_command, folder, *arguments)):.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("recordings", type=Path)
    parser.add_argument("--quick", action="store_true", help="only the library against baselines")
    options = parser.parse_args()
    readings, assessor = Readings(options.recordings), Assessor()
    assessor.warm_up()
    print(f"Precision: {fastest_precision(assessor.device)} on {assessor.device}")
    if not options.quick:
        # First, while this process holds nothing but Wellheard.
        long_recordings(assessor, readings)
        commands(readings)

    def short(count: int, **change: object) -> list[Request]:
        return [replace(one, **change) for one in islice(readings.sentences(), count + 1)]

    def long(count: int, **change: object) -> list[Request]:
        return [replace(one, **change) for one in islice(readings.joined(30), count + 1)]

    race, plain, whisper = Race(assessor), PlainStack(), FasterWhisper()
    race.run("Read speech", short(20), plain)
    race.run("Read speech", long(4), plain)
    spontaneous = stories(options.recordings.with_name("stories"), 35, 7)
    race.run("Free speech", short(15, text=None), whisper)
    race.run("Free speech", spontaneous, whisper)
    busy_core(assessor, "Read sentences", short(20))
    busy_core(assessor, "Read half minutes", long(3))
    busy_core(assessor, "Free sentences", short(12, text=None))
    busy_core(assessor, "Free half minutes", spontaneous[:3])
    if not options.quick:
        race.run("With the listener", short(20, listener=True), plain)
        race.run("With the listener", long(3, listener=True), plain)
        for count in (2, 20):
            said = short(10)
            others = {one.text for one in short(60)} - {one.text for one in said}
            wrong = sorted(others)[: count - 1]
            drills = [replace(one, text=None, choices=[one.text, *wrong]) for one in said]
            race.run(f"{count} sentences to choose from", drills, plain)
        with tempfile.TemporaryDirectory() as folder, Deployment(Path(folder)) as site:
            race.run("Read speech over HTTP", short(20), plain, partial(send, site.until_up()))
        study(options.recordings, plain)


if __name__ == "__main__":
    main()
