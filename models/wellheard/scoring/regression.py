"""The stored regression: a small JSON document that turns measures into a score from 1 to 9."""

from collections.abc import Mapping, Sequence
from functools import cache
from math import inf, sqrt
from pathlib import Path
from statistics import NormalDist
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import BaseModel, ConfigDict

from wellheard.bundle import REGRESSION_FILE, SHIPPED_WEIGHTS
from wellheard.errors import ModelError
from wellheard.measures.catalogue import MEASURES
from wellheard.report import Comprehensibility, Feature

type Floats = NDArray[np.float64]
type Columns = Mapping[str, Floats]
"""Each measure's values, one for each recording."""

LOWEST_SCORE = 1.0
HIGHEST_SCORE = 9.0
# Fewer words say too little about a speaker to be given a score.
FEWEST_WORDS = 3
INTERVAL_COVERAGE = 0.9
NORMAL_MARGIN = NormalDist().inv_cdf((1 + INTERVAL_COVERAGE) / 2)
# A measure counts up to this many standard deviations, so that no freak value decides a score.
MAX_DEVIATIONS = 4.0


class Term(BaseModel):
    """One measure's part in a regression."""

    model_config = ConfigDict(frozen=True)

    measure: str
    mean: float
    scale: float
    coefficient: float
    """Points of the score for each `scale` that the measure lies above `mean`."""
    native_range: tuple[float, float]

    def standardise(self, values: ArrayLike) -> Floats:
        deviations = (np.asarray(values, np.float64) - self.mean) / self.scale
        return deviations.clip(-MAX_DEVIATIONS, MAX_DEVIATIONS)


class Regression(BaseModel):
    model_config = ConfigDict(frozen=True)

    format: Literal[1] = 1
    name: str
    extractor: str
    """The version of the extractor whose measures it was fitted on, and may be applied to."""
    fitted_on: str
    baseline: float
    terms: list[Term]
    residual_error: float
    """The standard deviation of held-out ratings around the score."""
    brevity_error: float = 0.0
    """A further deviation for one word, which falls with the square root of the words said."""

    def score(self, measures: Mapping[str, float], extractor: str) -> float:
        if extractor != self.extractor:
            raise ModelError(
                "extractor_mismatch",
                f"The model {self.name} was fitted on measures from extractor {self.extractor}, "
                f"and cannot score measures from {extractor}.",
            )
        return self.scores([measures])[0]

    def scores(self, recordings: Sequence[Mapping[str, float]]) -> list[float]:
        """The caller checks that every recording's measures come from this model's extractor."""
        scores: list[float] = self.predict(self.columns(recordings)).tolist()
        return scores

    def predict(self, measures: Columns) -> Floats:
        return _on_scale(round(self.baseline, 2) + self._contributions(measures).sum(axis=1))

    def columns(self, recordings: Sequence[Mapping[str, float]]) -> Columns:
        return {
            term.measure: np.array([each[term.measure] for each in recordings], dtype=float)
            for term in self.terms
        }

    def standardise(self, measures: Columns) -> Floats:
        """A row for each recording, and a column for each term."""
        return np.column_stack([term.standardise(measures[term.measure]) for term in self.terms])

    def deviations(self, recordings: Sequence[Mapping[str, float]]) -> Floats:
        return self.standardise(self.columns(recordings))

    def apply(
        self, measures: Mapping[str, float], extractor: str, words: float = inf
    ) -> Comprehensibility:
        """The score, with its interval and its breakdown."""
        score = self.score(measures, extractor)
        margin = NORMAL_MARGIN * sqrt(self.residual_error**2 + self.brevity_error**2 / words)
        low, high = _on_scale(np.array([score - margin, score + margin])).tolist()
        [contributions] = self._contributions(self.columns([measures])).tolist()
        return Comprehensibility(
            score=score,
            interval=(low, high),
            model=self.name,
            baseline=round(self.baseline, 2),
            features=[
                _explain(term, measures[term.measure], contribution)
                for term, contribution in zip(self.terms, contributions, strict=True)
            ],
        )

    def _contributions(self, measures: Columns) -> Floats:
        coefficients = np.array([term.coefficient for term in self.terms])
        # Rounded here, so that the breakdown adds up as printed. Adding zero turns -0.0 into 0.0.
        rounded: Floats = (coefficients * self.standardise(measures)).round(2)
        return rounded + 0.0


@cache
def default_regression(weights: Path = SHIPPED_WEIGHTS) -> Regression:
    return Regression.model_validate_json((weights / REGRESSION_FILE).read_bytes())


def _explain(term: Term, value: float, contribution: float) -> Feature:
    measure = MEASURES[term.measure]
    return Feature(
        name=term.measure,
        group=measure.group,
        value=round(value, 3),
        unit=measure.unit,
        native_range=term.native_range,
        contribution=contribution,
    )


def _on_scale(scores: Floats) -> Floats:
    return scores.clip(LOWEST_SCORE, HIGHEST_SCORE).round(2)
