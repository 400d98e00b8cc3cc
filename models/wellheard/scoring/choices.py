"""Which of a drill's options was said, if any."""

from collections.abc import Sequence

import numpy as np
import torch
from scipy.special import softmax

from wellheard.alignment.forced import force_align
from wellheard.networks.features import AcousticFeatures
from wellheard.networks.listener import WordListener
from wellheard.networks.posteriorgram import Posteriorgram
from wellheard.text.words import TextWord

# Frames overlap and repeat each other, so each counts for a fraction of an observation.
FRAME_WEIGHT = 0.15
LOWEST_POSTERIOR = 0.002
# The log probability of "none of them", for an utterance of no length and for each frame of speech.
NONE_LOG_PROBABILITY = -8.0
NONE_LOG_PROBABILITY_A_FRAME = -0.15


def option_probabilities(
    options: Sequence[Sequence[TextWord]],
    features: AcousticFeatures,
    posteriorgram: Posteriorgram,
    listener: WordListener,
) -> list[float]:
    """One for each option, then one for none of them.

    Whisper favours common words and the phone heads know no words, so each corrects the other.
    """
    heard = listener.hear(torch.from_numpy(features.decoder_frames), options)
    logs = np.log(posteriorgram.mean_posteriors + LOWEST_POSTERIOR)
    shortfalls = logs - logs.max(axis=1, keepdims=True)
    scores = []
    for words, heard_words in zip(options, heard, strict=True):
        alignment = force_align(posteriorgram.mean_posteriors, [w.pronunciations for w in words])
        misfit = shortfalls[np.arange(len(logs)), alignment.frame_labels(len(logs))].sum()
        scores.append(sum(word.log_probability for word in heard_words) + FRAME_WEIGHT * misfit)
    none = NONE_LOG_PROBABILITY + NONE_LOG_PROBABILITY_A_FRAME * posteriorgram.is_speech.sum()
    probabilities: list[float] = softmax([*scores, none]).tolist()
    return probabilities
