"""Trains every model of the assessor on a set of learners, from phone head to regression."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from wellheard.acoustics.posteriorgram import PhoneHead
from wellheard.measures.catalogue import MEASURES, PAPER_MEASURES
from wellheard.measures.extractor import direct_measures
from wellheard.measures.phonological import Panel, native_profile
from wellheard.phones.text import TextWord
from wellheard.reading import Reading
from wellheard.scoring.refusal import text_match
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
    "native": 100,
    "misread": 100,
}
NATIVE_PHONES_FLAGGED = 0.01
LEARNERS_OFF_SCRIPT = 0.003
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
        _least_text_match(parts),
    )
    observations = list(_observe(parts, scorers, panel))
    advance()
    return Fit(
        models,
        fit_regression("default-1", observations, MEASURES, models.extractor),
        fit_regression("six-measures-1", observations, PAPER_MEASURES, models.extractor),
    )


def _hear_part(
    material: Material, speakers: set[str], head: PhoneHead, random: np.random.Generator
) -> Part:
    part = Part()
    learners = material.sentences + material.half_minutes + material.degraded
    posteriorgrams = {
        sample: head.posteriorgram(sample.hearing.frames)
        for sample in learners + material.natives
        if sample.take.speaker in speakers
    }
    likeness = phone_likeness(posteriorgrams.values())
    for sample, posteriorgram in posteriorgrams.items():
        if not posteriorgram.is_speech.any():
            continue
        for kind, text, scripted in _ways_to_read(sample, random):
            reading = Reading.of(sample.hearing, posteriorgram, text, scripted=scripted)
            if not reading.alignment.spoken:
                continue
            if sample.take.native:
                lesson = lessons.native_lesson(reading)
                misread = lessons.misread_lesson(reading, likeness, random)
                part.lessons["native"] += lesson.in_pieces(random)
                part.lessons["misread"] += misread.in_pieces(random)
            else:
                teach = lessons.rated_lesson if scripted else lessons.transcribed_lesson
                lesson = teach(reading, sample.ratings)
                part.lessons[kind].append(lesson)
            if kind != "corpus":
                part.readings.append((sample, reading, lesson))
    return part


def _ways_to_read(
    sample: Sample, random: np.random.Generator
) -> Iterator[tuple[str, Sequence[TextWord], bool]]:
    """The kind of lesson, its text, and whether that counts as a script."""
    if sample.take.native:
        # A native's transcript is all but their text, so the text serves as either.
        yield "native", sample.text, random.random() < 0.5
    elif sample.take.degradation is not None:
        yield "degraded", sample.text, True
    else:
        yield "read", sample.text, True
        yield "transcribed", sample.transcript, False
        if len(sample.ratings) == 1:
            yield "corpus", sample.corpus_text, True


def _native_panel(parts: list[Part]) -> Panel:
    by_speaker = defaultdict(list)
    for part in parts:
        for sample, reading, _ in part.readings:
            if sample.take.native:
                by_speaker[sample.take.speaker].append((reading.posteriorgram, reading.alignment))
    return np.stack([native_profile(readings) for readings in by_speaker.values()])


def _error_threshold(parts: list[Part], scorers: list[Scorer]) -> float:
    odds = [
        judge([scorer], lesson.evidence).error_odds
        for part, scorer in zip(parts, scorers, strict=True)
        for sample, _, lesson in part.readings
        if sample.take.native
    ]
    return float(np.quantile(np.concatenate(odds), 1 - NATIVE_PHONES_FLAGGED))


def _least_text_match(parts: list[Part]) -> float:
    matches = [
        text_match(reading)
        for part in parts
        for sample, reading, _ in part.readings
        if reading.scripted and len(sample.ratings) == 1 and sample.take.degradation is None
    ]
    return float(np.quantile(matches, LEARNERS_OFF_SCRIPT))


def _observe(parts: list[Part], scorers: list[Scorer], panel: Panel) -> Iterator[Observation]:
    for part, scorer in zip(parts, scorers, strict=True):
        for sample, reading, lesson in part.readings:
            learned = judge([scorer], lesson.evidence).measures()
            yield Observation(direct_measures(reading, panel) | learned, sample.ratings)
