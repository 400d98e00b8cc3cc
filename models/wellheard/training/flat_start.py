"""The first phone labels, found from transcripts alone, so that no other aligner is needed.

Phones start evenly spread over the speech. A linear discriminant is fitted to those labels, the
text is aligned with it, and so on. The first rounds see only loudness and voicing: Whisper's frames
know their neighbours so well that, left to themselves, they settle on boundaries that come late.
"""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import uniform_filter1d
from scipy.special import softmax

from wellheard.alignment.forced import Choices, Posteriors, force_align
from wellheard.alignment.spans import Rows
from wellheard.networks.features import AcousticFeatures
from wellheard.text.phones import SILENCE, phone_index

type Labels = NDArray[np.int64]

CONTOUR_ROUNDS = 6
FRAME_ROUNDS = 2
SHRINKAGE = 0.05


def fit_first_aligner(
    all_features: Sequence[AcousticFeatures], texts: Sequence[Choices]
) -> Callable[[Rows], Posteriors]:
    """A function from encoder frames to rough posteriors."""
    labels = [_spread_evenly(*pair) for pair in zip(all_features, texts, strict=True)]
    contours = [_contour_features(features) for features in all_features]
    frames = [features.frames.astype(np.float32) for features in all_features]
    for inputs in [contours] * CONTOUR_ROUNDS + [frames] * FRAME_ROUNDS:
        classify = _fit_discriminant(np.concatenate(inputs), np.concatenate(labels))
        labels = [
            force_align(classify(rows), text).frame_labels(len(rows))
            for rows, text in zip(inputs, texts, strict=True)
        ]
    return classify


def _relative_db(features: AcousticFeatures) -> Rows:
    relative: Rows = features.intensity_db - np.percentile(features.intensity_db, 95)
    return relative.clip(min=-35)


def _spread_evenly(features: AcousticFeatures, text: Choices) -> Labels:
    phones = np.array([phone_index(phone) for choices in text for phone in choices[0]])
    loud = np.flatnonzero(_relative_db(features) > -22)
    labels = np.full(len(features.frames), SILENCE)
    labels[loud] = phones[np.arange(len(loud)) * len(phones) // len(loud)]
    return labels


def _contour_features(features: AcousticFeatures) -> Rows:
    level = _relative_db(features)
    contrasts = [level - uniform_filter1d(level, frames) for frames in (5, 11)]
    columns = [level, *contrasts, np.gradient(level), features.pitch_hz > 0]
    return np.column_stack(columns).astype(np.float32)


def _fit_discriminant(rows: Rows, labels: Labels) -> Callable[[Rows], Posteriors]:
    centre, scale = rows.mean(axis=0), rows.std(axis=0)
    rows = (rows - centre) / scale
    members = (labels[:, None] == np.arange(SILENCE + 1)).astype(np.float32)
    counts = members.sum(axis=0).clip(min=1)
    means = members.T @ rows / counts[:, None]
    within = (rows.T @ rows - (means.T * counts) @ means) / len(rows)
    weights = np.linalg.solve(within + SHRINKAGE * np.eye(len(within), dtype=np.float32), means.T)
    offsets = -(means * weights.T).sum(axis=1) / 2
    return lambda new: softmax((new - centre) / scale @ weights + offsets, axis=1)
