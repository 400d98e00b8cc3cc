"""The stored regression as linear algebra, for many recordings at once."""

from collections.abc import Mapping, Sequence

import numpy as np

from wellheard.scoring.regression import HIGHEST_SCORE, LOWEST_SCORE, Floats, Regression

NEGLIGIBLE = 1e-9

type Columns = Mapping[str, Floats]
"""Each measure's values, one for each recording."""


def as_columns(recordings: Sequence[Mapping[str, float]], model: Regression) -> Columns:
    return {
        term.measure: np.array([measures[term.measure] for measures in recordings], dtype=float)
        for term in model.terms
    }


def design_matrix(model: Regression, measures: Columns) -> Floats:
    """A column of ones, then each measure standardised as the model does it."""
    deviations = [term.standardise(measures[term.measure]) for term in model.terms]
    return np.column_stack([np.ones_like(deviations[0]), *deviations])


def parameters(model: Regression) -> Floats:
    return np.array([model.baseline, *(term.coefficient for term in model.terms)])


def with_parameters(model: Regression, values: Floats) -> Regression:
    baseline, *coefficients = values.tolist()
    terms = [
        term.model_copy(update={"coefficient": coefficient})
        for term, coefficient in zip(model.terms, coefficients, strict=True)
    ]
    return model.model_copy(update={"baseline": baseline, "terms": terms})


def with_measures_of(model: Regression, other: Regression) -> Regression:
    """The same scores, from a model that also has the other's measures, with no weight."""
    present = {term.measure for term in model.terms}
    added = [
        term.model_copy(update={"coefficient": 0.0})
        for term in other.terms
        if term.measure not in present
    ]
    return model.model_copy(update={"terms": [*model.terms, *added]})


def predict(model: Regression, measures: Columns) -> Floats:
    return np.clip(design_matrix(model, measures) @ parameters(model), LOWEST_SCORE, HIGHEST_SCORE)
