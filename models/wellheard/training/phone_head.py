"""Trains the phone head, one frame at a time, on aligned speech."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from wellheard.alignment.forced import Alignment
from wellheard.networks.posteriorgram import STRESS_OUTPUT, PhoneHead
from wellheard.text.phones import SILENCE, main_stress, vowel_places
from wellheard.training.optimising import RandomRows, fast_products, optimise

STEPS = 4000
ADAPTING_STEPS = 1500
BATCH_FRAMES = 512
INPUT_DROPOUT = 0.25
WRONG_PHONE_WEIGHT = 2.0
UNKNOWN = -1


@dataclass(frozen=True)
class LabelledFrames:
    frames: NDArray[np.float16]
    phones: NDArray[np.int64]
    wrong: NDArray[np.bool_]
    """Where the phone was meant, and something else was said."""
    stressed: NDArray[np.int64]
    """1 or 0 in the vowels of words of several syllables; elsewhere `UNKNOWN`."""


def label_frames(
    frames: NDArray[np.float16],
    alignment: Alignment,
    trusted: NDArray[np.bool_] | bool = True,
    wrong: NDArray[np.bool_] | bool = False,
) -> LabelledFrames:
    stressed = np.full(len(frames), UNKNOWN)
    for word in alignment.spoken:
        if (stress := main_stress(word.phones)) is not None:
            for syllable, place in enumerate(vowel_places(word.phones)):
                stressed[word.edges[place] : word.edges[place + 1]] = syllable == stress
    phones = alignment.frame_labels(len(frames))
    # Silence is a fifth of all frames and easy to learn, so half of it is enough.
    kept = trusted & ((phones != SILENCE) | (np.arange(len(frames)) % 2 == 0))
    return LabelledFrames(frames[kept], phones[kept], (kept & wrong)[kept], stressed[kept])


def fit_phone_head(
    examples: Sequence[LabelledFrames], seed: int, start: PhoneHead | None = None
) -> PhoneHead:
    """A new head or, given one to start from, an adapted copy of it."""
    torch.manual_seed(seed)
    frames = torch.from_numpy(np.concatenate([example.frames for example in examples]))
    phones = torch.from_numpy(np.concatenate([example.phones for example in examples]))
    wrong = torch.from_numpy(np.concatenate([example.wrong for example in examples]))
    stressed = torch.from_numpy(np.concatenate([example.stressed for example in examples]))

    if start is None:
        head, steps = PhoneHead(), STEPS
        head.standardise.fit(frames[::20])
    else:
        head, steps = deepcopy(start), ADAPTING_STEPS
    masks = RandomRows(functional.dropout(torch.ones(4096, frames.shape[1]), INPUT_DROPOUT))

    def loss() -> Tensor:
        batch = torch.randint(len(frames), (BATCH_FRAMES,))
        with fast_products():
            logits = head.layers(head.standardise(frames[batch]) * masks(len(batch))).float()
        known = stressed[batch] != UNKNOWN
        surprise = functional.cross_entropy(
            logits[:, :STRESS_OUTPUT], phones[batch], reduction="none"
        )
        doubt = -torch.log1p(-0.999 * torch.exp(-surprise))
        stress = functional.binary_cross_entropy_with_logits(
            logits[known, STRESS_OUTPUT], stressed[batch][known].float()
        )
        return torch.where(wrong[batch], WRONG_PHONE_WEIGHT * doubt, surprise).mean() + 0.2 * stress

    optimise(head, loss, steps, decay=0.1)
    return head
