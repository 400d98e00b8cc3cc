"""The scorer's input: acoustic, timing and pitch features of each phone that was spoken."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray

from wellheard.alignment.ctc import CTC_WIDTH, ctc_features
from wellheard.alignment.spans import Indices, Rows, Spans
from wellheard.alignment.utterance import AlignedUtterance
from wellheard.audio.speech import FRAME_S
from wellheard.networks.ctc import CtcHead
from wellheard.networks.features import ENCODER_WIDTH, AcousticFeatures
from wellheard.networks.listener import HeardWord
from wellheard.networks.posteriorgram import Posteriorgram
from wellheard.text.lexicon import is_listed
from wellheard.text.phones import SILENCE, main_stress, vowel_places
from wellheard.text.readings import plain

SOUND_WIDTH = 2 * (SILENCE + 1 + 6) + (SILENCE + 1 + 2) + CTC_WIDTH + 4
DELIVERY_WIDTH = 20
LOWEST_POSTERIOR = 1e-5
LONGEST_GAP_S = 3.0


@dataclass(frozen=True)
class PhoneFeatures:
    """One row for each phone of the spoken words."""

    phones: Indices
    words: Indices
    """Which of the spoken words each phone is in."""
    windows: Indices
    """Which of the encoder's windows each phone's word is in."""
    frames: NDArray[np.float16]
    """The mean of the phone's frames, in the last of their layers."""
    sound: Rows
    """What the posteriorgram and the phone recogniser say about this phone alone."""
    delivery: Rows
    """Timing, pitch, loudness, stress, and how well Whisper hears the word."""


def describe_phones(
    utterance: AlignedUtterance,
    ctc_head: CtcHead,
    halves: NDArray[np.float16],
    log_likelihoods: Rows,
    heard: Sequence[HeardWord],
) -> PhoneFeatures:
    features, posteriorgram, alignment = (
        utterance.features,
        utterance.posteriorgram,
        utterance.alignment,
    )
    phones, spans = utterance.phones, utterance.spans
    spoken = alignment.spoken
    words = np.repeat(np.arange(len(spoken)), [len(word.phones) for word in spoken])
    windows = utterance.word_windows[words]
    first_in_word = np.diff(words, prepend=-1) > 0
    last_in_word = np.diff(words, append=len(spoken)) > 0

    stress = np.zeros(len(phones))
    for first, word in zip(np.flatnonzero(first_in_word), spoken, strict=True):
        if (stressed := main_stress(word.phones)) is not None:
            vowels = first + np.array(vowel_places(word.phones))
            stress[vowels] = -1
            stress[vowels[stressed]] = 1
    recognised = log_likelihoods.clip(min=np.log(LOWEST_POSTERIOR))
    own = recognised[np.arange(len(phones)), phones]
    surprise = -np.array([word.log_probability for word in heard])[words]
    sound = [
        ctc_features(utterance, ctc_head, windows),
        recognised,
        own,
        np.exp(own),
        *_posterior_columns(posteriorgram.posteriors, phones, spans),
        *_posterior_columns(posteriorgram.native_posteriors, phones, spans),
        np.log(spans.ends - spans.starts),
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
        np.exp(-surprise),
        np.log1p(surprise),
        np.log1p(surprise) * utterance.scripted,
        np.array([is_listed(plain(word.text)) for word in utterance.spoken_text])[words],
    ]
    return PhoneFeatures(
        phones,
        words,
        windows,
        torch.from_numpy(halves).view(len(phones), 2, -1)[..., -ENCODER_WIDTH:].mean(dim=1).numpy(),
        np.column_stack(sound).astype(np.float32),
        np.column_stack(delivery).astype(np.float32),
    )


def _posterior_columns(posteriors: Rows, phones: Indices, spans: Spans) -> list[Rows]:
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
    features: AcousticFeatures, posteriorgram: Posteriorgram, spans: Spans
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


def _melody_columns(features: AcousticFeatures, spans: Spans) -> list[Rows]:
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
