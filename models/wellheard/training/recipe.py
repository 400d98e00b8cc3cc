"""Trains every model of a bundle on a set of learners, from phone head to regression."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from wellheard.bundle import PADDING_FILE, PAPER_REGRESSION_FILE, REGRESSION_FILE, Bundle
from wellheard.measures.phonological import Panel, native_profile
from wellheard.scoring.analysis import Analysis
from wellheard.scoring.detection import detect_errors
from wellheard.scoring.scorer import Scorer, predict_scores
from wellheard.scoring.trained import SCORERS, Scorers, TrainedModels
from wellheard.training.data.cache import FeatureCache
from wellheard.training.data.corpora import speaker_folds
from wellheard.training.data.material import Material
from wellheard.training.heads import HeadTrainer
from wellheard.training.partitions import Partition
from wellheard.training.regression import DEFAULT, SIX_MEASURES, RatedMeasures, fit_regression
from wellheard.training.scorer import Mixture, fit_scorer

# Phones of each kind of example in one step of training.
READ_MIXTURE = {"corpus": 260, "read": 200, "degraded": 160, "native": 90, "lone word": 8}
FREE_MIXTURE = {"transcribed": 520, "read": 80, "degraded": 100, "native": 50, "meaningless": 25}
FLAG_PRECISION = 0.45
STEPS_PER_FIT = 2 * SCORERS + 1


@dataclass(frozen=True)
class Fit:
    models: TrainedModels
    observations: list[RatedMeasures]

    def save(self, folder: Path, cache: FeatureCache) -> None:
        """Complete the bundle in a folder that already holds the lexicon's files."""
        self.models.save(folder)
        (cache.folder / PADDING_FILE).copy_into(folder)
        extractor = Bundle.create(folder, cache.identity).extractor
        for file, design in ((REGRESSION_FILE, DEFAULT), (PAPER_REGRESSION_FILE, SIX_MEASURES)):
            regression = fit_regression(design, self.observations, extractor)
            (folder / file).write_text(regression.model_dump_json(indent=2) + "\n")


def fit(
    material: Material, heads: HeadTrainer, learners: set[str], advance: Callable[[], None]
) -> Fit:
    """Each scorer leaves one partition out, and what it makes of that one calibrates the rest."""
    number_of = speaker_folds(learners, SCORERS) | speaker_folds(heads.unheard_natives, SCORERS)
    partitions = []
    for number in range(SCORERS):
        speakers = {speaker for speaker, own in number_of.items() if own == number}
        partition = Partition(heads.adapted(learners - speakers), material.cache.listener)
        partition.add(material.spoken_by(speakers), np.random.default_rng(heads.seed))
        partitions.append(partition)
        advance()

    scorers = Scorers([], [])
    for number, held_out in enumerate(partitions):
        others = [partition for partition in partitions if partition is not held_out]
        scorers.read.append(fit_scorer(mixture(READ_MIXTURE, others), heads.seed + number))
        scorers.free.append(fit_scorer(mixture(FREE_MIXTURE, others), heads.seed + number))
        advance()

    panel, threshold = native_panel(partitions), error_threshold(partitions, scorers.read)
    models = TrainedModels(heads.adapted(learners), scorers, panel, threshold)
    advance()
    return Fit(models, list(observe(partitions, models)))


def mixture(phones_by_kind: dict[str, int], partitions: list[Partition]) -> Mixture:
    kinds = (
        ([example for partition in partitions for example in partition.examples[kind]], phones)
        for kind, phones in phones_by_kind.items()
    )
    return [(examples, phones) for examples, phones in kinds if examples]


def native_panel(partitions: list[Partition]) -> Panel:
    by_speaker = defaultdict(list)
    for partition in partitions:
        for sample, recognition in partition.recognised:
            if sample.clip.native and sample.text[1:] and not sample.clip.distortion:
                utterance = recognition.utterance
                by_speaker[sample.clip.speaker].append(
                    (utterance.posteriorgram, utterance.alignment)
                )
    return np.stack([native_profile(readings) for readings in by_speaker.values()])


def error_threshold(partitions: list[Partition], scorers: list[Scorer]) -> float:
    """The lowest at which the experts bear out the chosen share of the flags."""
    pairs = []
    for partition, scorer in zip(partitions, scorers, strict=True):
        for recognition, example in partition.marked:
            predictions = predict_scores([scorer], recognition.features)
            found = detect_errors(
                recognition.utterance,
                recognition.log_likelihoods,
                recognition.heard,
                predictions,
                0,
            )
            pairs.append((found.log_odds, example.targets[:, 0]))
    odds, wrong = np.concatenate(pairs, axis=1)
    order = np.argsort(-odds)
    precision = np.cumsum(wrong[order]) / np.arange(1, len(order) + 1)
    return float(odds[order][precision >= FLAG_PRECISION].min(initial=odds.max()))


def observe(partitions: list[Partition], models: TrainedModels) -> Iterator[RatedMeasures]:
    for number, partition in enumerate(partitions):
        scorers = Scorers([models.scorers.read[number]], [models.scorers.free[number]])
        for sample, recognition in partition.recognised:
            analysis = Analysis.of(recognition, scorers, models.panel, models.error_threshold)
            words = recognition.utterance.word_count
            yield RatedMeasures(analysis.measures, sample.ratings, words, sample.clip.distortion)
