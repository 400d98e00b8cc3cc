"""A whole recording's scores for accuracy, fluency and prosody."""

from wellheard.measures.catalogue import Measures
from wellheard.scoring.scorer import ASPECTS, Predictions

# Among speechocean762's sentences, the experts' fluency falls by this many points as the share
# of time spent hesitating goes from 0 to 1, and few get more than this line allows.
HESITATION_POINTS = 80
FLUENCY_WITHOUT_HESITATION = 92
FLUENCY_SHARE_OF_OVERALL = 0.3
# In speechocean762, most of the flagged words in such a speaker's transcript were never said.
GUESSED_BELOW_ACCURACY = 80


def aspect_points(predictions: Predictions, measures: Measures) -> dict[str, float]:
    """A score from 0 to 100 for each of `ASPECTS`."""
    means = 100 * predictions.aspects.mean(axis=0).clip(0, 1)
    points = dict(zip(ASPECTS, means.tolist(), strict=True))
    # In training, only those who pronounce badly hesitate, so the scorer goes by the voice and
    # would forgive a good speaker any number of pauses.
    unbroken = max(points["fluency"], FLUENCY_WITHOUT_HESITATION)
    ceiling = unbroken - HESITATION_POINTS * measures["hesitation_share"]
    loss = max(0.0, points["fluency"] - ceiling)
    points["fluency"] -= loss
    points["overall"] = max(0.0, points["overall"] - FLUENCY_SHARE_OF_OVERALL * loss)
    return points


def learned_measures(points: dict[str, float]) -> Measures:
    return {
        "phone_accuracy": points["accuracy"],
        "fluency": points["fluency"],
        "prosody": points["prosody"],
    }


def words_are_guessed(measures: Measures, scripted: bool) -> bool:
    return not scripted and measures["phone_accuracy"] < GUESSED_BELOW_ACCURACY
