"""A whole recording's scores for accuracy, fluency and prosody."""

import numpy as np

from wellheard.alignment.utterance import AlignedUtterance
from wellheard.measures.catalogue import Measures
from wellheard.scoring.scorer import ASPECTS, Predictions

# Among speechocean762's sentences, the experts' fluency falls by this many points as the share
# of time spent hesitating goes from 0 to 1, and few get more than this line allows.
HESITATION_POINTS = 80
FLUENCY_WITHOUT_HESITATION = 92
FLUENCY_SHARE_OF_OVERALL = 0.3
# The scorer goes by the voice here too. Few speakers' pitch ranges over under 2 semitones.
MONOTONE_PROSODY = 65
LIVELY_FROM_SEMITONES = 2.0
# With no text, one sentence is weak evidence, so the scorer draws it towards the average. That
# would flatter a weak speaker however long they spoke, so it is undone.
AVERAGE_POINTS = 74
FREE_SPEECH_STRETCH = 0.45
# Clear sounds that make no words earn nothing. The ceiling rises over this range of words
# understood, after a few typical words are added, since one short sentence is often misheard.
MEANINGFUL_RANGE = (33, 56)
TYPICAL_WORDS, TYPICAL_UNDERSTOOD = 4, 80


def aspect_points(
    utterance: AlignedUtterance, predictions: Predictions, measures: Measures
) -> dict[str, float]:
    """A score from 0 to 100 for each of `ASPECTS`."""
    means = 100 * predictions.aspects.mean(axis=0).clip(0, 1)
    if not utterance.scripted:
        means -= FREE_SPEECH_STRETCH * (AVERAGE_POINTS - means).clip(min=0)
        means = means.clip(0, _meaning_ceiling(measures["words_understood"], utterance.word_count))
    points = dict(zip(ASPECTS, means.tolist(), strict=True))
    # In training, only those who pronounce badly hesitate, so the scorer goes by the voice and
    # would forgive a good speaker any number of pauses.
    # Pauses break the rhythm as well as the flow, so the same line limits prosody.
    hesitation = HESITATION_POINTS * measures["hesitation_share"]
    losses = {
        aspect: max(0.0, hesitation - max(0.0, FLUENCY_WITHOUT_HESITATION - points[aspect]))
        for aspect in ("fluency", "prosody")
    }
    points |= {aspect: points[aspect] - loss for aspect, loss in losses.items()}
    points["overall"] = max(0.0, points["overall"] - FLUENCY_SHARE_OF_OVERALL * losses["fluency"])
    liveliness = min(1.0, measures["pitch_range"] / LIVELY_FROM_SEMITONES)
    points["prosody"] *= 1 - (1 - MONOTONE_PROSODY / 100) * (1 - liveliness)
    return points


def _meaning_ceiling(understood: float, words: int) -> float:
    steadied = np.average([understood, TYPICAL_UNDERSTOOD], weights=[words, TYPICAL_WORDS])
    return float(np.interp(steadied, MEANINGFUL_RANGE, (0, 100)))
