"""How well a model, as it is, agrees with ratings: the paper's second and third studies."""

import numpy as np
from numpy.typing import NDArray

from wellheard.calibration.ratings import RatedSet, rater_agreement
from wellheard.calibration.results import MAX_POINTS, Agreement, Evaluation, Point
from wellheard.scoring.regression import Floats, Regression


def evaluate(model: Regression, rated: RatedSet) -> Evaluation:
    scores, ratings = model.predict(rated.measures), rated.mean_ratings()
    return Evaluation(
        **agreement(scores, ratings).model_dump(),
        model=model.name,
        recordings=len(rated),
        learners=len(set(rated.learners)),
        rater_agreement=rater_agreement(rated),
        points=[
            Point(predicted=round(scores[index], 2), rated=round(ratings[index], 2))
            for index in plotted(ratings)
        ],
    )


def agreement(scores: Floats, ratings: Floats) -> Agreement:
    both_vary = min(scores.std(), ratings.std()) > 1e-6
    return Agreement(
        r=np.corrcoef(scores, ratings)[0, 1] if both_vary else None,
        error=np.sqrt(np.mean((scores - ratings) ** 2)),
        bias=np.mean(scores - ratings),
    )


def plotted(ratings: Floats) -> NDArray[np.intp]:
    """An even sample, in order of rating, so that a point's place does not say whose it is."""
    ranks = np.linspace(0, len(ratings) - 1, min(len(ratings), MAX_POINTS))
    return np.take(np.argsort(ratings, kind="stable"), ranks.round().astype(np.intp))
