"""A regression's baseline and coefficients as one vector, which is the form that fitting needs."""

import numpy as np

from wellheard.scoring.regression import Columns, Floats, Regression

NEGLIGIBLE = 1e-9


def design_matrix(model: Regression, measures: Columns) -> Floats:
    """A column of ones, then each measure standardised as the model does it."""
    return np.insert(model.standardise(measures), 0, 1.0, axis=1)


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
