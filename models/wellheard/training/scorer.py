"""Trains one scorer on phone, word and sentence scores together."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from wellheard.networks.features import ENCODER_WIDTH
from wellheard.scoring.scorer import Batch, Scorer, group_means
from wellheard.training.examples import Example
from wellheard.training.optimising import RandomRows, optimise

STEPS = 1500
FRAME_DROPOUT = 0.8
WEIGHT_DECAY = 0.1
ERROR_WEIGHT, PHONE_WEIGHT, WORD_WEIGHT, SENTENCE_WEIGHT = 0.05, 1.0, 1.5, 4.0

type Mixture = Sequence[tuple[Sequence[Example], int]]
"""Kinds of example, and how many phones of each kind go into one step."""


def fit_scorer(mixture: Mixture, seed: int) -> Scorer:
    torch.manual_seed(seed)
    random = np.random.default_rng(seed)
    scorer = Scorer()
    mixture = [(sorted(own, key=lambda each: len(each.targets)), count) for own, count in mixture]
    sample = Batch.of(
        [example.phone_features for _ in range(20) for example in _draw(mixture, random)]
    )
    scorer.standardise_frames.fit(sample.frames)
    scorer.standardise_sound.fit(sample.sound)
    scorer.standardise_delivery.fit(sample.delivery)

    masks = RandomRows(functional.dropout(torch.ones(2048, ENCODER_WIDTH), FRAME_DROPOUT))

    def loss() -> Tensor:
        examples = _draw(mixture, random)
        batch = Batch.of([example.phone_features for example in examples])
        return _loss(scorer(batch, masks(len(batch.phones))), batch, examples)

    optimise(scorer, loss, STEPS, WEIGHT_DECAY)
    return scorer


def _draw(mixture: Mixture, random: np.random.Generator) -> list[Example]:
    """From the same part of each kind's range of lengths, so that little of a batch is padding."""
    drawn, quantile = [], random.random()
    for examples, phones in mixture:
        # Rounding at random, since one example may be several times its kind's share.
        while phones > 0:
            nearby = abs(quantile + random.uniform(-0.1, 0.1))
            example = examples[int(min(nearby, 1.999 - nearby) * len(examples))]
            if random.random() < phones / len(example.targets):
                drawn.append(example)
            phones -= len(example.targets)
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
        + SENTENCE_WEIGHT
        * _group_error(outputs[:, 3:], targets[:, 3:], batch.windows * len(sentences) + sentences)
    )


def _group_error(outputs: Tensor, targets: Tensor, groups: Tensor) -> Tensor:
    _, groups = torch.unique(groups, return_inverse=True)
    return _squared_error(group_means(outputs, groups), group_means(targets, groups))


def _squared_error(outputs: Tensor, targets: Tensor) -> Tensor:
    known = targets.isfinite()
    misses = outputs[known] - targets[known]
    # Full marks are a ceiling: whoever earned them may be better still.
    return torch.where(targets[known] >= 1, misses.clamp_max(0), misses).square().mean()
