"""A stand-in for the silence that Whisper expects after the speech.

Whisper was trained only on 30 s of input, and its attention rests on certain frames of the
padding. Without them it doubts short words and repeats itself. Those frames hardly depend on the
speech, so a sample of them is worked out once, and each then stands for its neighbours.
"""

from collections.abc import Sequence
from math import log
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save
from torch import Tensor

from wellheard.audio.decoding import SAMPLE_RATE, Waveform
from wellheard.bundle import PADDING_FILE
from wellheard.networks.whisper.encoder import Encoder
from wellheard.networks.whisper.layers import Checkpoint, Padding

WHISPER_INPUT_S = 30
REFERENCE_SPEECH_S = 2.5
FIRST_FRAME = 200
FRAME_STEP = 13


@torch.inference_mode()
def measure_padding(checkpoint: Checkpoint, references: Sequence[Waveform]) -> Tensor:
    """The padding's mean state before each encoder layer and after the last."""
    encoder = Encoder(checkpoint).float()
    states = []
    for speech in references:
        start = speech[: round(REFERENCE_SPEECH_S * SAMPLE_RATE)]
        padded = np.pad(start, (0, WHISPER_INPUT_S * SAMPLE_RATE - len(start)))
        states.append(torch.cat(encoder([padded]))[:, FIRST_FRAME::FRAME_STEP])
    return torch.stack(states).mean(dim=0).half()


def save_padding(states: Tensor, folder: Path) -> None:
    (folder / PADDING_FILE).write_bytes(save({"states": states}))


def load_padding(folder: Path) -> Padding:
    return Padding(load_file(folder / PADDING_FILE)["states"].float(), log(FRAME_STEP))
