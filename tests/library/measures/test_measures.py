from dataclasses import replace

import numpy as np
import parselmouth
import pytest
from parselmouth.praat import call

from wellheard.audio.contours import track_contours
from wellheard.audio.decoding import SAMPLE_RATE
from wellheard.audio.speech import FRAME_SAMPLES, LONGEST_WINDOW_FRAMES, isolate_speech
from wellheard.measures import temporal
from wellheard.measures.melodic import melodic_measures
from wellheard.networks.features import AcousticFeatures


def syllables(count, per_s=4, hertz=(150,)):
    """A hum that swells once for each syllable."""
    times = np.arange(round(count / per_s * SAMPLE_RATE)) / SAMPLE_RATE
    pitch = np.array(hertz)[(times * per_s).astype(int) % len(hertz)]
    swell = 0.15 + np.sin(np.pi * per_s * times) ** 2
    return (0.2 * swell * np.sin(2 * np.pi * np.cumsum(pitch) / SAMPLE_RATE)).astype(np.float32)


def pause(seconds):
    return np.random.default_rng(0).normal(0, 3e-4, round(seconds * SAMPLE_RATE)).astype("float32")


def heard(*parts):
    speech = isolate_speech(np.concatenate(parts))
    pitch, intensity = track_contours(speech.samples)
    features = AcousticFeatures(
        np.empty(0), np.empty(0), speech.frame_starts_s, pitch, intensity, speech.window_edges
    )
    return features, np.ones(len(pitch), bool)


def test_articulation_rate_leaves_pauses_out_and_pause_ratio_counts_them():
    measures = temporal.temporal_measures(*heard(syllables(8), pause(2), syllables(8)))
    assert measures["articulation_rate"] == pytest.approx(4, abs=0.15)
    assert measures["pause_ratio"] == pytest.approx(1 / 6, abs=0.01)


def test_a_gap_under_250_ms_is_no_pause():
    measures = temporal.temporal_measures(*heard(syllables(8), pause(0.2), syllables(8)))
    assert measures["pause_ratio"] == 0


def test_pauses_are_the_ones_that_praat_finds():
    parts = [syllables(5), pause(0.6), syllables(3), pause(0.15), syllables(4), pause(1.5)]
    features, is_speech = heard(*parts, syllables(6))
    sound = parselmouth.Sound(np.concatenate([*parts, syllables(6)]), SAMPLE_RATE)
    threshold = -temporal.SILENCE_BELOW_PEAK_DB
    grid = call(sound, "To TextGrid (silences)", 50, 0, threshold, 0.25, 0.1, "silent", "sounding")
    intervals = call(grid, "Get number of intervals", 1)
    theirs = [call(grid, "Get start time of interval", 1, n) for n in range(1, intervals + 1, 2)]
    ours = [
        features.start_s(start) for start, _ in temporal.sounding_stretches(features, is_speech)
    ]
    assert ours == pytest.approx(theirs, abs=0.04)


def test_pitch_variation_is_in_semitones_whatever_the_voice():
    for low in (100, 280):
        measures = melodic_measures(*heard(syllables(16, hertz=(low, low * 2 ** (4 / 12)))))
        assert measures["pitch_variation"] == pytest.approx(4, abs=0.2)


def test_loudness_variation_ignores_gain():
    features, is_speech = heard(syllables(12))
    quieter = replace(features, intensity_db=features.intensity_db - 20)
    assert melodic_measures(quieter, is_speech) == pytest.approx(
        melodic_measures(features, is_speech), abs=1e-4
    )


def test_long_speech_is_cut_in_its_pauses():
    speech = isolate_speech(np.concatenate([syllables(24), pause(1)] * 5))
    assert all(len(window) <= LONGEST_WINDOW_FRAMES * FRAME_SAMPLES for window in speech.windows)
    cuts_s = speech.frame_starts_s[list(speech.window_edges[1:-1])]
    assert len(cuts_s) == 4
    assert all(cut % 7 > 6 for cut in cuts_s)
