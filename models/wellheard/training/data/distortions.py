"""Made-up speech that is known to be harder to understand than the recording it is made from.

The experts rated only short readings, so nothing that they rated is fluent nonsense, or clear but
halting. These cases teach the part of the scale that their ratings leave out.
"""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
import parselmouth
from numpy.random import Generator
from parselmouth.praat import call
from scipy.ndimage import uniform_filter1d
from scipy.signal import find_peaks

from wellheard.audio.contours import PITCH_CEILING_HZ, PITCH_FLOOR_HZ
from wellheard.audio.decoding import SAMPLE_RATE, Waveform

SHORTEST_SYLLABLE_S = 0.12


def reverse(samples: Waveform, random: Generator) -> Waveform:
    return samples[::-1].copy()


def scramble(samples: Waveform, random: Generator) -> Waveform:
    """The syllables in a random order: fluent, clearly said, and meaningless."""
    syllables = _syllables(samples)
    return np.concatenate([syllables[place] for place in random.permutation(len(syllables))])


def halt(samples: Waveform, random: Generator) -> Waveform:
    """About a second of silence after every few syllables."""
    silence = round(random.uniform(0.7, 1.4) * SAMPLE_RATE)
    syllables = _syllables(samples, dip_db=15)
    return np.concatenate(
        [np.pad(each, (0, silence * (place % 2))) for place, each in enumerate(syllables)]
    )


def slow_down(samples: Waveform, random: Generator) -> Waveform:
    factor = random.uniform(1.5, 2.2)
    return _samples(_sound(samples).lengthen(PITCH_FLOOR_HZ, PITCH_CEILING_HZ, factor))


def flatten(samples: Waveform, random: Generator) -> Waveform:
    """The same voice on one pitch."""
    pitch_range = 1e-3
    arguments = PITCH_FLOOR_HZ, PITCH_CEILING_HZ, 1, 0, pitch_range, 1
    return _samples(call(_sound(samples), "Change gender", *arguments))


def mask(samples: Waveform, random: Generator) -> Waveform:
    """Every other syllable turned into noise of the same loudness."""
    return np.concatenate(
        [
            each * random.choice([-1, 1], len(each)).astype(np.float32) if place % 2 else each
            for place, each in enumerate(_syllables(samples))
        ]
    )


DISTORTIONS: dict[str, Callable[[Waveform, Generator], Waveform]] = {
    "reversed": reverse,
    "scrambled": scramble,
    "halting": halt,
    "slowed": slow_down,
    "flattened": flatten,
    "masked": mask,
}


def _syllables(samples: Waveform, dip_db: float = 5) -> list[Waveform]:
    power = uniform_filter1d(samples.astype(np.float64) ** 2, SAMPLE_RATE // 50).clip(min=1e-10)
    dips, _ = find_peaks(
        -10 * np.log10(power), prominence=dip_db, distance=SHORTEST_SYLLABLE_S * SAMPLE_RATE
    )
    return [samples[start:end] for start, end in pairwise([0, *dips, len(samples)])]


def _sound(samples: Waveform) -> parselmouth.Sound:
    return parselmouth.Sound(samples.astype(np.float64), SAMPLE_RATE)


def _samples(sound: parselmouth.Sound) -> Waveform:
    return np.asarray(sound.values[0], np.float32)
