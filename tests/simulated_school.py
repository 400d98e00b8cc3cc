"""Made-up measures and raters, overlapping as the real measures do."""

import numpy as np

from wellheard.calibration.ratings import RatedRecording
from wellheard.measures.catalogue import MEASURES
from wellheard.scoring.regression import Regression, Term

COEFFICIENTS = {"phone_accuracy": 0.7, "fluency": 0.3, "prosody": 0.3, "pause_ratio": -0.1}
# How closely each measure follows the speaker's one underlying ability.
LOADINGS = {"phone_accuracy": 0.95, "fluency": 0.95, "prosody": 0.97, "pitch_variation": 0.1}
MODEL = Regression(
    name="simulated",
    extractor="simulated",
    fitted_on="nothing",
    baseline=6.0,
    residual_error=0.8,
    terms=[
        Term(
            measure=name,
            mean=10.0 + index,
            scale=1.0 + index / 4,
            coefficient=COEFFICIENTS.get(name, 0.0),
            native_range=(12, 30),
        )
        for index, name in enumerate(MEASURES)
    ],
)


def draw_measures(random, count, per_learner=1, model=MODEL):
    ability = np.repeat(random.normal(size=count), per_learner)[:count]
    ability = 0.8 * ability + 0.6 * random.normal(size=count)
    columns = {}
    for term in model.terms:
        loading = LOADINGS.get(term.measure, 0.5)
        deviations = loading * ability + np.sqrt(1 - loading**2) * random.normal(size=count)
        direction = MEASURES[term.measure].direction
        columns[term.measure] = (term.mean + term.scale * direction * deviations).tolist()
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def rated_school(seed, count, offsets=(0,), tastes=None, per_learner=1, model=MODEL):
    """Raters who follow the model, but for their offsets and the points in `tastes`."""
    random = np.random.default_rng(seed)
    recordings = draw_measures(random, count, per_learner, model)
    columns = model.columns(recordings)
    truth = model.predict(columns) + random.normal(0, 0.5, count)
    for term in model.terms:
        deviations = (columns[term.measure] - term.mean) / term.scale
        truth += (tastes or {}).get(term.measure, 0) * deviations
    slips = random.normal(0, 0.5, (count, len(offsets)))
    ratings = np.clip(truth[:, None] + offsets + slips, 1, 9).tolist()
    return [
        RatedRecording(
            f"learner-{index // per_learner}",
            measures,
            {f"rater-{number}": score for number, score in enumerate(ratings[index])},
        )
        for index, measures in enumerate(recordings)
    ]
