"""Trains the phone recogniser on segments whose true sound is known."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from wellheard.networks.segments import DROPPED, PhoneRecogniser
from wellheard.training.optimising import RandomRows, fast_products, optimise

STEPS = 2500
BATCH_SEGMENTS = 256
INPUT_NOISE = 1.0


@dataclass(frozen=True)
class LabelledSegments:
    halves: NDArray[np.float16]
    lengths: NDArray[np.int64]
    said: NDArray[np.int64]

    def where(self, chosen: NDArray[np.bool_]) -> LabelledSegments:
        return LabelledSegments(self.halves[chosen], self.lengths[chosen], self.said[chosen])


def fit_recogniser(examples: Sequence[LabelledSegments], seed: int) -> PhoneRecogniser:
    torch.manual_seed(seed)
    halves, lengths, said = (
        torch.from_numpy(np.concatenate(column))
        for column in zip(*(vars(example).values() for example in examples), strict=True)
    )
    recogniser = PhoneRecogniser()
    recogniser.standardise.fit(halves[::20])
    # Adding each class's frequency here leaves it out of what is learnt (Menon et al., 2021).
    log_frequencies = (torch.bincount(said, minlength=DROPPED + 1) + 1).log()
    noise = RandomRows(INPUT_NOISE * torch.randn(2048, halves.shape[1]))

    def loss() -> Tensor:
        batch = torch.randint(len(said), (BATCH_SEGMENTS,))
        with fast_products():
            logits = recogniser(halves[batch], lengths[batch].float(), noise(len(batch)))
        logits = logits.float() + log_frequencies
        return functional.cross_entropy(logits.flatten(0, 1), said[batch].repeat(len(logits)))

    optimise(recogniser, loss, STEPS, decay=0.1)
    return recogniser
