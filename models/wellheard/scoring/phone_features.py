"""The scorer's input: acoustic, timing and pitch features of each phone that was spoken."""

from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.sparse import csr_array

from wellheard.alignment.utterance import AlignedUtterance
from wellheard.audio.speech import FRAME_S
from wellheard.networks.features import AcousticFeatures
from wellheard.networks.posteriorgram import Posteriorgram
from wellheard.text.phones import SILENCE, main_stress, phone_index, vowel_places

type Rows = NDArray[np.float32]
type Indices = NDArray[np.int64]

SOUND_WIDTH = 2 * (SILENCE + 1 + 6) + 4
DELIVERY_WIDTH = 16
LOWEST_POSTERIOR = 1e-5
LONGEST_GAP_S = 3.0


@dataclass(frozen=True)
class PhoneFeatures:
    """One row for each phone of the spoken words."""

    phones: Indices
    words: Indices
    """Which of the spoken words each phone is in."""
    frames: NDArray[np.float16]
    """The mean of the phone's encoder frames."""
    sound: Rows
    """What the posteriorgram says about this phone, and nothing about any other."""
    delivery: Rows
    """Timing, pitch, loudness and stress."""


def describe_phones(utterance: AlignedUtterance) -> PhoneFeatures:
    features, posteriorgram, alignment = (
        utterance.features,
        utterance.posteriorgram,
        utterance.alignment,
    )
    names, starts, ends = alignment.phone_spans()
    phones = np.array([phone_index(name) for name in names])
    spoken = alignment.spoken
    words = np.repeat(np.arange(len(spoken)), [len(word.phones) for word in spoken])
    spans = _Spans(starts, ends, weights=1.01 - posteriorgram.posteriors[:, SILENCE])
    first_in_word = np.diff(words, prepend=-1) > 0
    last_in_word = np.diff(words, append=len(spoken)) > 0

    stress = np.zeros(len(phones))
    for first, word in zip(np.flatnonzero(first_in_word), spoken, strict=True):
        if (stressed := main_stress(word.phones)) is not None:
            vowels = first + np.array(vowel_places(word.phones))
            stress[vowels] = -1
            stress[vowels[stressed]] = 1
    sound = [
        *_posterior_columns(posteriorgram.posteriors, phones, spans),
        *_posterior_columns(posteriorgram.native_posteriors, phones, spans),
        np.log(ends - starts),
        first_in_word,
        last_in_word,
        stress,
    ]
    delivery = [
        *_timing_columns(features, posteriorgram, spans),
        *_melody_columns(features, spans),
        stress * spans.mean(posteriorgram.stress).clip(-6, 6),
        np.array([word.recognised for word in spoken])[words],
        np.bincount(words)[words].clip(max=8),
        np.full(len(phones), utterance.scripted),
    ]
    return PhoneFeatures(
        phones,
        words,
        spans.mean(features.frames).astype(np.float16),
        np.column_stack(sound).astype(np.float32),
        np.column_stack(delivery).astype(np.float32),
    )


class _Spans:
    """Pools values over each phone's frames. Frames of silence inside a phone hardly count."""

    def __init__(self, starts: Indices, ends: Indices, weights: Rows) -> None:
        self.starts, self.ends = starts, ends
        lengths = ends - starts
        self._offsets = np.cumsum(lengths) - lengths
        self._frames = np.arange(lengths.sum()) + np.repeat(starts - self._offsets, lengths)
        shares = weights[self._frames]
        shares /= np.repeat(np.add.reduceat(shares, self._offsets), lengths)
        self._pool = csr_array(
            (shares, self._frames, [*self._offsets, len(shares)]), (len(starts), len(weights))
        )

    def mean(self, values: NDArray[np.generic]) -> Rows:
        pooled: Rows = self._pool @ torch.from_numpy(values).float().numpy()
        return pooled

    def max(self, values: Rows) -> Rows:
        return np.maximum.reduceat(values[self._frames], self._offsets)


def _posterior_columns(posteriors: Rows, phones: Indices, spans: _Spans) -> list[Rows]:
    logs = np.log(posteriors + LOWEST_POSTERIOR)
    typical, peak = spans.mean(logs), spans.max(logs)
    share = spans.mean(posteriors)
    own = np.arange(len(phones)), phones
    return [
        typical,
        typical[own],
        peak[own],
        np.exp(peak[own]),
        share[own],
        typical[own] - typical.max(axis=1),
        spans.mean(posteriors.max(axis=1)),
    ]


def _timing_columns(
    features: AcousticFeatures, posteriorgram: Posteriorgram, spans: _Spans
) -> list[Rows]:
    starts_s, ends_s = features.starts_s[spans.starts], features.starts_s[spans.ends - 1] + FRAME_S
    gaps_s = np.r_[0, starts_s[1:] - ends_s[:-1], 0].clip(0, LONGEST_GAP_S)
    speech_so_far_s = np.r_[0, np.cumsum(posteriorgram.is_speech)] * FRAME_S
    sounding_s = speech_so_far_s[spans.ends] - speech_so_far_s[spans.starts]
    # Fillers, restarts and whatever else the text leaves out.
    stray_s = np.r_[speech_so_far_s[spans.starts], speech_so_far_s[-1]]
    stray_s -= np.r_[0, speech_so_far_s[spans.ends]]
    durations_s = (sounding_s, ends_s - starts_s - sounding_s, gaps_s[:-1], gaps_s[1:])
    return [
        np.log1p(seconds.clip(0, LONGEST_GAP_S) / 0.1)
        for seconds in (*durations_s, stray_s[:-1], stray_s[1:])
    ]


def _melody_columns(features: AcousticFeatures, spans: _Spans) -> list[Rows]:
    voiced = np.flatnonzero(features.pitch_hz)
    semitones = np.zeros(len(features.pitch_hz))
    if len(voiced):
        heights = 12 * np.log2(features.pitch_hz[voiced] / np.median(features.pitch_hz[voiced]))
        semitones = np.interp(np.arange(len(semitones)), voiced, heights.clip(-8, 8))
    height, level = spans.mean(semitones), spans.max(features.intensity_db)
    return [
        height,
        np.diff(height, prepend=height[0]),
        (semitones[spans.ends - 1] - semitones[spans.starts]).clip(-5, 5),
        spans.mean(features.pitch_hz > 0),
        level.clip(min=45),
        np.diff(level, prepend=level[0]).clip(-15, 15),
    ]
