"""What retraining gains, with speechocean762's experts standing in for a school's raters.

Takes the out-of-fold results of `wellheard evaluate`. In each trial, one fold's regression is the
current model, three fifths of that fold's speakers are the school, and the rest are its next
learners. A rated recording gets one rating, from one of the five experts at random.
"""

import argparse
import json
import tempfile
import time
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from rich.console import Console
from rich.progress import track

from tests.app.in_process import Service
from tests.app.school import add_rated
from tests.app.school import retrain as run_job
from wellheard.calibration.batch import Candidate, choose_batch
from wellheard.calibration.evaluation import evaluate
from wellheard.calibration.ratings import RatedRecording, RatedSet
from wellheard.calibration.retrain import Model, Retrained, retrain
from wellheard.scoring.regression import LOWEST_SCORE, Regression, default_regression

SIZES = (20, 30, 60, 120, 240)
SCHOOLS = {"As they are": 0.0, "Two points harsher": 2.0}
SCHOOL_SHARE = 0.6
LARGE = 10_000
Random = np.random.Generator


@dataclass(frozen=True)
class Fold:
    regression: Regression
    recordings: list[RatedRecording]

    def split(
        self, random: Random, harshness: float
    ) -> tuple[list[RatedRecording], list[RatedRecording]]:
        """The school's recordings, in random order with one rating each, and its next learners'."""
        speakers = random.permutation(sorted({each.learner for each in self.recordings}))
        enrolled = set(speakers[: round(SCHOOL_SHARE * len(speakers))])
        rated = [harsher(each, harshness) for each in self.recordings]
        school = [by_one_expert(each, random) for each in rated if each.learner in enrolled]
        unseen = [each for each in rated if each.learner not in enrolled]
        return [school[index] for index in random.permutation(len(school))], unseen

    def retrain(self, recordings: list[RatedRecording]) -> Retrained:
        return retrain(recordings, Model(self.regression), self.regression)


def read_folds(folder: Path) -> list[Fold]:
    by_fold: dict[int, list[RatedRecording]] = {}
    for line in (folder / "sentences.jsonl").read_text(encoding="utf-8").splitlines():
        row = json.loads(line)
        ratings = {f"expert-{number}": score for number, score in enumerate(row["ratings"])}
        recording = RatedRecording(row["speaker"], row["measures"], ratings)
        by_fold.setdefault(row["fold"], []).append(recording)
    return [
        Fold(default_regression(folder / str(fold)), rows) for fold, rows in sorted(by_fold.items())
    ]


def harsher(recording: RatedRecording, points: float) -> RatedRecording:
    ratings = {name: max(LOWEST_SCORE, score - points) for name, score in recording.ratings.items()}
    return replace(recording, ratings=ratings)


def by_one_expert(recording: RatedRecording, random: Random) -> RatedRecording:
    expert = str(random.choice(list(recording.ratings)))
    return replace(recording, ratings={expert: recording.ratings[expert]})


def trial(fold: Fold, seed: int, harshness: float, chosen: bool) -> list[tuple[float, bool]]:
    """The live model's error, and whether it is a new one, with no ratings and at each size."""
    school, unseen = fold.split(np.random.default_rng(seed), harshness)
    if chosen:
        candidates = [Candidate(each.learner, each.measures) for each in school]
        order = choose_batch(candidates, fold.regression, "rater", max(SIZES))
        school = [school[index] for index in order]
    test = RatedSet.of(unseen, fold.regression)
    outcomes = [(evaluate(fold.regression, test).error, False)]
    for size in SIZES:
        result = fold.retrain(school[:size])
        live = result.model.regression if result.is_better else fold.regression
        outcomes.append((evaluate(live, test).error, result.is_better))
    return outcomes


def print_curves(folds: list[Fold], trials: int) -> dict[str, list[float]]:
    print("| Raters | Recordings | " + " | ".join(map(str, (0, *SIZES))) + " |")
    print("|---" * (len(SIZES) + 3) + "|")
    curves = {}
    for school, harshness in SCHOOLS.items():
        for chosen in (True, False):
            outcomes = [
                trial(folds[seed % len(folds)], seed, harshness, chosen) for seed in counted(trials)
            ]
            errors, live = np.mean(outcomes, axis=0).T
            cells = [f"{errors[0]:.2f}"]
            cells += [f"{e:.2f} ({share:.0%})" for e, share in zip(errors, live, strict=True)][1:]
            print(f"| {school} | {'Chosen' if chosen else 'Random'} | {' | '.join(cells)} |")
            if chosen:
                curves[school] = errors.tolist()
    return curves


def print_shuffled(folds: list[Fold], trials: int) -> None:
    went_live = 0
    for seed in counted(trials):
        random, fold = np.random.default_rng(seed), folds[seed % len(folds)]
        school = fold.split(random, max(SCHOOLS.values()))[0][: random.choice(SIZES)]
        shuffled = [
            replace(recording, ratings=school[other].ratings)
            for recording, other in zip(school, random.permutation(len(school)), strict=True)
        ]
        went_live += fold.retrain(shuffled).is_better
    print(f"\nShuffled harsh ratings went live in {went_live} of {trials} trials.")


def print_speed() -> None:
    """The whole job on SQLite, from the request to the result, with simulated ratings."""
    with tempfile.TemporaryDirectory() as folder, Service(data_dir=Path(folder)) as service:
        for seed in range(LARGE // 1000):
            add_rated(service, 1000, seed, offsets=[-3, -2, -2, -2, -1])
        started = time.perf_counter()
        statistics = run_job(service)["statistics"]
        print(
            f"Retraining on {statistics['ratings']:,} ratings of {statistics['recordings']:,} "
            f"recordings took {time.perf_counter() - started:.1f} s."
        )


def counted(trials: int) -> Iterable[int]:
    return track(range(trials), "Trials", console=Console(stderr=True), transient=True)


def draw(curves: dict[str, list[float]]) -> str:
    top = np.ceil(max(max(errors) for errors in curves.values()) * 2) / 2

    def x(size: float) -> float:
        return round(60 + 2.2 * size, 1)

    def y(error: float) -> float:
        return round(260 - 235 * error / top, 1)

    parts = ['<rect width="620" height="310" fill="white"/>']
    for level in np.arange(0, top + 0.1, 0.5):
        parts.append(f'<path d="M60 {y(level)}H590" stroke="#ddd"/>')
        parts.append(f'<text x="42" y="{y(level) + 4}">{level:.1f}</text>')
    parts += [f'<text x="{x(size)}" y="278">{size}</text>' for size in (0, *SIZES)]
    parts.append('<text x="325" y="300">Rated recordings</text>')
    parts.append('<text transform="translate(16 145) rotate(-90)">Error on new learners</text>')
    styles = [("#1f5f8b", "6 4"), ("#b4491f", "none")]
    for row, (school, (colour, dashes)) in enumerate(zip(curves, styles, strict=True)):
        points = zip((0, *SIZES), curves[school], strict=True)
        path = "L".join(f"{x(size)} {y(error)}" for size, error in points)
        parts.append(
            f'<path d="M{path}M400 {40 + 20 * row}h36" fill="none" stroke="{colour}" '
            f'stroke-width="2.5" stroke-dasharray="{dashes}"/>'
            f'<text x="444" y="{44 + 20 * row}" text-anchor="start">{school}</text>'
        )
    frame = 'viewBox="0 0 620 310" font-family="sans-serif" font-size="13" text-anchor="middle"'
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" {frame}>', *parts, "</svg>\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="from `wellheard evaluate --librispeech --out`")
    parser.add_argument("--trials", type=int, default=50, help="ten times as many are shuffled")
    parser.add_argument("--plot", type=Path, help="where to write the curve as SVG")
    arguments = parser.parse_args()
    folds = read_folds(arguments.folder)
    curves = print_curves(folds, arguments.trials)
    if arguments.plot:
        arguments.plot.write_text(draw(curves), encoding="utf-8")
    print_shuffled(folds, 10 * arguments.trials)
    print_speed()


if __name__ == "__main__":
    main()
