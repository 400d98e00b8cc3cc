"""Writes down unscripted speech with Whisper, and says how likely it is to be English.

The decoding loop is our own because transformers' pads every window to 30 s and cannot mask
padding in a batch. Here a window costs what its length does, and windows are decoded together.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention
from transformers import WhisperForConditionalGeneration, WhisperTokenizer

from wellheard.acoustics.encoder import Encoder
from wellheard.acoustics.runtime import Precision, accelerate, load_pretrained
from wellheard.acoustics.speech import Samples
from wellheard.audio import SAMPLE_RATE

# With less silence than this after the speech, Whisper writes it down again and again.
TRAILING_SILENCE_S = 6.0
MAX_TOKENS_PER_S = 8
WINDOWS_AT_ONCE = {"cpu": 6, "cuda": 64}
LOOP_REPEATS = 4
LONGEST_LOOP_TOKENS = 12

KeysAndValues = tuple[Tensor, Tensor]


@dataclass(frozen=True)
class Transcription:
    text: str
    english_probability: float


class Transcriber:
    def __init__(self, model: str, device: torch.device, precision: Precision | None = None):
        whisper = load_pretrained(WhisperForConditionalGeneration, model)
        accelerate(whisper, device, precision)
        self.device = device
        self.tokenizer = load_pretrained(WhisperTokenizer, model)
        self.encoder = Encoder(whisper.model.encoder).to(device)
        self.encoder_norm = whisper.model.encoder.layer_norm
        self.decoder = whisper.model.decoder
        self.to_vocabulary = whisper.proj_out
        self.heads = whisper.config.decoder_attention_heads

        config = whisper.generation_config
        self.end = config.eos_token_id
        self.suppressed = torch.tensor(config.suppress_tokens, device=device)
        self.languages: dict[str, int] = getattr(config, "lang_to_id", None) or {}
        task = [self.languages["<|en|>"], config.task_to_id["transcribe"]] if self.languages else []
        self.prompt = [config.decoder_start_token_id, *task, config.no_timestamps_token_id]

    def transcribe(self, windows: Sequence[Samples]) -> list[Transcription]:
        size = WINDOWS_AT_ONCE.get(self.device.type, 1)
        return [
            transcription
            for start in range(0, len(windows), size)
            for transcription in self._transcribe_together(windows[start : start + size])
        ]

    @torch.inference_mode()
    def _transcribe_together(self, windows: Sequence[Samples]) -> list[Transcription]:
        audio, audio_mask = self._listen(windows)
        limits = [round(len(window) / SAMPLE_RATE * MAX_TOKENS_PER_S) + 4 for window in windows]
        written: list[list[int]] = [[] for _ in windows]
        past: list[KeysAndValues] = []

        tokens = torch.tensor([self.prompt] * len(windows), device=self.device)
        states = self._advance(tokens, past, audio, audio_mask)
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
                past = [(keys[rows], values[rows]) for keys, values in past]
                audio = [(keys[rows], values[rows]) for keys, values in audio]
                audio_mask = audio_mask[rows]
            states = self._advance(tokens[rows, None], past, audio, audio_mask)

        return [
            Transcription(self._spell(ids), probability)
            for ids, probability in zip(written, english, strict=True)
        ]

    def _listen(self, windows: Sequence[Samples]) -> tuple[list[KeysAndValues], Tensor]:
        """What each decoder layer will attend to, and a mask of the frames that are not padding."""
        silence = round(TRAILING_SILENCE_S * SAMPLE_RATE)
        encoded = self.encoder.encode([np.pad(window, (0, silence)) for window in windows])
        frames = self.encoder_norm(torch.nn.utils.rnn.pad_sequence(encoded, batch_first=True))
        lengths = torch.tensor([len(window) for window in encoded], device=self.device)
        mask = torch.arange(frames.shape[1], device=self.device) < lengths[:, None]
        audio = [self._keys_and_values(layer.encoder_attn, frames) for layer in self.decoder.layers]
        return audio, mask[:, None, None, :]

    def _advance(
        self,
        tokens: Tensor,
        past: list[KeysAndValues],
        audio: list[KeysAndValues],
        audio_mask: Tensor,
    ) -> Tensor:
        """The decoder's states for new tokens, whose keys and values are added to `past`."""
        position = past[0][0].shape[2] if past else 0
        states: Tensor = self.decoder.embed_tokens(tokens)
        states += self.decoder.embed_positions.weight[position : position + tokens.shape[1]]
        for depth, layer in enumerate(self.decoder.layers):
            normed = layer.self_attn_layer_norm(states)
            keys, values = self._keys_and_values(layer.self_attn, normed)
            if position:
                keys = torch.cat([past[depth][0], keys], dim=2)
                values = torch.cat([past[depth][1], values], dim=2)
            past[depth : depth + 1] = [(keys, values)]
            states += self._attend(layer.self_attn, normed, past[depth], is_causal=not position)
            normed = layer.encoder_attn_layer_norm(states)
            states += self._attend(layer.encoder_attn, normed, audio[depth], attn_mask=audio_mask)
            states += layer.fc2(layer.activation_fn(layer.fc1(layer.final_layer_norm(states))))
        final: Tensor = self.decoder.layer_norm(states)
        return final

    def _keys_and_values(self, attention: Any, states: Tensor) -> KeysAndValues:
        keys, values = attention.k_proj(states), attention.v_proj(states)
        return self._split_heads(keys).contiguous(), self._split_heads(values).contiguous()

    def _attend(self, attention: Any, states: Tensor, over: KeysAndValues, **mask: Any) -> Tensor:
        queries = self._split_heads(attention.q_proj(states))
        mixed = scaled_dot_product_attention(queries, *over, **mask)
        output: Tensor = attention.out_proj(mixed.transpose(1, 2).flatten(2))
        return output

    def _split_heads(self, states: Tensor) -> Tensor:
        return states.view(*states.shape[:2], self.heads, -1).transpose(1, 2)

    def _spell(self, tokens: list[int]) -> str:
        text: str = self.tokenizer.decode(tokens, clean_up_tokenization_spaces=False)
        return text.strip()

    def _next_tokens(self, states: Tensor) -> Tensor:
        logits: Tensor = self.to_vocabulary(states)
        logits[:, self.suppressed] = -torch.inf
        # Every token after the end mark is a control code or a timestamp.
        return logits[:, : self.end + 1].argmax(dim=1)

    def _english_probability(self, first_states: Tensor) -> list[float]:
        if not self.languages:
            return [1.0] * len(first_states)
        logits = self.to_vocabulary(first_states)[:, list(self.languages.values())]
        english = list(self.languages).index("<|en|>")
        probabilities: list[float] = logits.softmax(dim=1)[:, english].tolist()
        return probabilities


def _is_looping(tokens: list[int]) -> bool:
    return any(
        tokens[-length:] * LOOP_REPEATS == tokens[-length * LOOP_REPEATS :]
        for length in range(1, LONGEST_LOOP_TOKENS + 1)
    )
