"""The paper's temporal measures: articulation rate and pause ratio, from Praat's contours."""

import numpy as np
from numpy.typing import NDArray
from scipy.signal import find_peaks

from wellheard.audio.speech import FRAME_S, runs_of
from wellheard.measures.catalogue import Measures
from wellheard.networks.features import AcousticFeatures

SHORTEST_PAUSE_S = 0.25
SHORTEST_SOUND_S = 0.1
SILENCE_BELOW_PEAK_DB = 30
NUCLEUS_DIP_DB = 2

type Span = tuple[int, int]


def temporal_measures(
    features: AcousticFeatures, is_speech: NDArray[np.bool_], rests: int = 0
) -> Measures:
    """`rests` is the number of pauses that the text itself asks for, and that are not counted."""
    stretches = sounding_stretches(features, is_speech)
    phonation_s = sum(end - start for start, end in stretches) * FRAME_S
    duration_s = features.end_s(stretches[-1][1]) - features.start_s(stretches[0][0])
    return {
        "articulation_rate": count_syllable_nuclei(features, is_speech) / phonation_s,
        "pause_ratio": max(0, len(stretches) - 1 - rests) / duration_s,
    }


def sounding_stretches(features: AcousticFeatures, is_speech: NDArray[np.bool_]) -> list[Span]:
    """The spans of frames between pauses."""
    sounds = runs_of(_is_sounding(features, is_speech))
    stretches = sounds[:1]
    for start, end in sounds[1:]:
        if features.start_s(start) - features.end_s(stretches[-1][1]) > SHORTEST_PAUSE_S:
            stretches.append((start, end))
        else:
            stretches[-1] = (stretches[-1][0], end)
    long = [(start, end) for start, end in stretches if (end - start) * FRAME_S >= SHORTEST_SOUND_S]
    return long or stretches


def count_syllable_nuclei(features: AcousticFeatures, is_speech: NDArray[np.bool_]) -> int:
    """De Jong and Wempe's rule: a voiced peak of intensity with a dip on either side."""
    peaks, _ = find_peaks(features.intensity_db, prominence=NUCLEUS_DIP_DB)
    return int(np.sum(_is_sounding(features, is_speech)[peaks] & (features.pitch_hz[peaks] > 0)))


def _is_sounding(features: AcousticFeatures, is_speech: NDArray[np.bool_]) -> NDArray[np.bool_]:
    # Praat measures down from the loudest instant, which a single click would decide.
    peak_db = np.percentile(features.intensity_db[is_speech], 99)
    sounding: NDArray[np.bool_] = features.intensity_db > peak_db - SILENCE_BELOW_PEAK_DB
    return sounding & is_speech
