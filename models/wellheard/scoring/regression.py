"""The stored regression: a small JSON document that turns measures into a score from 1 to 9."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from statistics import NormalDist
from typing import Literal

from pydantic import BaseModel, ConfigDict

from wellheard.errors import ModelError
from wellheard.measures.catalogue import MEASURES
from wellheard.report import Comprehensibility, Feature
from wellheard.weights import REGRESSION_FILE, SHIPPED_WEIGHTS

LOWEST_SCORE = 1.0
HIGHEST_SCORE = 9.0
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

    def standardise(self, value: float) -> float:
        return max(-MAX_DEVIATIONS, min(MAX_DEVIATIONS, (value - self.mean) / self.scale))

    def contribution(self, value: float) -> float:
        # Rounded here, so that the breakdown adds up as printed. Adding zero turns -0.0 into 0.0.
        return round(self.coefficient * self.standardise(value), 2) + 0.0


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

    def score(self, measures: Mapping[str, float], extractor: str) -> float:
        if extractor != self.extractor:
            raise ModelError(
                "extractor_mismatch",
                f"The model {self.name} was fitted on measures from extractor {self.extractor}, "
                f"and cannot score measures from {extractor}.",
            )
        contributions = sum(term.contribution(measures[term.measure]) for term in self.terms)
        return _on_scale(round(self.baseline, 2) + contributions)

    def apply(self, measures: Mapping[str, float], extractor: str) -> Comprehensibility:
        """The score, with its interval and its breakdown."""
        score = self.score(measures, extractor)
        margin = NORMAL_MARGIN * self.residual_error
        return Comprehensibility(
            score=score,
            interval=(_on_scale(score - margin), _on_scale(score + margin)),
            model=self.name,
            baseline=round(self.baseline, 2),
            features=[_explain(term, measures[term.measure]) for term in self.terms],
        )


@cache
def default_regression(weights: Path = SHIPPED_WEIGHTS) -> Regression:
    return Regression.model_validate_json((weights / REGRESSION_FILE).read_bytes())


def _explain(term: Term, value: float) -> Feature:
    measure = MEASURES[term.measure]
    return Feature(
        name=term.measure,
        group=measure.group,
        value=round(value, 3),
        unit=measure.unit,
        native_range=term.native_range,
        contribution=term.contribution(value),
    )


def _on_scale(score: float) -> float:
    return round(max(LOWEST_SCORE, min(HIGHEST_SCORE, score)), 2)
