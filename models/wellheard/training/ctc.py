"""Trains the CTC head on whole sentences, which need no alignment."""

from collections.abc import Sequence
from copy import deepcopy

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from wellheard.networks.ctc import BLANK, CtcHead
from wellheard.networks.features import ENCODER_WIDTH
from wellheard.text.phones import phone_index
from wellheard.training.data.material import Sample
from wellheard.training.optimising import fast_products, optimise

STEPS = 1000
BATCH_FRAMES = 1600


def fit_ctc_head(samples: Sequence[Sample], seed: int, start: CtcHead | None = None) -> CtcHead:
    """A new head or, given one to start from, an adapted copy of it."""
    torch.manual_seed(seed)
    random = np.random.default_rng(seed)
    by_length = sorted(samples, key=lambda sample: len(sample.features.frames))
    frames = [torch.from_numpy(each.features.frames[:, -ENCODER_WIDTH:]) for each in by_length]
    phones = list(map(_phones, by_length))
    head = deepcopy(start) if start else CtcHead()
    if not start:
        head.standardise.fit(torch.cat(frames[::10]))

    def loss() -> Tensor:
        last = int(random.integers(len(frames)))
        batch = slice(max(0, last - BATCH_FRAMES // len(frames[last])), last + 1)
        with fast_products():
            log_posteriors = head(pad_sequence(frames[batch], batch_first=True))
        heard, meant = (torch.tensor(list(map(len, each[batch]))) for each in (frames, phones))
        return functional.ctc_loss(
            log_posteriors.transpose(0, 1),
            torch.cat(phones[batch]),
            heard,
            meant,
            BLANK,
            "mean",
            True,
        )

    optimise(head, loss, STEPS, decay=0.05)
    return head


def _phones(sample: Sample) -> Tensor:
    words = sample.corpus_text if sample.ratings else sample.text
    return torch.tensor([phone_index(phone) for word in words for phone in word.pronunciations[0]])
