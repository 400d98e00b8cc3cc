"""Finds the speech in a recording, and cuts it into windows that the models can take.

Long silences are shortened and every window is brought to one level. So no later stage can tell
how loud a recording was or how much silence surrounded it, and none spends time on silence.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from wellheard.audio.decoding import SAMPLE_RATE, Waveform

FRAME_S = 0.02
FRAME_SAMPLES = round(FRAME_S * SAMPLE_RATE)
SPEECH_RMS = 0.05

CLICK_FRAMES = 5
MARGIN_FRAMES = 12
SYLLABLE_REACH_FRAMES = 15
LONGEST_WINDOW_FRAMES = 500

# Decibels relative to the level of the speech.
DIGITAL_SILENCE_DB = -65
QUIETEST_SOUND_DB = -32
ALWAYS_SOUND_DB = -18
LOUD_SYLLABLE_DB = -15
# Below this level, relative to full scale, 16-bit audio holds nothing but rounding.
EMPTY_DBFS = -90


@dataclass(frozen=True, eq=False)
class Speech:
    samples: Waveform
    """The frames that were kept, end to end."""
    frame_starts_s: NDArray[np.float64]
    """Where each of those frames began in the recording."""
    window_edges: tuple[int, ...]
    """The first frame of each window, then the number of frames."""

    @property
    def windows(self) -> list[Waveform]:
        return [
            self.samples[start * FRAME_SAMPLES : end * FRAME_SAMPLES]
            for start, end in pairwise(self.window_edges)
        ]

    def between(self, start: int, end: int) -> Speech:
        """Only these frames."""
        inside = (edge - start for edge in self.window_edges if start < edge < end)
        samples = self.samples[start * FRAME_SAMPLES : end * FRAME_SAMPLES]
        return Speech(samples, self.frame_starts_s[start:end], (0, *inside, end - start))


def isolate_speech(samples: Waveform, longest_window: int = LONGEST_WINDOW_FRAMES) -> Speech | None:
    """The parts of a recording that may be speech, or None if it is silent."""
    frames = samples[: len(samples) // FRAME_SAMPLES * FRAME_SAMPLES].reshape(-1, FRAME_SAMPLES)
    if len(frames) < CLICK_FRAMES:
        return None
    raw_power = frames.var(axis=1) + 1e-14
    power = ndimage.median_filter(raw_power, CLICK_FRAMES, mode="constant", cval=1e-14)
    if _decibels(power.max()) < EMPTY_DBFS:
        return None

    level_db = _decibels(power / _speech_power(power))
    kept = np.flatnonzero(_near_sound(level_db))
    surrounding_db = ndimage.uniform_filter1d(level_db.clip(min=-45), 40)
    edges = _window_edges(surrounding_db[kept], longest_window)

    # A click is turned down to the level of the loudest speech.
    declick = np.sqrt(np.minimum(1, 2 * power.max() / raw_power[kept]))
    speech = frames[kept]
    speech -= speech.mean()
    speech *= declick[:, None]
    for start, end in pairwise(edges):
        speech[start:end] *= SPEECH_RMS / np.sqrt(_speech_power(power[kept[start:end]]))
    return Speech(speech.reshape(-1), kept.astype(np.float64) * FRAME_S, edges)


def runs_of(flags: NDArray[np.bool_]) -> list[tuple[int, int]]:
    """The start and end of each run of true values."""
    changes = np.flatnonzero(np.diff(flags, prepend=False, append=False))
    return list(zip(changes[::2].tolist(), changes[1::2].tolist(), strict=True))


def _decibels(power: NDArray[np.floating]) -> NDArray[np.floating]:
    return np.asarray(10 * np.log10(power))


def _speech_power(power: NDArray[np.floating]) -> float:
    """The mean power of the frames within 16 dB of that mean, as in ITU-T P.56."""
    level = float(power[power >= power.max() / 1000].mean())
    for _ in range(3):
        level = float(power[power >= level / 40].mean())
    return level


def _near_sound(level_db: NDArray[np.floating]) -> NDArray[np.bool_]:
    recorded = level_db > DIGITAL_SILENCE_DB
    noise_db = np.percentile(level_db[recorded], 10)
    threshold_db = np.clip(noise_db + 6, QUIETEST_SOUND_DB, ALWAYS_SOUND_DB)
    # A sound that is far from any loud syllable is someone else's, in the background.
    own = ndimage.maximum_filter1d(level_db > LOUD_SYLLABLE_DB, 2 * SYLLABLE_REACH_FRAMES + 1)
    near: NDArray[np.bool_] = ndimage.maximum_filter1d(
        own & (level_db > threshold_db), 2 * MARGIN_FRAMES + 1
    )
    first, last = np.flatnonzero(recorded)[[0, -1]]
    near[:first] = near[last + 1 :] = False
    return near


def _window_edges(loudness: NDArray[np.floating], longest: int) -> tuple[int, ...]:
    """Cut wherever the surrounding second is quietest, which is in the longest pause."""
    shortest = longest * 3 // 10
    edges = [0]
    while len(loudness) - edges[-1] > longest:
        earliest = edges[-1] + shortest
        latest = min(edges[-1] + longest, len(loudness) - shortest)
        edges.append(earliest + int(loudness[earliest:latest].argmin()))
    return (*edges, len(loudness))
