"""A small network that rates phones, words and stretches of speech as the experts would.

Each phone sees only a fixed number of phones around it, and a recording's scores are the mean of
its phones'. So a long recording scores as its parts do.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from wellheard.networks.posteriorgram import ENCODER_WIDTH, Standardise
from wellheard.scoring.phone_features import DELIVERY_WIDTH, SOUND_WIDTH, PhoneFeatures, Rows
from wellheard.text.phones import PHONES

WIDTH = 96
NEIGHBOURHOOD_PHONES = 20
ASPECTS = ("overall", "accuracy", "fluency", "prosody")


class Batch(NamedTuple):
    """The phone features of several recordings, end to end."""

    phones: Tensor
    words: Tensor
    frames: Tensor
    sound: Tensor
    delivery: Tensor
    first: Tensor
    """For each phone, the row at which its recording starts."""
    last: Tensor

    @classmethod
    def of(cls, recordings: Sequence[PhoneFeatures]) -> Batch:
        lengths = np.array([len(phone_features.phones) for phone_features in recordings])
        firsts = np.cumsum(lengths) - lengths
        words = [
            phone_features.words + first
            for phone_features, first in zip(recordings, firsts, strict=True)
        ]
        columns = (
            np.concatenate([phone_features.phones for phone_features in recordings]),
            np.concatenate(words),
            np.concatenate([phone_features.frames for phone_features in recordings]),
            np.concatenate([phone_features.sound for phone_features in recordings]),
            np.concatenate([phone_features.delivery for phone_features in recordings]),
            np.repeat(firsts, lengths),
            np.repeat(firsts + lengths - 1, lengths),
        )
        return cls(*map(torch.from_numpy, columns))


@dataclass(frozen=True)
class Predictions:
    """One row a phone. Scores run from about 0 to about 1."""

    error_odds: Rows
    """The log odds that another sound, or none, was said."""
    phone: Rows
    word: Rows
    aspects: Rows
    """One column for each of `ASPECTS`."""

    def of_rows(self, start: int, end: int) -> Predictions:
        return Predictions(*(column[start:end] for column in vars(self).values()))


class PhoneEncoder(nn.Module):
    """Embeds one phone's features, conditioned on the phone that was expected."""

    def __init__(self) -> None:
        super().__init__()
        self.from_frames = nn.Linear(ENCODER_WIDTH, WIDTH)
        self.from_sound = nn.Linear(SOUND_WIDTH, WIDTH)
        self.gate = nn.Embedding(len(PHONES), WIDTH)
        self.shift = nn.Embedding(len(PHONES), WIDTH)
        nn.init.normal_(self.gate.weight, mean=0, std=0.5)
        nn.init.normal_(self.shift.weight, std=0.3)
        self.mix = nn.Sequential(nn.ReLU(), nn.Dropout(0.1), nn.Linear(WIDTH, WIDTH), nn.ReLU())

    def forward(self, phones: Tensor, frames: Tensor, sound: Tensor) -> Tensor:
        heard = self.from_frames(frames) + self.from_sound(sound)
        read: Tensor = self.mix(heard * (1 + self.gate(phones)) + self.shift(phones))
        return read


class Scorer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.standardise_frames = Standardise(ENCODER_WIDTH)
        self.standardise_sound = Standardise(SOUND_WIDTH)
        self.standardise_delivery = Standardise(DELIVERY_WIDTH)
        self.reader = PhoneEncoder()
        self.error = nn.Linear(2 * WIDTH, 1)
        self.with_delivery = nn.Sequential(nn.Linear(WIDTH + DELIVERY_WIDTH, WIDTH), nn.ReLU())
        self.with_neighbours = nn.Sequential(nn.Linear(3 * WIDTH, WIDTH), nn.ReLU())
        self.segments = _head(3 * WIDTH, 2, start=0.5)
        self.aspects = _head(2 * WIDTH, len(ASPECTS), start=0.8)

    def forward(self, batch: Batch, frame_mask: Tensor | float = 1.0) -> Tensor:
        """For each phone: the error's log odds, the phone's score, its word's, then `ASPECTS`."""
        frames = self.standardise_frames(batch.frames) * frame_mask
        read = self.reader(batch.phones, frames, self.standardise_sound(batch.sound))
        own = self.with_delivery(torch.cat([read, self.standardise_delivery(batch.delivery)], 1))

        rows = torch.arange(len(own))
        before = own.roll(1, 0) * (rows > batch.first)[:, None]
        after = own.roll(-1, 0) * (rows < batch.last)[:, None]
        local = own + self.with_neighbours(torch.cat([before, own, after], 1))
        word = group_means(local, batch.words).index_select(0, batch.words)
        neighbourhood = _neighbourhood_means(local, batch.first, batch.last)

        # An error is judged from the phone itself and from how the speaker does in general, but
        # not from the phones beside it, so that it cannot spread to them.
        error = self.error(torch.cat([read, neighbourhood], 1))
        # Most phones and words get full marks, which the curve reaches and then stays close to.
        segments = 1.05 * torch.sigmoid(
            4 * self.segments(torch.cat([local, word, neighbourhood], 1))
        )
        return torch.cat([error, segments, self.aspects(torch.cat([local, neighbourhood], 1))], 1)


@torch.inference_mode()
def predict_scores(scorers: Sequence[Scorer], phone_features: PhoneFeatures) -> Predictions:
    batch = Batch.of([phone_features])
    outputs = torch.stack([scorer(batch) for scorer in scorers]).mean(dim=0).numpy()
    return Predictions(outputs[:, 0], outputs[:, 1], outputs[:, 2], outputs[:, 3:])


def percent(score: float | np.floating) -> int:
    return round(100 * min(1.0, max(0.0, float(score))))


def group_means(rows: Tensor, groups: Tensor) -> Tensor:
    sizes = torch.bincount(groups).clamp_min(1)
    return rows.new_zeros(len(sizes), rows.shape[1]).index_add(0, groups, rows) / sizes[:, None]


def _neighbourhood_means(rows: Tensor, first: Tensor, last: Tensor) -> Tensor:
    places = torch.arange(len(rows))
    start = torch.maximum(places - NEIGHBOURHOOD_PHONES, first)
    end = torch.minimum(places + NEIGHBOURHOOD_PHONES, last) + 1
    sums = nn.functional.pad(rows.cumsum(dim=0), (0, 0, 1, 0))
    return (sums.index_select(0, end) - sums.index_select(0, start)) / (end - start)[:, None]


def _head(inputs: int, outputs: int, start: float) -> nn.Module:
    last = nn.Linear(WIDTH, outputs)
    nn.init.constant_(last.bias, start)
    return nn.Sequential(nn.Linear(inputs, WIDTH), nn.ReLU(), last)
