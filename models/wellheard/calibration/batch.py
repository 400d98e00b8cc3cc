"""Which recordings to rate next."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from wellheard.calibration.linear import design_matrix
from wellheard.calibration.prior import BROAD_PRIOR, effective_recordings
from wellheard.scoring.regression import Regression

PRACTICE_QUANTILES = (0.1, 0.5, 0.9)
# One in five is a recording that a colleague has rated, to show how far the two agree.
SHARED_EVERY = 5
SECOND_RATING_WEIGHT = 1 / 3


@dataclass(frozen=True)
class Candidate:
    learner: str
    measures: Mapping[str, float]
    raters: frozenset[str] = frozenset()


def plan_session(
    candidates: Sequence[Candidate], model: Regression, rater: str, size: int
) -> tuple[list[int], list[int]]:
    """The positions of the practice recordings, and of those to rate.

    Practice uses recordings that the rater has already rated, once there are enough, so that
    none is kept from being rated for good.
    """
    done = [index for index, candidate in enumerate(candidates) if rater in candidate.raters]
    pool = done if len(done) >= len(PRACTICE_QUANTILES) else list(range(len(candidates)))
    if len(candidates) < 2 * len(PRACTICE_QUANTILES):
        pool = done
    practice = [pool[place] for place in choose_practice([candidates[i] for i in pool], model)]
    return practice, choose_batch(candidates, model, rater, size, excluded=practice)


def choose_batch(
    candidates: Sequence[Candidate],
    model: Regression,
    rater: str,
    size: int,
    excluded: Sequence[int] = (),
) -> list[int]:
    """The positions of the recordings whose ratings would teach the model most, best first.

    Each in turn is the one that most cuts the model's uncertainty, averaged over all the
    candidates (a greedy Bayesian I-optimal design).
    """
    available = np.array([rater not in candidate.raters for candidate in candidates], dtype=bool)
    available[list(excluded)] = False
    is_rated = np.array([bool(candidate.raters) for candidate in candidates])
    if not available.any():
        return []
    design = design_matrix(model, model.columns([each.measures for each in candidates]))
    known = design[is_rated].T @ design[is_rated]
    covariance = np.linalg.inv(known + np.linalg.inv(BROAD_PRIOR.covariance(model)))
    population = design.T @ design / len(design)
    rated_so_far = Counter(candidate.learner for candidate in candidates if candidate.raters)

    chosen: list[int] = []
    while len(chosen) < size and available.any():
        counts = np.array([rated_so_far[candidate.learner] for candidate in candidates], float)
        precision = effective_recordings(counts + 1) - effective_recordings(counts)
        precision[is_rated] *= SECOND_RATING_WEIGHT
        covariances = design @ covariance
        predictive_variance = np.sum(covariances * design, axis=1) + 1 / precision
        gains = np.sum(covariances @ population * covariances, axis=1) / predictive_variance

        shared = available & is_rated
        wants_shared = (len(chosen) + 1) % SHARED_EVERY == 0 and shared.any()
        best = int(np.argmax(np.where(shared if wants_shared else available, gains, -np.inf)))
        chosen.append(best)
        available[best] = False
        rated_so_far[candidates[best].learner] += 1
        covariance -= np.outer(covariances[best], covariances[best]) / predictive_variance[best]
    return chosen


def choose_practice(candidates: Sequence[Candidate], model: Regression) -> list[int]:
    """The positions of a weak, a middling and a strong recording, to show a rater the range."""
    if not candidates:
        return []
    order = np.argsort(model.predict(model.columns([each.measures for each in candidates])))
    ranks = {int(quantile * len(order)) for quantile in PRACTICE_QUANTILES}
    return [int(order[rank]) for rank in sorted(ranks)]
