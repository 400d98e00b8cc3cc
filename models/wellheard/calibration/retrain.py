"""Fit a new model to ratings, cross-validate it by learner, and say whether it should go live."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from wellheard.calibration.evaluation import agreement, plotted
from wellheard.calibration.least_squares import coefficient_table, fit_paper_model
from wellheard.calibration.linear import NEGLIGIBLE, with_measures_of
from wellheard.calibration.ratings import (
    RatedRecording,
    RatedSet,
    rater_agreement,
    rater_offsets,
)
from wellheard.calibration.results import (
    MIN_LEARNERS,
    MIN_RECORDINGS,
    HeldOutPoint,
    Method,
    Rater,
    Statistics,
)
from wellheard.calibration.shrinkage import fit_by_shrinkage
from wellheard.calibration.significance import beats_p, predicts_p
from wellheard.errors import ModelError
from wellheard.scoring.regression import Floats, Regression

# Stored models keep a copy for each fold, so neither this nor `fold_of` may ever change.
FOLDS = 10
MIN_HELD_OUT_R = 0.3
MAX_PREDICTS_P = 0.005
MAX_BEATS_P = 0.05
FITS = {"shrinkage": fit_by_shrinkage, "paper": fit_paper_model}


@dataclass(frozen=True)
class Model:
    regression: Regression
    folds: Sequence[Regression] = ()
    """Copies that never saw one fold's learners; none if the model saw no learner of ours.

    The next retraining starts from these and competes with these, so that a learner who
    taught this model can still be held out from it.
    """

    def without_fold(self, fold: int) -> Regression:
        return self.folds[fold] if self.folds else self.regression


@dataclass(frozen=True)
class Retrained:
    model: Model
    statistics: Statistics
    is_better: bool
    verdict: str
    plotted: Sequence[int]
    """For each of the statistics' points, the position of its recording."""


@dataclass(frozen=True)
class _HeldOut:
    folds: list[Regression]
    scores: Floats
    current_scores: Floats
    ratings: Floats


def retrain(
    recordings: Sequence[RatedRecording],
    current: Model,
    default: Regression,
    method: Method = "shrinkage",
) -> Retrained:
    """The default supplies any measure that the current model lacks."""
    require_enough([recording.learner for recording in recordings])
    start = with_measures_of(current.regression, default)
    rated = RatedSet.of(recordings, start)
    offsets = rater_offsets(rated, start, rated.regular_raters)
    fitted = FITS[method](rated, rated.mean_ratings(offsets), start)
    held_out = _cross_validate(rated, current, default, method)
    statistics = _describe(fitted, rated, offsets, held_out, method, current.regression.name)

    misses = rated.scores.data - held_out.scores[rated.recording_of_rating]
    details = {
        "name": "retrained",
        "fitted_on": f"{statistics.ratings} ratings of {statistics.recordings} recordings "
        f"by {statistics.learners} learners",
        "residual_error": float(np.sqrt(np.mean(misses**2))),
        "brevity_error": 0.0,
    }
    model = Model(fitted.model_copy(update=details), held_out.folds)
    return Retrained(model, statistics, *_decide(statistics), plotted(held_out.ratings).tolist())


def fold_of(learner: str) -> int:
    return zlib.crc32(learner.encode()) % FOLDS


def require_enough(learner_of_recording: Sequence[str]) -> None:
    recordings, learners = len(learner_of_recording), len(set(learner_of_recording))
    if recordings >= MIN_RECORDINGS and learners >= MIN_LEARNERS:
        return
    more = max(MIN_RECORDINGS - recordings, MIN_LEARNERS - learners)
    raise ModelError(
        "too_few_ratings",
        f"Retraining needs at least {MIN_RECORDINGS} rated recordings from {MIN_LEARNERS} "
        f"learners, and has {recordings} from {learners}. Rate at least {more} more"
        + (", from other learners." if learners < MIN_LEARNERS else "."),
    )


def _cross_validate(
    rated: RatedSet, current: Model, default: Regression, method: Method
) -> _HeldOut:
    """Raters' offsets, too, are estimated without the held-out learners."""
    fold_numbers = np.array([fold_of(learner) for learner in rated.learners])
    result = _HeldOut([], *np.empty((3, len(rated))))
    for fold in range(FOLDS):
        chosen = fold_numbers == fold
        training, test = rated.where(~chosen), rated.where(chosen)
        start = with_measures_of(current.without_fold(fold), default)
        offsets = rater_offsets(training, start, rated.regular_raters)
        targets = training.mean_ratings(offsets)
        fitted = FITS[method](training, targets, start) if len(training) else start
        result.folds.append(fitted)
        result.scores[chosen] = fitted.predict(test.measures)
        result.current_scores[chosen] = start.predict(test.measures)
        result.ratings[chosen] = test.mean_ratings(offsets)
    return result


def _describe(
    model: Regression,
    rated: RatedSet,
    offsets: Floats,
    held_out: _HeldOut,
    method: Method,
    current_name: str,
) -> Statistics:
    targets = rated.mean_ratings(offsets)
    unexplained = np.mean((model.predict(rated.measures) - targets) ** 2)
    at_zero = sum(term.coefficient * term.mean / term.scale for term in model.terms)
    counts = rated.ratings_per_rater
    return Statistics(
        method=method,
        recordings=len(rated),
        ratings=rated.scores.nnz,
        learners=len(set(rated.learners)),
        r_squared=1 - unexplained / targets.var() if targets.var() > NEGLIGIBLE else None,
        intercept=model.baseline - at_zero,
        coefficients=coefficient_table(model, rated, targets),
        rater_agreement=rater_agreement(rated),
        raters=[
            Rater(rater=rated.raters[index], ratings=counts[index], offset=round(offsets[index], 2))
            for index in rated.regular_raters
        ],
        held_out=agreement(held_out.scores, held_out.ratings),
        current=agreement(held_out.current_scores, held_out.ratings),
        current_model=current_name,
        predicts_p=predicts_p(rated, held_out.scores),
        beats_p=beats_p(
            rated, held_out.scores - held_out.ratings, held_out.current_scores - held_out.ratings
        ),
        points=[
            HeldOutPoint(
                rated=round(held_out.ratings[index], 2),
                predicted=round(held_out.scores[index], 2),
                current=round(held_out.current_scores[index], 2),
            )
            for index in plotted(held_out.ratings)
        ],
    )


def _decide(statistics: Statistics) -> tuple[bool, str]:
    new, current = statistics.held_out, statistics.current
    if (new.r or 0.0) < MIN_HELD_OUT_R or statistics.predicts_p > MAX_PREDICTS_P:
        return False, (
            "On learners that it had not seen, the new model did not clearly predict the ratings. "
            "Check that each rating belongs to its recording, and rate more learners, "
            "from the weakest to the strongest."
        )
    comparison = (
        f"On learners that it had not seen, the new model's error was {new.error:.2f} points, "
        f"against {current.error:.2f} for {statistics.current_model}"
    )
    if new.error >= current.error or statistics.beats_p > MAX_BEATS_P:
        return False, f"{comparison}: no gain beyond chance."
    return True, f"{comparison}: a gain beyond chance."
