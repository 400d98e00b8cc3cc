"""Whisper's decoder, which keeps what it has worked out so that tokens can be added cheaply."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from wellheard.networks.precision import Linear
from wellheard.networks.whisper.layers import (
    Checkpoint,
    DecoderLayer,
    KeysAndValues,
    Padding,
    Table,
    attention_bias,
)
from wellheard.networks.whisper.vocabulary import TokenVocabulary


@dataclass
class Context:
    """For each layer, the audio and the tokens so far that it attends to. One row a window."""

    audio: list[KeysAndValues]
    audio_bias: Tensor
    tokens: list[KeysAndValues]

    def keep(self, rows: list[int]) -> None:
        self.audio = [layer[:, rows] for layer in self.audio]
        self.tokens = [layer[:, rows] for layer in self.tokens]
        self.audio_bias = self.audio_bias[rows]


@dataclass(frozen=True)
class Decoded:
    """The decoder's work on one window and one line of tokens."""

    window: Tensor
    context: Context
    tokens: list[int]
    """Those after the prompt."""
    logits: list[Tensor]
    """Of what follows the prompt, and then each of those tokens."""


class Decoder(nn.Module):
    def __init__(
        self, checkpoint: Checkpoint, vocabulary: TokenVocabulary, padding: Padding | None = None
    ) -> None:
        """`padding` holds one layer: the encoder's normalised output for the padding."""
        super().__init__()
        config, width = checkpoint.config, checkpoint.config["d_model"]
        shape = width, config["decoder_attention_heads"], config["decoder_ffn_dim"]
        with torch.device("meta"):
            self.embed_tokens = Table(config["vocab_size"], width)
            self.embed_positions = Table(config["max_target_positions"], width)
            layers = [DecoderLayer(*shape) for _ in range(config["decoder_layers"])]
            self.layers = nn.ModuleList(layers)
            self.layer_norm = nn.LayerNorm(width)
        checkpoint.fill(self, "decoder")
        self.token_ids = nn.Buffer(torch.tensor(vocabulary.ids))
        writable = self.embed_tokens.weight.detach()[self.token_ids[: vocabulary.end + 1]]
        self.to_vocabulary = Linear(width, len(writable), bias=False, device="meta")
        self.to_vocabulary.weight = nn.Parameter(writable)
        self._audio_attention = [layer.encoder_attn for layer in layers]
        self._padding = padding
        if padding:
            for attention in self._audio_attention:
                attention.always_attend_to(padding.states[0])

    def context(self, windows: Sequence[Tensor]) -> Context:
        """A start on the encoder's output for some windows."""
        device = self.embed_tokens.weight.device
        frames = nn.utils.rnn.pad_sequence(list(windows), batch_first=True).to(device).float()
        audio = [attention.keys_and_values(frames) for attention in self._audio_attention]
        bias = attention_bias([len(window) for window in windows], self._padding, device)
        return Context(audio, bias, tokens=[])

    def forward(self, tokens: Tensor, context: Context, visible: Tensor | None = None) -> Tensor:
        """The states of new tokens, which are added to the context.

        `visible` says, for each new token, which of all the tokens are its own line of descent.
        By default that is every token up to itself.
        """
        past = context.tokens
        if visible is None:
            earlier = past[0].shape[3] if past else 0
            places = torch.arange(earlier + tokens.shape[1], device=tokens.device)
            visible = places <= places[earlier:, None]
        states = self.embed_tokens.weight[self.token_ids[tokens]]
        states += self.embed_positions.weight[visible.sum(dim=1) - 1]
        context.tokens = []
        for depth, layer in enumerate(self.layers):
            audio = context.audio[depth], context.audio_bias
            states, seen = layer(states, past[depth] if past else None, visible, *audio)
            context.tokens.append(seen)
        final: Tensor = self.layer_norm(states)
        return final
