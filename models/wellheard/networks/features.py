"""Encoder frames, pitch and intensity, every 20 ms. Later stages share them, and need no audio."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray

from wellheard.audio.contours import Contour, track_contours
from wellheard.audio.speech import FRAME_S, Speech
from wellheard.networks.encoder import Encoder


@dataclass(frozen=True)
class AcousticFeatures:
    """Each array has one entry for every 20 ms frame of the speech."""

    frames: NDArray[np.float16]
    starts_s: NDArray[np.float64]
    pitch_hz: Contour
    intensity_db: Contour

    def start_s(self, first_frame: int) -> float:
        """When a span of frames starts in the recording."""
        return round(float(self.starts_s[first_frame]), 2)

    def end_s(self, frame_after: int) -> float:
        """When a span of frames ends in the recording."""
        return round(float(self.starts_s[frame_after - 1]) + FRAME_S, 2)


def extract_features(encoder: Encoder, recordings: Sequence[Speech]) -> list[AcousticFeatures]:
    windows = [window for speech in recordings for window in speech.windows]
    # A GPU works through the encoder's queue while Praat runs; fetching the frames waits for it.
    encoded = iter(encoder.encode(windows, torch.float16))
    contours = [[track_contours(window) for window in speech.windows] for speech in recordings]
    all_features = []
    for speech, tracks in zip(recordings, contours, strict=True):
        frames = torch.cat([next(encoded) for _ in tracks]).cpu().numpy()
        pitch_hz, intensity_db = np.concatenate(tracks, axis=1)
        all_features.append(AcousticFeatures(frames, speech.frame_starts_s, pitch_hz, intensity_db))
    return all_features
