"""Finds where a transcript has left speech out, as Whisper may after a full stop."""

from heapq import nlargest

import numpy as np
from scipy.ndimage import uniform_filter1d

from wellheard.alignment.utterance import AlignedUtterance
from wellheard.audio.speech import runs_of

# Fillers and false starts are nearly always shorter, and mispronounced words fit better.
DROPPED_FRAMES = 60
DROPPED_FIT = 0.03
NEAR_FRAMES = 25


def cuts_for_dropped_speech(transcribed: AlignedUtterance) -> list[int]:
    """Where to divide the windows: in the longest pause beside each stretch that no word fits."""
    is_speech, edges = transcribed.posteriorgram.is_speech, transcribed.features.window_edges
    speech, silences, cuts = np.flatnonzero(is_speech), runs_of(~is_speech), []
    mean_fit = uniform_filter1d(transcribed.fits[speech], DROPPED_FRAMES, mode="constant", cval=0.1)
    reach = DROPPED_FRAMES // 2 + NEAR_FRAMES
    for start, end in runs_of(mean_fit < DROPPED_FIT):
        pauses = [
            (last - first, (first + last) // 2)
            for first, last in silences
            if first < speech[end - 1] + reach and last > speech[start] - reach
        ]
        inner = [pause for pause in pauses if abs(edges - pause[1]).min() >= NEAR_FRAMES]
        cuts += [middle for _, middle in nlargest(1, inner)]
    return cuts
