"""The phone recogniser: which sound an aligned segment holds, whichever was expected there.

It has one small classifier for each encoder layer, and averages them. The later layers recognise
phones best, but already know the word, and so tend to hear the sound that should have been said.
"""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from wellheard.networks.features import ENCODER_WIDTH, FRAME_WIDTH, PHONE_LAYERS
from wellheard.networks.posteriorgram import Standardise
from wellheard.text.phones import SILENCE

HIDDEN_WIDTH = 192
DROPPED = SILENCE
"""The last class: the phone was not said, and its segment is a sliver of its neighbour."""


class PhoneRecogniser(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.standardise = Standardise(2 * FRAME_WIDTH)
        self.classifiers = nn.ModuleList(
            nn.Sequential(
                nn.Linear(2 * ENCODER_WIDTH + 2, HIDDEN_WIDTH),
                nn.ReLU(),
                nn.Linear(HIDDEN_WIDTH, DROPPED + 1),
            )
            for _ in PHONE_LAYERS
        )

    def forward(self, halves: Tensor, lengths: Tensor, noise: Tensor | float = 0.0) -> Tensor:
        """Each classifier's logits, from the mean frame of each half of a segment."""
        by_layer = (self.standardise(halves) + noise).unflatten(1, (2, -1, ENCODER_WIDTH))
        length = torch.stack([lengths.clamp_max(10).log() - 1, (lengths == 1).float()], dim=1)
        return torch.stack(
            [
                classifier(torch.cat([by_layer[:, :, layer].flatten(1), 3 * length], dim=1))
                for layer, classifier in enumerate(self.classifiers)
            ]
        )

    @torch.inference_mode()
    def log_likelihoods(
        self, halves: NDArray[np.float16], lengths: NDArray[np.int64]
    ) -> NDArray[np.float32]:
        """Log posteriors as if every class were equally common."""
        logits = self(torch.from_numpy(halves), torch.from_numpy(lengths).float())
        posteriors: NDArray[np.float32] = logits.mean(dim=0).log_softmax(dim=1).numpy()
        return posteriors
