"""Trains every model of the assessor on a set of learners, from phone head to regression."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np
from numpy.random import Generator

from wellheard.acoustics.posteriorgram import PhoneHeads, Posteriorgram
from wellheard.measures.catalogue import MEASURES, PAPER_MEASURES
from wellheard.measures.extractor import direct_measures
from wellheard.measures.phonological import Panel, native_profile
from wellheard.reading import Reading
from wellheard.scoring.aspects import aspect_points, learned_measures
from wellheard.scoring.evidence import Rows
from wellheard.scoring.regression import Regression
from wellheard.scoring.scorer import Scorer, judge
from wellheard.scoring.trained import SCORERS, TrainedModels
from wellheard.training import lessons
from wellheard.training.corpora import speaker_folds
from wellheard.training.heads import HeadTrainer
from wellheard.training.lessons import Lesson
from wellheard.training.material import Material, Sample
from wellheard.training.misreading import phone_likeness
from wellheard.training.regression import Observation, fit_regression
from wellheard.training.scorer import fit_scorer
from wellheard.weights import PAPER_REGRESSION_FILE, REGRESSION_FILE

# Phones of each kind of lesson in one step of training.
COURSE = {
    "corpus": 150,
    "read": 150,
    "transcribed": 150,
    "degraded": 200,
    "native": 120,
    "misread": 110,
}
FLAG_PRECISION = 2 / 3
STEPS_PER_FIT = 2 * SCORERS + 1


@dataclass(frozen=True)
class Fit:
    models: TrainedModels
    regression: Regression
    paper_regression: Regression
    """On the paper's six measures alone."""

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.models.save(folder)
        documents = {REGRESSION_FILE: self.regression, PAPER_REGRESSION_FILE: self.paper_regression}
        for name, regression in documents.items():
            (folder / name).write_text(regression.model_dump_json(indent=2) + "\n")


@dataclass
class Part:
    """Some of the speakers, as heard by a phone head that was trained on the others."""

    lessons: dict[str, list[Lesson]] = field(default_factory=lambda: defaultdict(list))
    readings: list[tuple[Sample, Reading, Lesson]] = field(default_factory=list)

    def add_native(
        self, sample: Sample, posteriorgram: Posteriorgram, likeness: Rows, random: Generator
    ) -> None:
        # A native's transcript is all but their text, so the text serves as either.
        scripted = random.random() < 0.5
        reading = Reading.of(sample.hearing, posteriorgram, sample.text, scripted=scripted)
        if reading.is_empty:
            return
        lesson = lessons.native_lesson(reading)
        self.readings.append((sample, reading, lesson))
        self.lessons["native"] += lesson.in_pieces(random)
        misread = lessons.misread_lesson(reading, likeness, random)
        self.lessons["misread"] += misread.in_pieces(random)

    def add_learner(self, sample: Sample, posteriorgram: Posteriorgram) -> None:
        against = partial(Reading.of, sample.hearing, posteriorgram)
        read = against(sample.text, scripted=True)
        if read.is_empty:
            return
        rated = lessons.rated_lesson(read, sample.ratings)
        self.readings.append((sample, read, rated))
        if sample.take.degradation is not None:
            self.lessons["degraded"].append(rated)
            return
        self.lessons["read"].append(rated)
        if not (exact := against(sample.corpus_text, scripted=True)).is_empty:
            self.lessons["corpus"].append(lessons.rated_lesson(exact, sample.ratings))
        if not (free := against(sample.transcript, scripted=False)).is_empty:
            transcribed = lessons.transcribed_lesson(free, read, rated)
            self.readings.append((sample, free, transcribed))
            self.lessons["transcribed"].append(transcribed)


def fit(
    material: Material, heads: HeadTrainer, learners: set[str], advance: Callable[[], None]
) -> Fit:
    """Each scorer leaves one part out, and what it makes of that part calibrates the rest."""
    part_of = speaker_folds(learners, SCORERS) | heads.native_part
    parts = []
    for number in range(SCORERS):
        speakers = {speaker for speaker, part in part_of.items() if part == number}
        head = heads.adapted(learners - speakers, without_native_part=number)
        parts.append(_hear_part(material, speakers, head, np.random.default_rng(heads.seed)))
        advance()

    scorers = []
    for number, held_out in enumerate(parts):
        others = [part for part in parts if part is not held_out]
        course = [
            ([lesson for part in others for lesson in part.lessons[kind]], phones)
            for kind, phones in COURSE.items()
        ]
        scorers.append(fit_scorer(course, heads.seed + number))
        advance()

    panel = _native_panel(parts)
    models = TrainedModels(
        heads.adapted(learners, without_native_part=None),
        scorers,
        panel,
        _error_threshold(parts, scorers),
    )
    observations = list(_observe(parts, scorers, panel))
    advance()
    return Fit(
        models,
        fit_regression("default-1", observations, MEASURES, models.extractor),
        fit_regression("six-measures-1", observations, PAPER_MEASURES, models.extractor),
    )


def _hear_part(material: Material, speakers: set[str], head: PhoneHeads, random: Generator) -> Part:
    part = Part()
    learners = material.sentences + material.half_minutes + material.degraded
    posteriorgrams = {
        sample: head.posteriorgram(sample.hearing.frames)
        for sample in learners + material.natives[::2]
        if sample.take.speaker in speakers
    }
    likeness = phone_likeness(posteriorgrams.values())
    for sample, posteriorgram in posteriorgrams.items():
        if sample.take.native:
            part.add_native(sample, posteriorgram, likeness, random)
        else:
            part.add_learner(sample, posteriorgram)
    return part


def _native_panel(parts: list[Part]) -> Panel:
    by_speaker = defaultdict(list)
    for part in parts:
        for sample, reading, _ in part.readings:
            if sample.take.native:
                by_speaker[sample.take.speaker].append((reading.posteriorgram, reading.alignment))
    return np.stack([native_profile(readings) for readings in by_speaker.values()])


def _error_threshold(parts: list[Part], scorers: list[Scorer]) -> float:
    """The lowest at which the experts bear out the chosen share of the flags."""
    pairs = [
        (judge([scorer], lesson.evidence).error_odds, lesson.targets[:, 0])
        for part, scorer in zip(parts, scorers, strict=True)
        for lesson in part.lessons["corpus"]
    ]
    odds, wrong = np.concatenate(pairs, axis=1)
    order = np.argsort(-odds)
    precision = np.cumsum(wrong[order]) / np.arange(1, len(order) + 1)
    return float(odds[order][precision >= FLAG_PRECISION].min(initial=odds.max()))


def _observe(parts: list[Part], scorers: list[Scorer], panel: Panel) -> Iterator[Observation]:
    for part, scorer in zip(parts, scorers, strict=True):
        for sample, reading, lesson in part.readings:
            measures = direct_measures(reading, panel)
            points = aspect_points(judge([scorer], lesson.evidence), measures)
            yield Observation(
                measures | learned_measures(points), sample.ratings, reading.word_count
            )
