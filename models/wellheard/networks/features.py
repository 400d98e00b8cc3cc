"""Encoder frames, pitch and intensity, every 20 ms. Later stages share them, and need no audio."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from wellheard.audio.contours import Contour, track_contours
from wellheard.audio.speech import FRAME_S, Speech
from wellheard.networks.runtime import splitting_when_full
from wellheard.networks.whisper.encoder import Encoder

ENCODER_WIDTH = 512
# The middle of the encoder still hears sounds; its last layers have moved on to words.
PHONE_LAYERS = (2, 3, 4)
FRAME_WIDTH = len(PHONE_LAYERS) * ENCODER_WIDTH


@dataclass(frozen=True)
class AcousticFeatures:
    """Each array but `window_edges` has one entry for every 20 ms frame of the speech."""

    frames: NDArray[np.float16]
    """The encoder's `PHONE_LAYERS`, side by side."""
    decoder_frames: NDArray[np.float16]
    """The encoder's output, from which Whisper's decoder reads words."""
    starts_s: NDArray[np.float64]
    pitch_hz: Contour
    intensity_db: Contour
    window_edges: NDArray[np.int64]
    """The first frame of each window, then the number of frames."""

    @property
    def windows(self) -> list[tuple[int, int]]:
        """The first frame of each window, and the frame after it."""
        return list(pairwise(self.window_edges.tolist()))

    @property
    def decoder_windows(self) -> list[Tensor]:
        return [torch.from_numpy(self.decoder_frames[start:end]) for start, end in self.windows]

    def start_s(self, first_frame: int) -> float:
        """When a span of frames starts in the recording."""
        return round(float(self.starts_s[first_frame]), 2)

    def end_s(self, frame_after: int) -> float:
        """When a span of frames ends in the recording."""
        return round(float(self.starts_s[frame_after - 1]) + FRAME_S, 2)


def extract_features(encoder: Encoder, recordings: Sequence[Speech]) -> list[AcousticFeatures]:
    windows = [window for speech in recordings for window in speech.windows]
    # A GPU works through the encoder's queue while Praat runs; fetching the frames waits for it.
    encoded = iter(splitting_when_full(partial(encoder.encode, layers=PHONE_LAYERS), windows))
    contours = [[track_contours(window) for window in speech.windows] for speech in recordings]
    features = []
    for speech, tracks in zip(recordings, contours, strict=True):
        own = zip(*(next(encoded) for _ in tracks), strict=True)
        frames, decoder_frames = (torch.cat(parts).cpu().numpy() for parts in own)
        pitch_hz, intensity_db = np.concatenate(tracks, axis=1)
        edges = np.array(speech.window_edges)
        features.append(
            AcousticFeatures(
                frames, decoder_frames, speech.frame_starts_s, pitch_hz, intensity_db, edges
            )
        )
    return features
