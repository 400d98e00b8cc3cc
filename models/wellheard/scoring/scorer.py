"""A small network that rates phones, words and stretches of speech as the experts would.

It reads the phones of one window at a time, and a recording's scores are the mean of its phones'.
So a long recording scores as its parts do.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from wellheard.alignment.spans import Indices, Rows
from wellheard.networks.features import ENCODER_WIDTH
from wellheard.networks.posteriorgram import Standardise
from wellheard.scoring.phone_features import DELIVERY_WIDTH, SOUND_WIDTH, PhoneFeatures
from wellheard.text.phones import PHONES

WIDTH = 96
ASPECTS = ("overall", "accuracy", "fluency", "prosody")


class Batch(NamedTuple):
    """The phone features of several recordings, end to end."""

    phones: Tensor
    words: Tensor
    frames: Tensor
    sound: Tensor
    delivery: Tensor
    windows: Tensor
    """Like `words`, numbered through the whole batch."""

    @classmethod
    def of(cls, recordings: Sequence[PhoneFeatures]) -> Batch:
        def numbered(name: str) -> Indices:
            starts = [np.diff(getattr(each, name), prepend=-1) > 0 for each in recordings]
            return np.asarray(np.cumsum(np.concatenate(starts)) - 1)

        columns = (
            np.concatenate([each.phones for each in recordings]),
            numbered("words"),
            np.concatenate([each.frames for each in recordings]),
            np.concatenate([each.sound for each in recordings]),
            np.concatenate([each.delivery for each in recordings]),
            numbered("windows"),
        )
        return cls(*map(torch.from_numpy, columns))


@dataclass(frozen=True)
class Predictions:
    """One row a phone. Scores run from about 0 to about 1."""

    error_odds: Rows
    """The log odds that an expert would mark the phone down."""
    phone: Rows
    word: Rows
    aspects: Rows
    """One column for each of `ASPECTS`."""

    def of_rows(self, start: int, end: int) -> Predictions:
        return Predictions(*(column[start:end] for column in vars(self).values()))


class BidirectionalLSTM(nn.Module):
    """Over sequences laid end to end. torch's own, on packed sequences, is several times slower."""

    def __init__(self) -> None:
        super().__init__()
        self.forwards = nn.LSTM(WIDTH, WIDTH // 2, batch_first=True)
        self.backwards = nn.LSTM(WIDTH, WIDTH // 2, batch_first=True)

    def forward(self, rows: Tensor, lengths: Tensor) -> Tensor:
        forwards = self._run(self.forwards, rows, lengths)
        backwards = self._run(self.backwards, rows.flip(0), lengths.flip(0)).flip(0)
        return torch.cat([forwards, backwards], dim=1)

    @staticmethod
    def _run(lstm: nn.LSTM, rows: Tensor, lengths: Tensor) -> Tensor:
        longest = int(lengths.max())
        places = (torch.arange(longest) < lengths[:, None]).flatten().nonzero()[:, 0]
        padded = rows.new_zeros(len(lengths) * longest, WIDTH).index_copy(0, places, rows)
        states: Tensor = lstm(padded.view(len(lengths), longest, WIDTH))[0]
        return states.flatten(0, 1).index_select(0, places)


class Scorer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.standardise_frames = Standardise(ENCODER_WIDTH)
        self.standardise_sound = Standardise(SOUND_WIDTH)
        self.standardise_delivery = Standardise(DELIVERY_WIDTH)
        self.embed = nn.Linear(ENCODER_WIDTH + SOUND_WIDTH + DELIVERY_WIDTH, WIDTH)
        self.gate = nn.Embedding(len(PHONES), WIDTH)
        self.shift = nn.Embedding(len(PHONES), WIDTH)
        self.context = BidirectionalLSTM()
        self.scores = nn.Linear(2 * WIDTH, 2 + len(ASPECTS))
        nn.init.constant_(self.scores.bias, 0.8)
        self.error = nn.Linear(2 * WIDTH, 1)

    def forward(self, batch: Batch, frame_mask: Tensor | float = 1.0) -> Tensor:
        """For each phone: the error's log odds, the phone's score, its word's, then `ASPECTS`."""
        inputs = [
            self.standardise_frames(batch.frames) * frame_mask,
            self.standardise_sound(batch.sound),
            self.standardise_delivery(batch.delivery),
        ]
        # What a feature means depends on which phone was expected.
        gate, shift = 2 * self.gate(batch.phones).sigmoid(), 0.3 * self.shift(batch.phones)
        own = torch.relu(self.embed(torch.cat(inputs, dim=1)) * gate + shift)
        context = self.context(own, torch.bincount(batch.windows))
        # An error is judged from the phone itself and from how the speaker does in general, but
        # not from the phones beside it, so that it cannot spread to them.
        speaker = group_means(context, batch.windows).index_select(0, batch.windows)
        error = self.error(torch.cat([own, speaker], dim=1))
        return torch.cat([error, self.scores(torch.cat([own, context], dim=1))], dim=1)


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
