"""A second opinion on the phones, from a head trained by CTC on learners who were rated well.

It places each phone by itself, in one sharp spike, and errs in other ways than the frame-level
heads. Together they agree with the experts far better than either does.
"""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from wellheard.networks.features import ENCODER_WIDTH
from wellheard.networks.posteriorgram import Standardise
from wellheard.text.phones import SILENCE

BLANK = SILENCE
HIDDEN_WIDTH = 192
CONTEXT_FRAMES = 5
DROPOUT = 0.2


class CtcHead(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.standardise = Standardise(ENCODER_WIDTH)
        self.narrow = nn.Sequential(
            nn.Linear(ENCODER_WIDTH, HIDDEN_WIDTH), nn.ReLU(), nn.Dropout(DROPOUT)
        )
        self.wide = nn.Sequential(
            nn.Linear(CONTEXT_FRAMES * HIDDEN_WIDTH, HIDDEN_WIDTH),
            nn.ReLU(),
            nn.Dropout(DROPOUT),
            nn.Linear(HIDDEN_WIDTH, BLANK + 1),
        )

    def forward(self, frames: Tensor) -> Tensor:
        """Log posteriors by recording, time and class, from the last of the frames' layers."""
        hidden = self.narrow(self.standardise(frames[..., -ENCODER_WIDTH:]))
        padded = functional.pad(hidden, (0, 0, CONTEXT_FRAMES // 2, CONTEXT_FRAMES // 2))
        shifted = [padded[:, start : start + frames.shape[1]] for start in range(CONTEXT_FRAMES)]
        return functional.log_softmax(self.wide(torch.cat(shifted, dim=2)).float(), dim=2)

    @torch.inference_mode()
    def log_posteriors(self, frames: NDArray[np.float16]) -> NDArray[np.float32]:
        posteriors: NDArray[np.float32] = self(torch.from_numpy(frames)[None])[0].numpy()
        return posteriors
