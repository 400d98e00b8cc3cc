"""Trains every model of the assessor on a set of learners, from phone head to regression."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np
from numpy.random import Generator

from wellheard.alignment.utterance import AlignedUtterance
from wellheard.bundle import PAPER_REGRESSION_FILE, REGRESSION_FILE, Bundle, PretrainedModel
from wellheard.measures.catalogue import MEASURES, PAPER_MEASURES
from wellheard.measures.extractor import direct_measures
from wellheard.measures.phonological import Panel, native_profile
from wellheard.networks.posteriorgram import PhoneHeads, Posteriorgram
from wellheard.scoring.aspects import aspect_points, learned_measures
from wellheard.scoring.phone_features import Rows
from wellheard.scoring.scorer import Scorer, predict_scores
from wellheard.scoring.trained import SCORERS, TrainedModels
from wellheard.training import examples as examples
from wellheard.training.data.corpora import speaker_folds
from wellheard.training.data.material import Material, Sample
from wellheard.training.examples import Example
from wellheard.training.heads import HeadTrainer
from wellheard.training.misreading import phone_likeness
from wellheard.training.regression import RatedMeasures, fit_regression
from wellheard.training.scorer import fit_scorer

# Phones of each kind of example in one step of training.
MIXTURE = {
    "corpus": 150,
    "read": 150,
    "transcribed": 150,
    "degraded": 200,
    "native": 120,
    "misread": 110,
}
FLAG_PRECISION = 2 / 3
REGRESSIONS = (
    (REGRESSION_FILE, "default-1", MEASURES),
    (PAPER_REGRESSION_FILE, "six-measures-1", PAPER_MEASURES),
)
STEPS_PER_FIT = 2 * SCORERS + 1


@dataclass(frozen=True)
class Fit:
    models: TrainedModels
    observations: list[RatedMeasures]

    def save(self, folder: Path, whisper: PretrainedModel) -> None:
        """Complete the bundle in a folder that already holds the lexicon's files."""
        self.models.save(folder)
        extractor = Bundle.create(folder, whisper).extractor
        for file, name, measures in REGRESSIONS:
            regression = fit_regression(name, self.observations, measures, extractor)
            (folder / file).write_text(regression.model_dump_json(indent=2) + "\n")


@dataclass
class Partition:
    """Some of the speakers, with posteriors from a phone head that was trained on the others."""

    examples: dict[str, list[Example]] = field(default_factory=lambda: defaultdict(list))
    readings: list[tuple[Sample, AlignedUtterance, Example]] = field(default_factory=list)

    def add_native(
        self, sample: Sample, posteriorgram: Posteriorgram, likeness: Rows, random: Generator
    ) -> None:
        # A native's transcript is all but their text, so the text serves as either.
        scripted = random.random() < 0.5
        utterance = AlignedUtterance.of(
            sample.features, posteriorgram, sample.text, scripted=scripted
        )
        if utterance.is_empty:
            return
        example = examples.native_example(utterance)
        self.readings.append((sample, utterance, example))
        self.examples["native"] += example.in_pieces(random)
        misread = examples.misread_example(utterance, likeness, random)
        self.examples["misread"] += misread.in_pieces(random)

    def add_learner(self, sample: Sample, posteriorgram: Posteriorgram) -> None:
        against = partial(AlignedUtterance.of, sample.features, posteriorgram)
        read = against(sample.text, scripted=True)
        if read.is_empty:
            return
        rated = examples.rated_example(read, sample.ratings)
        self.readings.append((sample, read, rated))
        if sample.clip.degradation is not None:
            self.examples["degraded"].append(rated)
            return
        self.examples["read"].append(rated)
        if not (exact := against(sample.corpus_text, scripted=True)).is_empty:
            self.examples["corpus"].append(examples.rated_example(exact, sample.ratings))
        if not (free := against(sample.transcript, scripted=False)).is_empty:
            transcribed = examples.transcribed_example(free, read, rated)
            self.readings.append((sample, free, transcribed))
            self.examples["transcribed"].append(transcribed)


def fit(
    material: Material, heads: HeadTrainer, learners: set[str], advance: Callable[[], None]
) -> Fit:
    """Each scorer leaves one part out, and what it makes of that part calibrates the rest."""
    part_of = speaker_folds(learners, SCORERS) | heads.native_part
    parts = []
    for number in range(SCORERS):
        speakers = {speaker for speaker, part in part_of.items() if part == number}
        head = heads.adapted(learners - speakers, without_native_part=number)
        parts.append(_build_partition(material, speakers, head, np.random.default_rng(heads.seed)))
        advance()

    scorers = []
    for number, held_out in enumerate(parts):
        others = [part for part in parts if part is not held_out]
        mixture = [
            ([example for part in others for example in part.examples[kind]], phones)
            for kind, phones in MIXTURE.items()
        ]
        scorers.append(fit_scorer(mixture, heads.seed + number))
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
    return Fit(models, observations)


def _build_partition(
    material: Material, speakers: set[str], head: PhoneHeads, random: Generator
) -> Partition:
    part = Partition()
    learners = material.sentences + material.half_minutes + material.degraded
    posteriorgrams = {
        sample: head.posteriorgram(sample.features.frames)
        for sample in learners + material.natives[::2]
        if sample.clip.speaker in speakers
    }
    likeness = phone_likeness(posteriorgrams.values())
    for sample, posteriorgram in posteriorgrams.items():
        if sample.clip.native:
            part.add_native(sample, posteriorgram, likeness, random)
        else:
            part.add_learner(sample, posteriorgram)
    return part


def _native_panel(parts: list[Partition]) -> Panel:
    by_speaker = defaultdict(list)
    for part in parts:
        for sample, utterance, _ in part.readings:
            if sample.clip.native:
                by_speaker[sample.clip.speaker].append(
                    (utterance.posteriorgram, utterance.alignment)
                )
    return np.stack([native_profile(readings) for readings in by_speaker.values()])


def _error_threshold(parts: list[Partition], scorers: list[Scorer]) -> float:
    """The lowest at which the experts bear out the chosen share of the flags."""
    pairs = [
        (predict_scores([scorer], example.phone_features).error_odds, example.targets[:, 0])
        for part, scorer in zip(parts, scorers, strict=True)
        for example in part.examples["corpus"]
    ]
    odds, wrong = np.concatenate(pairs, axis=1)
    order = np.argsort(-odds)
    precision = np.cumsum(wrong[order]) / np.arange(1, len(order) + 1)
    return float(odds[order][precision >= FLAG_PRECISION].min(initial=odds.max()))


def _observe(
    parts: list[Partition], scorers: list[Scorer], panel: Panel
) -> Iterator[RatedMeasures]:
    for part, scorer in zip(parts, scorers, strict=True):
        for sample, utterance, example in part.readings:
            measures = direct_measures(utterance, panel)
            points = aspect_points(predict_scores([scorer], example.phone_features), measures)
            yield RatedMeasures(
                measures | learned_measures(points), sample.ratings, utterance.word_count
            )
