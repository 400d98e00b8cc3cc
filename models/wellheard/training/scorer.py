"""Trains one scorer on phone, word and sentence scores together."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from wellheard.networks.posteriorgram import ENCODER_WIDTH
from wellheard.scoring.scorer import Batch, Scorer, group_means
from wellheard.training.examples import Example

STEPS = 3000
FRAME_DROPOUT = 0.7
LEARNING_RATE = 3e-3
WEIGHT_DECAY = 0.3
ERROR_WEIGHT, PHONE_WEIGHT, WORD_WEIGHT, SENTENCE_WEIGHT = 0.25, 1.0, 1.0, 2.0

type Mixture = Sequence[tuple[Sequence[Example], int]]
"""Kinds of example, and how many phones of each kind go into one step."""


def fit_scorer(mixture: Mixture, seed: int) -> Scorer:
    torch.manual_seed(seed)
    random = np.random.default_rng(seed)
    scorer = Scorer()
    sample = Batch.of(
        [example.phone_features for _ in range(20) for example in _draw(mixture, random)]
    )
    scorer.standardise_frames.fit(sample.frames)
    scorer.standardise_sound.fit(sample.sound)
    scorer.standardise_delivery.fit(sample.delivery)

    optimiser = torch.optim.AdamW(scorer.parameters(), weight_decay=WEIGHT_DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, LEARNING_RATE, STEPS, pct_start=0.1)
    masks = functional.dropout(torch.ones(4096, ENCODER_WIDTH), FRAME_DROPOUT)
    for _ in range(STEPS):
        examples = _draw(mixture, random)
        batch = Batch.of([example.phone_features for example in examples])
        mask = masks[torch.randint(len(masks), batch.phones.shape)]
        loss = _loss(scorer(batch, mask), batch, examples)
        optimiser.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        optimiser.step()
        schedule.step()
    return scorer.eval()


def _draw(mixture: Mixture, random: np.random.Generator) -> list[Example]:
    drawn = []
    for examples, phones in mixture:
        while phones > 0:
            drawn.append(examples[int(random.integers(len(examples)))])
            phones -= len(drawn[-1].targets)
    return drawn


def _loss(outputs: Tensor, batch: Batch, examples: Sequence[Example]) -> Tensor:
    targets = torch.from_numpy(np.concatenate([example.targets for example in examples]))
    sentences = torch.from_numpy(np.concatenate([example.sentences for example in examples]))
    known = targets[:, 0].isfinite()
    errors = functional.binary_cross_entropy_with_logits(outputs[known, 0], targets[known, 0])
    return (
        ERROR_WEIGHT * errors
        + PHONE_WEIGHT * _squared_error(outputs[:, 1], targets[:, 1])
        + WORD_WEIGHT * _group_error(outputs[:, 2:3], targets[:, 2:3], batch.words)
        + SENTENCE_WEIGHT * _group_error(outputs[:, 3:], targets[:, 3:], batch.first + sentences)
    )


def _group_error(outputs: Tensor, targets: Tensor, groups: Tensor) -> Tensor:
    _, groups = torch.unique(groups, return_inverse=True)
    return _squared_error(group_means(outputs, groups), group_means(targets, groups))


def _squared_error(outputs: Tensor, targets: Tensor) -> Tensor:
    known = targets.isfinite()
    misses = outputs[known] - targets[known]
    # Full marks are a ceiling: whoever earned them may be better still.
    return torch.where(targets[known] >= 1, misses.clamp_max(0), misses).square().mean()
