"""Rated recordings, and what they say about the raters."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from wellheard.calibration.linear import design_matrix, parameters
from wellheard.calibration.prior import BROAD_PRIOR
from wellheard.scoring.regression import Columns, Floats, Regression

# A rater with fewer ratings, or outside the most active, is taken to be an average rater.
MIN_RATINGS_PER_RATER = 5
MAX_REGULAR_RATERS = 300
MIN_SHARED_RECORDINGS = 5
# In units of one rating's error variance: the variance of raters' offsets, and that of the part
# of a recording's true score that the measures miss.
HARSHNESS_VARIANCE = 4.0
UNMEASURED_VARIANCE = 1.0
SUM_TO_ZERO_PENALTY = 1e7


@dataclass(frozen=True)
class RatedRecording:
    learner: str
    measures: Mapping[str, float]
    ratings: Mapping[str, float]
    """Each rater's score, from 1 to 9."""


@dataclass(frozen=True)
class RatedSet:
    learners: NDArray[np.str_]
    measures: Columns
    raters: list[str]
    scores: sparse.csr_array[np.float64]
    """A row for each recording and a column for each rater."""

    @classmethod
    def of(cls, recordings: Sequence[RatedRecording], model: Regression) -> Self:
        raters = sorted({rater for recording in recordings for rater in recording.ratings})
        column_of = {rater: column for column, rater in enumerate(raters)}
        scores = [score for recording in recordings for score in recording.ratings.values()]
        columns = [column_of[rater] for recording in recordings for rater in recording.ratings]
        row_starts = np.cumsum([0, *(len(recording.ratings) for recording in recordings)])
        return cls(
            learners=np.array([recording.learner for recording in recordings], dtype=str),
            measures=model.columns([recording.measures for recording in recordings]),
            raters=raters,
            scores=sparse.csr_array(
                (np.array(scores, dtype=float), np.array(columns, dtype=int), row_starts),
                shape=(len(recordings), len(raters)),
            ),
        )

    def __len__(self) -> int:
        return len(self.learners)

    def where(self, chosen: NDArray[np.bool_]) -> RatedSet:
        measures = {name: values[chosen] for name, values in self.measures.items()}
        return RatedSet(self.learners[chosen], measures, self.raters, self.scores[chosen])

    @property
    def learner_numbers(self) -> NDArray[np.intp]:
        return np.unique(self.learners, return_inverse=True)[1]

    @property
    def recording_of_rating(self) -> NDArray[np.intp]:
        return np.repeat(np.arange(len(self)), np.diff(self.scores.indptr))

    @property
    def ratings_per_recording(self) -> Floats:
        return np.diff(self.scores.indptr).astype(float)

    @property
    def ratings_per_rater(self) -> NDArray[np.intp]:
        return np.bincount(self.scores.indices, minlength=len(self.raters))

    @property
    def regular_raters(self) -> NDArray[np.intp]:
        counts = self.ratings_per_rater
        most_active = np.argsort(-counts, kind="stable")[:MAX_REGULAR_RATERS]
        return most_active[counts[most_active] >= MIN_RATINGS_PER_RATER]

    def mean_by_recording(self, value_of_rating: Floats) -> Floats:
        totals = np.bincount(self.recording_of_rating, value_of_rating, minlength=len(self))
        return totals / self.ratings_per_recording

    def mean_ratings(self, offsets: Floats | None = None) -> Floats:
        """Each recording's mean rating, after taking away each rater's offset if given."""
        leniency = 0.0 if offsets is None else offsets[self.scores.indices]
        return self.mean_by_recording(self.scores.data - leniency)


def rater_offsets(rated: RatedSet, model: Regression, regulars: NDArray[np.intp]) -> Floats:
    """The points by which each rater is more lenient than the average regular rater.

    A mixed model: raters are compared on the recordings that they share, and through the
    measures where they share none, so that a teacher with a strong class is not called lenient.
    """
    design = design_matrix(model, rated.measures)
    counts = rated.ratings_per_recording
    scores = rated.scores[:, regulars]
    has_rated = scores.sign()
    shares = sparse.diags_array(1 / counts) @ has_rated
    means = rated.mean_ratings()

    # Between recordings: a mean rating is the model's score plus its raters' mean offset.
    between = sparse.hstack([sparse.csr_array(design), shares], format="csr")
    weighted = sparse.diags_array(1 / (UNMEASURED_VARIANCE + 1 / counts)) @ between
    precision = (between.T @ weighted).toarray()
    moments = np.asarray(weighted.T @ (means - design @ parameters(model)))

    # Within a recording: ratings differ only by their raters' offsets.
    split = design.shape[1]
    within = np.diag(has_rated.sum(axis=0)) - (has_rated.T @ shares).toarray()
    moments[split:] += scores.sum(axis=0) - has_rated.T @ means

    offset_prior = np.eye(len(regulars)) / HARSHNESS_VARIANCE + SUM_TO_ZERO_PENALTY
    precision[split:, split:] += within + offset_prior
    precision[:split, :split] += np.linalg.inv(BROAD_PRIOR.covariance(model))
    offsets = np.zeros(len(rated.raters))
    offsets[regulars] = np.linalg.solve(precision, moments)[split:]
    return offsets


def rater_agreement(rated: RatedSet) -> float | None:
    """The mean Pearson r of every two raters over the recordings that both rated."""
    scores = rated.scores[:, rated.regular_raters]
    has_rated = scores.sign()
    shared = (has_rated.T @ has_rated).toarray()
    sums = (scores.T @ has_rated).toarray()
    covariance = shared * (scores.T @ scores).toarray() - sums * sums.T
    variance = shared * (scores.power(2).T @ has_rated).toarray() - sums**2
    varies = variance > 1e-6 * shared**2
    pairs = np.triu((shared >= MIN_SHARED_RECORDINGS) & varies & varies.T, k=1)
    if not pairs.any():
        return None
    return float(np.mean(covariance[pairs] / np.sqrt(variance[pairs] * variance.T[pairs])))
