"""Praat's pitch and intensity, measured once and read off at the encoder's frames."""

import numpy as np
import parselmouth
from numpy.typing import NDArray

from wellheard.audio.decoding import SAMPLE_RATE, Waveform
from wellheard.audio.speech import FRAME_S, FRAME_SAMPLES

type Contour = NDArray[np.float32]

# Wide enough for a man and for a small child.
PITCH_FLOOR_HZ = 65
PITCH_CEILING_HZ = 600
# As in de Jong and Wempe's script: smooths intensity until one syllable makes one peak.
INTENSITY_FLOOR_HZ = 50
# Praat analyses only where its whole window fits, so the ends are padded.
PADDING_FRAMES = 4


def track_contours(window: Waveform) -> tuple[Contour, Contour]:
    """For each frame, the pitch in hertz (0 where there is no voice) and intensity in decibels."""
    padded = np.pad(window, PADDING_FRAMES * FRAME_SAMPLES).astype(np.float64)
    sound = parselmouth.Sound(padded, SAMPLE_RATE, start_time=-PADDING_FRAMES * FRAME_S)
    pitch = sound.to_pitch(FRAME_S, PITCH_FLOOR_HZ, PITCH_CEILING_HZ)
    intensity = sound.to_intensity(INTENSITY_FLOOR_HZ, FRAME_S)

    centres_s = (np.arange(len(window) // FRAME_SAMPLES) + 0.5) * FRAME_S
    nearest = np.floor((centres_s - pitch.x1) / FRAME_S + 0.501).astype(int).clip(0, pitch.nx - 1)
    pitch_hz = pitch.selected_array["frequency"][nearest]
    intensity_db = np.interp(centres_s, intensity.xs(), intensity.values[0].clip(min=0))
    return pitch_hz.astype(np.float32), intensity_db.astype(np.float32)
