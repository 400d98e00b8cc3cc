"""The phone heads: for every frame, the probability of each of the 39 phones and of silence."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from wellheard.networks.features import FRAME_WIDTH
from wellheard.text.phones import SILENCE

HIDDEN_WIDTH = 192
STRESS_OUTPUT = SILENCE + 1
FRAMES_AT_ONCE = 250


@dataclass(frozen=True)
class Posteriorgram:
    posteriors: NDArray[np.float32]
    """One row a frame, summing to 1."""
    native_posteriors: NDArray[np.float32]
    """The same, from a head that has heard only natives, and so makes no allowance for accents."""
    stress: NDArray[np.float32]
    """The log odds that a frame, if it is in a vowel, carries its word's main stress."""

    @cached_property
    def mean_posteriors(self) -> NDArray[np.float32]:
        return np.asarray((self.posteriors + self.native_posteriors) / 2 + 1e-6, np.float32)

    @cached_property
    def is_speech(self) -> NDArray[np.bool_]:
        return self.posteriors[:, SILENCE] < 0.5


class Standardise(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.mean = nn.Buffer(torch.zeros(width))
        self.scale = nn.Buffer(torch.ones(width))

    def fit(self, rows: Tensor) -> None:
        self.mean.copy_(rows.float().mean(dim=0))
        self.scale.copy_(rows.float().std(dim=0).clamp_min(1e-3))

    def forward(self, rows: Tensor) -> Tensor:
        return (rows.float() - self.mean) / self.scale


class PhoneHead(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.standardise = Standardise(FRAME_WIDTH)
        self.layers = nn.Sequential(
            nn.Linear(FRAME_WIDTH, HIDDEN_WIDTH),
            nn.ReLU(),
            nn.Linear(HIDDEN_WIDTH, STRESS_OUTPUT + 1),
        )

    def forward(self, frames: Tensor) -> Tensor:
        logits: Tensor = self.layers(self.standardise(frames))
        return logits


class PhoneHeads(nn.Module):
    def __init__(self, native: PhoneHead, adapted: PhoneHead) -> None:
        super().__init__()
        self.native = native
        self.adapted = adapted

    @torch.inference_mode()
    def posteriorgram(self, frames: NDArray[np.float16]) -> Posteriorgram:
        chunks = torch.split(torch.from_numpy(frames), FRAMES_AT_ONCE)
        native = torch.cat([self.native(chunk) for chunk in chunks])
        adapted = torch.cat([self.adapted(chunk) for chunk in chunks])
        return Posteriorgram(
            adapted[:, :STRESS_OUTPUT].softmax(dim=1).numpy(),
            native[:, :STRESS_OUTPUT].softmax(dim=1).numpy(),
            native[:, STRESS_OUTPUT].numpy().copy(),
        )
