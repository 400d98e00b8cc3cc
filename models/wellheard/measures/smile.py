"""openSMILE's own two melodic measures, as the paper used them.

Its licence forbids use in a product, so this is an optional extra for research, and no shipped
weight is fitted to it.
"""

import numpy as np

from wellheard.audio.decoding import SAMPLE_RATE, Waveform
from wellheard.errors import ModelError
from wellheard.measures.catalogue import Measures

NAMES = ("F0env_sma_iqr1-3", "pcm_loudness_sma_iqr1-3")
# openSMILE converts to 16 bits, where a sample of 1.0 wraps round.
LARGEST_SAMPLE = 32767 / 32768


class Smile:
    def __init__(self) -> None:
        try:
            import opensmile
        except ImportError as error:
            message = "openSMILE's measures need the `opensmile` extra, which is not installed."
            raise ModelError("missing_extra", message) from error
        self._emobase = opensmile.Smile(opensmile.FeatureSet.emobase)

    def measures(self, samples: Waveform) -> Measures:
        """Both depend on gain, so give it speech that has been brought to one level."""
        clipped = np.clip(samples, -LARGEST_SAMPLE, LARGEST_SAMPLE)
        table = self._emobase.process_signal(clipped, SAMPLE_RATE)
        return {name: float(table[name].iloc[0]) for name in NAMES}
