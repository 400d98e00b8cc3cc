"""Trains one scorer on phone, word and sentence scores together."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from wellheard.acoustics.posteriorgram import ENCODER_WIDTH
from wellheard.scoring.scorer import Batch, Scorer, group_means
from wellheard.training.lessons import Lesson

STEPS = 3000
FRAME_DROPOUT = 0.7
LEARNING_RATE = 3e-3
WEIGHT_DECAY = 0.3
ERROR_WEIGHT, PHONE_WEIGHT, WORD_WEIGHT, SENTENCE_WEIGHT = 0.25, 1.0, 1.0, 2.0

type Course = Sequence[tuple[Sequence[Lesson], int]]
"""Kinds of lesson, and how many phones of each kind go into one step."""


def fit_scorer(course: Course, seed: int) -> Scorer:
    torch.manual_seed(seed)
    random = np.random.default_rng(seed)
    scorer = Scorer()
    sample = Batch.of([lesson.evidence for _ in range(20) for lesson in _draw(course, random)])
    scorer.standardise_frames.fit(sample.frames)
    scorer.standardise_sound.fit(sample.sound)
    scorer.standardise_delivery.fit(sample.delivery)

    optimiser = torch.optim.AdamW(scorer.parameters(), weight_decay=WEIGHT_DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, LEARNING_RATE, STEPS, pct_start=0.1)
    masks = functional.dropout(torch.ones(4096, ENCODER_WIDTH), FRAME_DROPOUT)
    for _ in range(STEPS):
        lessons = _draw(course, random)
        batch = Batch.of([lesson.evidence for lesson in lessons])
        mask = masks[torch.randint(len(masks), batch.phones.shape)]
        loss = _loss(scorer(batch, mask), batch, lessons)
        optimiser.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        optimiser.step()
        schedule.step()
    return scorer.eval()


def _draw(course: Course, random: np.random.Generator) -> list[Lesson]:
    drawn = []
    for lessons, phones in course:
        while phones > 0:
            drawn.append(lessons[int(random.integers(len(lessons)))])
            phones -= len(drawn[-1].targets)
    return drawn


def _loss(outputs: Tensor, batch: Batch, lessons: Sequence[Lesson]) -> Tensor:
    targets = torch.from_numpy(np.concatenate([lesson.targets for lesson in lessons]))
    sentences = torch.from_numpy(np.concatenate([lesson.sentences for lesson in lessons]))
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
