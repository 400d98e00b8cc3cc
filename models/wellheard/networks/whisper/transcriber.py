"""Writes down unscripted speech with Whisper, and says how likely it is to be English.

The decoding loop is our own because transformers' pads every window to 30 s and cannot mask
padding in a batch. Here a window costs what its length does, and windows are decoded together.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import batched, chain
from math import ceil

import numpy as np
import torch
from torch import Tensor

from wellheard.audio.decoding import SAMPLE_RATE, Waveform
from wellheard.audio.speech import FRAME_S
from wellheard.networks.runtime import one_thread_a_step, side_by_side
from wellheard.networks.whisper.decoder import Decoded
from wellheard.networks.whisper.model import Whisper

# With less silence than this after the speech, Whisper writes it down again and again.
TRAILING_SILENCE_S = 6.0
MAX_TOKENS_PER_S = 8
WINDOWS_AT_ONCE = {"cpu": 6, "cuda": 64}
LOOP_REPEATS = 4
LONGEST_LOOP_TOKENS = 12


@dataclass(frozen=True)
class Transcription:
    text: str
    english_probability: float
    decoded: Decoded | None = field(default=None, compare=False)
    """Kept on request for a lone window, so that the listener need not work it out again."""


def transcribe(
    whisper: Whisper, windows: Sequence[Tensor], *, keep_work: bool = False
) -> list[Transcription]:
    """From the encoder's output for each window."""
    with one_thread_a_step() as threads:
        share = ceil(len(windows) / threads) if whisper.device.type == "cpu" else len(windows)
        size = max(1, min(share, WINDOWS_AT_ONCE.get(whisper.device.type, 1)))
        batches = list(batched(windows, size, strict=False))
        run = partial(_transcribe_together, whisper, keep_work=keep_work and len(windows) == 1)
        return list(chain(*side_by_side(run, batches)))


def encode_and_transcribe(whisper: Whisper, windows: Sequence[Waveform]) -> list[Transcription]:
    """For a Whisper that has no stored padding, and so is given real silence."""
    silence = round(TRAILING_SILENCE_S * SAMPLE_RATE)
    encoded = whisper.encoder.encode([np.pad(window, (0, silence)) for window in windows])
    return transcribe(whisper, [output for _, output in encoded])


@torch.inference_mode()
def _transcribe_together(
    whisper: Whisper, windows: Sequence[Tensor], *, keep_work: bool
) -> list[Transcription]:
    decoder, vocabulary = whisper.decoder, whisper.vocabulary
    context = decoder.context(windows)
    limits = [round(len(window) * FRAME_S * MAX_TOKENS_PER_S) + 4 for window in windows]
    written: list[list[int]] = [[] for _ in windows]

    states = decoder(
        torch.tensor([vocabulary.prompt] * len(windows), device=whisper.device), context
    )
    english = _english_probability(whisper, states[:, 0])
    unfinished = list(range(len(windows)))
    kept = []
    while True:
        logits = decoder.to_vocabulary(states[:, -1])
        if keep_work:
            kept.append(logits)
        tokens = logits.argmax(dim=1)
        rows = []
        for row, (index, token) in enumerate(zip(unfinished, tokens.tolist(), strict=True)):
            if token != vocabulary.end:
                written[index].append(token)
                if len(written[index]) < limits[index] and not _is_looping(written[index]):
                    rows.append(row)
        if not rows:
            break
        if len(rows) < len(unfinished):
            unfinished = [unfinished[row] for row in rows]
            context.keep(rows)
        states = decoder(tokens[rows, None], context)

    decoded = Decoded(windows[0], context, written[0][: len(kept) - 1], kept) if kept else None
    return [
        Transcription(vocabulary.text(own).strip(), probability, decoded)
        for own, probability in zip(written, english, strict=True)
    ]


def _english_probability(whisper: Whisper, first_states: Tensor) -> list[float]:
    languages = whisper.vocabulary.languages
    if not languages:
        return [1.0] * len(first_states)
    logits = first_states @ whisper.decoder.embed_tokens.weight[list(languages.values())].T
    probabilities: list[float] = logits.softmax(dim=1)[:, list(languages).index("<|en|>")].tolist()
    return probabilities


def _is_looping(tokens: list[int]) -> bool:
    return any(
        tokens[-length:] * LOOP_REPEATS == tokens[-length * LOOP_REPEATS :]
        for length in range(1, LONGEST_LOOP_TOKENS + 1)
    )
