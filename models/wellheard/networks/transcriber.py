"""Writes down unscripted speech with Whisper, and says how likely it is to be English.

The decoding loop is our own because transformers' pads every window to 30 s and cannot mask
padding in a batch. Here a window costs what its length does, and windows are decoded together.
"""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor

from wellheard.audio.decoding import SAMPLE_RATE, Waveform
from wellheard.networks.decoder import Context, Decoder
from wellheard.networks.encoder import Encoder
from wellheard.networks.precision import accelerate
from wellheard.networks.pretrained import opening
from wellheard.networks.whisper import Checkpoint

# With less silence than this after the speech, Whisper writes it down again and again.
TRAILING_SILENCE_S = 6.0
MAX_TOKENS_PER_S = 8
WINDOWS_AT_ONCE = {"cpu": 6, "cuda": 64}
LOOP_REPEATS = 4
LONGEST_LOOP_TOKENS = 12
LATIN_SCRIPT = re.compile(r"[ -~£€À-ſ–—…]*")


@dataclass(frozen=True)
class Transcription:
    text: str
    english_probability: float


class Transcriber:
    def __init__(self, checkpoint: Checkpoint, device: torch.device) -> None:
        self.device = device
        self.encoder = accelerate(Encoder(checkpoint), device)
        self.decoder = accelerate(Decoder(checkpoint), device)
        with opening(str(checkpoint.folder)) as folder:
            self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
            config = json.loads((folder / "generation_config.json").read_bytes())
            self.end: int = config["eos_token_id"]
            self.barred = self._other_scripts().to(device)
            self.barred[[token for token in config["suppress_tokens"] if token < self.end]] = True
            # A model for English alone has no languages, and no tasks.
            self.languages: dict[str, int] = config.get("lang_to_id", {})
            self.prompt = [config["decoder_start_token_id"], config["no_timestamps_token_id"]]
            if self.languages:
                self.prompt[1:1] = self.languages["<|en|>"], config["task_to_id"]["transcribe"]

    def transcribe(self, windows: Sequence[Waveform]) -> list[Transcription]:
        size = WINDOWS_AT_ONCE.get(self.device.type, 1)
        return [
            transcription
            for start in range(0, len(windows), size)
            for transcription in self._transcribe_together(windows[start : start + size])
        ]

    @torch.inference_mode()
    def _transcribe_together(self, windows: Sequence[Waveform]) -> list[Transcription]:
        context = self._listen(windows)
        limits = [round(len(window) / SAMPLE_RATE * MAX_TOKENS_PER_S) + 4 for window in windows]
        written: list[list[int]] = [[] for _ in windows]

        tokens = torch.tensor([self.prompt] * len(windows), device=self.device)
        states = self.decoder(tokens, context)
        english = self._english_probability(states[:, 0])
        unfinished = list(range(len(windows)))
        while True:
            tokens = self._next_tokens(states[:, -1])
            rows = []
            for row, index in enumerate(unfinished):
                if tokens[row] != self.end:
                    written[index].append(int(tokens[row]))
                    if len(written[index]) < limits[index] and not _is_looping(written[index]):
                        rows.append(row)
            if not rows:
                break
            if len(rows) < len(unfinished):
                unfinished = [unfinished[row] for row in rows]
                context.keep(rows)
            states = self.decoder(tokens[rows, None], context)

        return [
            Transcription(self.tokenizer.decode(ids).strip(), probability)
            for ids, probability in zip(written, english, strict=True)
        ]

    def _listen(self, windows: Sequence[Waveform]) -> Context:
        silence = round(TRAILING_SILENCE_S * SAMPLE_RATE)
        encoded = self.encoder.encode([np.pad(window, (0, silence)) for window in windows])
        frames = torch.nn.utils.rnn.pad_sequence(encoded, batch_first=True)
        lengths = torch.tensor([len(window) for window in encoded], device=self.device)
        real = torch.arange(frames.shape[1], device=self.device) < lengths[:, None]
        return self.decoder.context(frames, real)

    def _next_tokens(self, states: Tensor) -> Tensor:
        # Every token after the end mark is a control code or a timestamp.
        logits: Tensor = self.decoder.to_vocabulary(states)[:, : self.end + 1]
        return logits.masked_fill(self.barred, -torch.inf).argmax(dim=1)

    def _other_scripts(self) -> Tensor:
        """Which tokens are in other scripts, in which Whisper would write down a strong accent."""
        spellings = self.tokenizer.decode_batch([[token] for token in range(self.end + 1)])
        return torch.tensor([not LATIN_SCRIPT.fullmatch(spelling) for spelling in spellings])

    def _english_probability(self, first_states: Tensor) -> list[float]:
        if not self.languages:
            return [1.0] * len(first_states)
        logits = self.decoder.to_vocabulary(first_states)[:, list(self.languages.values())]
        english = list(self.languages).index("<|en|>")
        probabilities: list[float] = logits.softmax(dim=1)[:, english].tolist()
        return probabilities


def _is_looping(tokens: list[int]) -> bool:
    return any(
        tokens[-length:] * LOOP_REPEATS == tokens[-length * LOOP_REPEATS :]
        for length in range(1, LONGEST_LOOP_TOKENS + 1)
    )
