"""Fits the default regression: ridge regression towards the paper's published weights.

Read sentences say little about pace and pauses, so those measures keep most of their prior. No
measure may take the sign that would give backwards advice.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import nnls

from wellheard.calibration.linear import with_parameters
from wellheard.measures.catalogue import MEASURES, PAPER_MEASURES, Measures
from wellheard.scoring.regression import (
    FEWEST_WORDS,
    HIGHEST_SCORE,
    INTERVAL_COVERAGE,
    LOWEST_SCORE,
    NORMAL_MARGIN,
    Regression,
    Term,
)
from wellheard.training.data.corpora import Ratings

FITTED_ON = (
    "Five experts' total scores for speechocean762's read sentences, mapped to 1-9, LibriSpeech's "
    "native readers at 9, and distorted copies of both at lower scores"
)
# How many points each distortion is taken to cost. Only their order is known.
POINTS_LOST = {
    "flattened": 0.5,
    "slowed": 1,
    "halting": 2,
    "masked": 3,
    "scrambled": 8,
    "reversed": 8,
}
# Cases at the bottom of the scale are few, and the weak would otherwise be drawn up to the mean.
MEANINGLESS_WEIGHT = 8.0


@dataclass(frozen=True)
class Design:
    name: str
    prior: Mapping[str, float]
    """Each measure's weight before any rating, in points of the score for a standard deviation."""
    ridge: float


# Saito et al.'s standardised weights are 63% phonological, 23% temporal and 15% melodic. Each
# group's share is spread here over their measures and ours.
DEFAULT = Design(
    "default-2",
    prior={
        "articulation_rate": 0.1,
        "pause_ratio": 0.1,
        "max_posterior": 0.06,
        "inverse_posterior_gap": 0.12,
        "pitch_variation": 0.03,
        "intensity_variation": 0.03,
        "words_understood": 0.35,
        "phone_accuracy": 0.7,
        "fluency": 0.2,
        "prosody": 0.18,
        "speech_rate": 0.12,
        "run_length": 0.06,
        "long_pauses": 0.05,
        "filled_pauses": 0.05,
    },
    ridge=1.5,
)
SIX_MEASURES = Design("six-measures-2", prior=dict.fromkeys(PAPER_MEASURES, 0.0), ridge=0.01)


@dataclass(frozen=True)
class RatedMeasures:
    measures: Measures
    ratings: Sequence[Ratings]
    """Empty for a native."""
    words: int
    distortion: str | None = None

    @property
    def target(self) -> float:
        rating = float(np.mean(expert_ratings(self.ratings))) if self.ratings else HIGHEST_SCORE
        return max(LOWEST_SCORE, rating - POINTS_LOST.get(self.distortion or "", 0))

    @property
    def weight(self) -> float:
        return MEANINGLESS_WEIGHT if self.target == LOWEST_SCORE else 1.0


def expert_ratings(ratings: Sequence[Ratings]) -> list[float]:
    """Each expert's mean total for some sentences, moved from 0-10 to the paper's 1-9."""
    totals = np.mean([rating.by_expert["total"] for rating in ratings], axis=0)
    return [LOWEST_SCORE + (HIGHEST_SCORE - LOWEST_SCORE) * float(total) / 10 for total in totals]


def fit_regression(
    design: Design, observations: Sequence[RatedMeasures], extractor: str
) -> Regression:
    rated = [each for each in observations if each.words >= FEWEST_WORDS]
    # Without a prior, the model is the paper's own design, fitted to real speech alone.
    rated = [each for each in rated if any(design.prior.values()) or not each.distortion]
    model = Regression(
        name=design.name,
        extractor=extractor,
        fitted_on=FITTED_ON,
        baseline=0,
        terms=[_term(name, rated) for name in design.prior],
        residual_error=0,
    )
    deviations = model.deviations([each.measures for each in rated])
    targets = np.array([each.target for each in rated])
    weights = np.array([each.weight for each in rated])
    weights /= weights.sum()

    directions = np.array([MEASURES[name].direction for name in design.prior])
    roots, penalty = np.sqrt(weights), np.sqrt(design.ridge)
    centred = (deviations - weights @ deviations) * directions * roots[:, None]
    sizes, _ = nnls(
        np.vstack([centred, penalty * np.eye(len(directions))]),
        np.r_[(targets - weights @ targets) * roots, penalty * np.array([*design.prior.values()])],
    )
    coefficients = (sizes * directions).round(4) + 0.0
    baseline = round(weights @ (targets - deviations @ coefficients), 4)
    model = with_parameters(model, np.r_[baseline, coefficients])

    learners = [each for each in rated if each.ratings and not each.distortion]
    errors = _fit_interval(learners, model.scores([each.measures for each in learners]))
    names = ("residual_error", "brevity_error")
    return model.model_copy(update=dict(zip(names, np.round(errors, 4).tolist(), strict=True)))


def _term(measure: str, observations: Sequence[RatedMeasures]) -> Term:
    values = np.array([each.measures[measure] for each in observations])
    natives = values[[not (each.ratings or each.distortion) for each in observations]]
    return Term(
        measure=measure,
        mean=round(values.mean(), 4),
        scale=round(max(values.std(), 1e-3), 4),
        coefficient=0,
        native_range=tuple(np.percentile(natives, [10, 90]).round(2)),
    )


def _fit_interval(
    observations: Sequence[RatedMeasures], scores: Sequence[float]
) -> tuple[float, float]:
    """How far single experts lie from the score on any speech, and how much further on little."""
    misses, words = np.transpose(
        [
            (rating - score, each.words)
            for each, score in zip(observations, scores, strict=True)
            for rating in expert_ratings(each.ratings)
        ]
    )
    design = np.column_stack([np.ones(len(words)), 1 / words])
    variances, _ = nnls(design, misses**2)
    # The misses have long tails, so their standard deviation would give the wrong coverage.
    margin = np.quantile(np.abs(misses) / np.sqrt(design @ variances), INTERVAL_COVERAGE)
    residual_error, brevity_error = np.sqrt(variances) * margin / NORMAL_MARGIN
    return residual_error, brevity_error
