"""Bayesian regression centred on the current model, which it leaves only as far as the ratings
demand. With a dozen correlated measures, plain least squares would need hundreds of ratings.
"""

import numpy as np
from scipy.optimize import nnls
from scipy.special import softmax

from wellheard.calibration.linear import (
    NEGLIGIBLE,
    design_matrix,
    parameters,
    with_parameters,
)
from wellheard.calibration.prior import PRIORS, effective_recordings
from wellheard.calibration.ratings import UNMEASURED_VARIANCE, RatedSet
from wellheard.measures.catalogue import MEASURES
from wellheard.scoring.regression import Floats, Regression


def fit_by_shrinkage(rated: RatedSet, targets: Floats, current: Regression) -> Regression:
    roots = np.sqrt(_precision_weights(rated))
    design = design_matrix(current, rated.measures)
    residuals = targets - design @ parameters(current)
    change, covariance = _posterior(
        design * roots[:, None], residuals * roots, _learner_weights(rated).sum(), current
    )
    signed = _nearest_with_right_signs(parameters(current) + change, covariance, current)
    return with_parameters(current, signed)


def _learner_weights(rated: RatedSet) -> Floats:
    learners = rated.learner_numbers
    counts = np.bincount(learners).astype(float)
    return np.take(effective_recordings(counts) / counts, learners)


def _precision_weights(rated: RatedSet) -> Floats:
    """A mean of several ratings counts for more, and a learner's tenth recording for less."""
    reliability = 1 / (UNMEASURED_VARIANCE + 1 / rated.ratings_per_recording)
    weights: Floats = _learner_weights(rated) * reliability / reliability.mean()
    return weights


def _posterior(
    design: Floats, residuals: Floats, observations: float, current: Regression
) -> tuple[Floats, Floats]:
    """The change in the parameters, averaged over the priors by how well each explains the
    ratings, and its covariance up to a factor. The size of the noise is integrated out."""
    priors = np.array([prior.covariance(current) for prior in PRIORS])
    covariances = np.linalg.inv(design.T @ design + np.linalg.inv(priors))
    moments = design.T @ residuals
    changes = covariances @ moments
    unexplained = np.maximum(residuals @ residuals - changes @ moments, NEGLIGIBLE)
    complexity = np.linalg.slogdet(priors).logabsdet - np.linalg.slogdet(covariances).logabsdet
    prior_weights = softmax(-(complexity + observations * np.log(unexplained)) / 2)
    return prior_weights @ changes, np.tensordot(prior_weights, covariances, axes=1)


def _nearest_with_right_signs(estimate: Floats, covariance: Floats, model: Regression) -> Floats:
    """The likeliest parameters under which no measure gives backwards advice."""
    directions = np.array([MEASURES[term.measure].direction for term in model.terms])
    whitening = np.linalg.inv(np.linalg.cholesky(covariance[1:, 1:]))
    sizes, _ = nnls(whitening * directions, whitening @ estimate[1:])
    coefficients = sizes * directions + 0.0
    moved = np.linalg.solve(covariance[1:, 1:], coefficients - estimate[1:])
    return np.array([estimate[0] + covariance[0, 1:] @ moved, *coefficients])
