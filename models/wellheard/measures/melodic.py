"""The paper's melodic measures: the interquartile ranges of pitch and of loudness."""

import numpy as np
from numpy.typing import NDArray

from wellheard.measures.catalogue import Measures
from wellheard.networks.features import AcousticFeatures

LOUDNESS_EXPONENT = 0.3


def melodic_measures(features: AcousticFeatures, is_speech: NDArray[np.bool_]) -> Measures:
    # In hertz, a child's voice would seem to vary twice as much as a man's.
    semitones = 12 * np.log2(features.pitch_hz[is_speech & (features.pitch_hz > 0)])
    intensity = 10 ** (features.intensity_db[is_speech] / 10)
    loudness = (intensity / intensity.mean()) ** LOUDNESS_EXPONENT
    return {
        "pitch_variation": _spread(semitones),
        "pitch_range": _spread(semitones, 10, 90),
        "intensity_variation": _spread(loudness),
    }


def _spread(values: NDArray[np.floating], *percentiles: float) -> float:
    """Between two percentiles: by default, the interquartile range."""
    if not len(values):
        return 0.0
    lower, upper = np.percentile(values, percentiles or (25, 75))
    return float(upper - lower)
