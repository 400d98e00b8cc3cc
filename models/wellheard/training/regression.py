"""Fits the default regression: ridge regression in which no measure may give backwards advice."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import nnls

from wellheard.measures.catalogue import MEASURES, Measures
from wellheard.scoring.regression import (
    FEWEST_WORDS,
    HIGHEST_SCORE,
    INTERVAL_COVERAGE,
    LOWEST_SCORE,
    MAX_DEVIATIONS,
    NORMAL_MARGIN,
    Regression,
    Term,
)
from wellheard.training.data.corpora import Ratings

FITTED_ON = (
    "Five experts' total scores for speechocean762's read sentences, mapped to 1-9, "
    "and LibriSpeech's native readers at 9"
)
RIDGE = 0.01


@dataclass(frozen=True)
class RatedMeasures:
    measures: Measures
    ratings: Sequence[Ratings]
    """Empty for a native."""
    words: int

    @property
    def target(self) -> float:
        return float(np.mean(expert_ratings(self.ratings))) if self.ratings else HIGHEST_SCORE


def expert_ratings(ratings: Sequence[Ratings]) -> list[float]:
    """Each expert's mean total for some sentences, moved from 0-10 to the paper's 1-9."""
    totals = np.mean([rating.by_expert["total"] for rating in ratings], axis=0)
    return [LOWEST_SCORE + (HIGHEST_SCORE - LOWEST_SCORE) * float(total) / 10 for total in totals]


def fit_regression(
    model_name: str, observations: Sequence[RatedMeasures], names: Collection[str], extractor: str
) -> Regression:
    values = np.array([[each.measures[name] for name in names] for each in observations])
    targets = np.array([each.target for each in observations])
    native = np.array([not each.ratings for each in observations])
    directions = np.array([MEASURES[name].direction for name in names])

    means, scales = values.mean(axis=0), values.std(axis=0).clip(min=1e-3)
    design = ((values - means) / scales).clip(-MAX_DEVIATIONS, MAX_DEVIATIONS)
    centred = (design - design.mean(axis=0)) * directions
    penalty = np.sqrt(RIDGE * len(targets)) * np.eye(len(names))
    sizes, _ = nnls(
        np.vstack([centred, penalty]), np.r_[targets - targets.mean(), np.zeros(len(names))]
    )
    coefficients = sizes * directions + 0.0
    baseline = targets.mean() - design.mean(axis=0) @ coefficients

    scores = (baseline + design @ coefficients).clip(LOWEST_SCORE, HIGHEST_SCORE)
    residual_error, brevity_error = _fit_interval(observations, scores)
    ranges = np.percentile(values[native], [10, 90], axis=0).T
    return Regression(
        name=model_name,
        extractor=extractor,
        fitted_on=FITTED_ON,
        baseline=round(baseline, 4),
        terms=[
            Term(
                measure=name,
                mean=round(means[column], 4),
                scale=round(scales[column], 4),
                coefficient=round(coefficients[column], 4),
                native_range=tuple(ranges[column].round(2)),
            )
            for column, name in enumerate(names)
        ],
        residual_error=round(residual_error, 4),
        brevity_error=round(brevity_error, 4),
    )


def _fit_interval(
    observations: Sequence[RatedMeasures], scores: NDArray[np.float64]
) -> tuple[float, float]:
    """How far single experts lie from the score on any speech, and how much further on little."""
    misses, words = np.transpose(
        [
            (rating - score, max(each.words, FEWEST_WORDS))
            for each, score in zip(observations, scores, strict=True)
            if each.ratings
            for rating in expert_ratings(each.ratings)
        ]
    )
    design = np.column_stack([np.ones(len(words)), 1 / words])
    variances, _ = nnls(design, misses**2)
    # The misses have long tails, so their standard deviation would give the wrong coverage.
    margin = np.quantile(np.abs(misses) / np.sqrt(design @ variances), INTERVAL_COVERAGE)
    residual_error, brevity_error = np.sqrt(variances) * margin / NORMAL_MARGIN
    return residual_error, brevity_error
