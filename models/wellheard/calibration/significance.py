"""One-sided tests on held-out scores. The unit is the learner, whose recordings are alike."""

import numpy as np
from scipy.special import stdtr

from wellheard.calibration.linear import NEGLIGIBLE
from wellheard.calibration.ratings import RatedSet
from wellheard.scoring.regression import Floats


def predicts_p(rated: RatedSet, scores: Floats) -> float:
    """Tests whether each rater gave higher ratings to the recordings with higher scores.

    Only differences within a rater count, so neither a model's offset nor the allowance for
    harsh raters can make meaningless ratings look predictable.
    """
    x = _within_raters(rated, scores[rated.recording_of_rating])
    y = _within_raters(rated, rated.scores.data)
    learners = rated.learner_numbers
    xx, xy = np.bincount(learners, x * x), np.bincount(learners, x * y)
    if (xx.sum() - xx).min() < NEGLIGIBLE:
        return 1.0
    slope = xy.sum() / xx.sum()
    slopes_without_each = (xy.sum() - xy) / (xx.sum() - xx)
    jackknife_variance = (len(xx) - 1) * slopes_without_each.var()
    # With few learners the jackknife can be small by luck.
    ordinary_variance = np.sum((y - slope * x) ** 2) / (len(x) - 2) / xx.sum()
    return _p_above_zero(slope, max(jackknife_variance, ordinary_variance), len(xx) - 1)


def beats_p(rated: RatedSet, errors: Floats, current_errors: Floats) -> float:
    """A paired t-test on each learner's root mean square error under the two models."""
    learners = rated.learner_numbers
    counts = np.bincount(learners)
    before = np.sqrt(np.bincount(learners, current_errors**2) / counts)
    after = np.sqrt(np.bincount(learners, errors**2) / counts)
    gains = before - after
    return _p_above_zero(gains.mean(), gains.var(ddof=1) / len(gains), len(gains) - 1)


def _within_raters(rated: RatedSet, value_of_rating: Floats) -> Floats:
    """Each recording's mean distance from its raters' means. Occasional raters count as one."""
    raters = rated.scores.indices
    pooled = np.where(np.isin(raters, rated.regular_raters), raters, -1)
    groups = np.unique(pooled, return_inverse=True)[1]
    means = np.bincount(groups, value_of_rating) / np.bincount(groups)
    return rated.mean_by_recording(value_of_rating - means[groups])


def _p_above_zero(estimate: float, variance: float, freedom: int) -> float:
    return float(stdtr(freedom, -estimate / np.sqrt(variance + NEGLIGIBLE)))
