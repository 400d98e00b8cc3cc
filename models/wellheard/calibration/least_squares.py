"""Ordinary least squares, as Saito et al. fitted and reported it."""

import numpy as np
from scipy.special import stdtr

from wellheard.calibration.linear import NEGLIGIBLE, with_parameters
from wellheard.calibration.ratings import RatedSet
from wellheard.calibration.results import Coefficient
from wellheard.measures.catalogue import PAPER_MEASURES
from wellheard.scoring.regression import Floats, Regression


def fit_paper_model(rated: RatedSet, targets: Floats, current: Regression) -> Regression:
    """The paper's six measures alone, with no shrinkage and no limit on signs."""
    terms = [term for term in current.terms if term.measure in PAPER_MEASURES]
    values = np.column_stack([rated.measures[term.measure] for term in terms])
    standardised, spreads = _standardise(values)
    coefficients = np.linalg.lstsq(standardised, targets - targets.mean())[0]
    rescaled = [
        term.model_copy(update={"mean": float(mean), "scale": float(spread) or term.scale})
        for term, mean, spread in zip(terms, values.mean(axis=0), spreads, strict=True)
    ]
    model = current.model_copy(update={"terms": rescaled})
    return with_parameters(model, np.array([targets.mean(), *coefficients]))


def coefficient_table(model: Regression, rated: RatedSet, targets: Floats) -> list[Coefficient]:
    """The paper's Table 4: the model's own B and beta, with least squares' p and VIF."""
    values = np.column_stack([rated.measures[term.measure] for term in model.terms])
    standardised, spreads = _standardise(values)
    centred = targets - targets.mean()
    correlations = standardised.T @ standardised / len(rated)
    inverse = np.linalg.pinv(correlations, rtol=NEGLIGIBLE, hermitian=True)
    # A measure that is constant here, or a sum of others, has no test of its own.
    estimable = np.isclose(np.diag(inverse @ correlations), 1)
    inflation = np.where(estimable, np.diag(inverse), 1.0)

    slopes = inverse @ standardised.T @ centred / len(rated)
    freedom = len(rated) - np.linalg.matrix_rank(correlations, rtol=NEGLIGIBLE) - 1
    noise = max(np.sum((centred - standardised @ slopes) ** 2) / freedom, NEGLIGIBLE)
    p_values = 2 * stdtr(freedom, -np.abs(slopes) / np.sqrt(noise * inflation / len(rated)))

    rating_spread = targets.std() if targets.std() > NEGLIGIBLE else np.inf
    return [
        Coefficient(
            measure=term.measure,
            b=term.coefficient / term.scale,
            beta=term.coefficient / term.scale * spreads[index] / rating_spread,
            p=p_values[index] if estimable[index] else None,
            vif=inflation[index] if estimable[index] else None,
        )
        for index, term in enumerate(model.terms)
    ]


def _standardise(values: Floats) -> tuple[Floats, Floats]:
    """A constant column becomes zeros, with a spread of zero."""
    varies = values.std(axis=0) > NEGLIGIBLE
    spreads = np.where(varies, values.std(axis=0), 0.0)
    return (values - values.mean(axis=0)) / np.where(varies, spreads, np.inf), spreads
