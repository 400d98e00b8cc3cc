"""How far a school's raters are expected to be from the current model, before they rate.

They may be harsher (an offset), use more or less of the scale (a stretch), or care about other
things (a reweighting). Sizes are standard deviations, in units of one rating's error.
"""

from itertools import product
from typing import NamedTuple

import numpy as np

from wellheard.calibration.linear import parameters
from wellheard.scoring.regression import Floats, Regression

# The intraclass correlation of the residuals of one learner's recordings.
LEARNER_CORRELATION = 0.1


class Prior(NamedTuple):
    offset: float
    stretch: float
    reweighting: float

    def covariance(self, model: Regression) -> Floats:
        """Of the change in the model's baseline and coefficients."""
        coefficients = parameters(model)
        coefficients[0] = 0.0
        independent = np.diag([self.offset**2] + [self.reweighting**2] * len(model.terms))
        return independent + self.stretch**2 * np.outer(coefficients, coefficients)


BROAD_PRIOR = Prior(offset=3.0, stretch=0.5, reweighting=0.2)
# A grid from narrow to wide. The fit weighs each prior by its marginal likelihood.
PRIORS = [
    Prior(*sizes) for sizes in product((0.05, 0.5, 3.0), (0.03, 0.4), (0.01, 0.04, 0.15, 0.5, 2.0))
]


def effective_recordings(count: Floats) -> Floats:
    """How many independent recordings this many by one learner are worth."""
    return count / (1 + (count - 1) * LEARNER_CORRELATION)
