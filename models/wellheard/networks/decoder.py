"""Whisper's decoder, advanced a token at a time over a batch of windows."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from wellheard.networks.whisper import Checkpoint, DecoderLayer, KeysAndValues, Table


@dataclass
class Context:
    """For each layer, the audio and the tokens so far that it attends to. One row a window."""

    audio: list[KeysAndValues]
    audio_mask: Tensor
    tokens: list[KeysAndValues]

    def keep(self, rows: list[int]) -> None:
        self.audio = [(keys[rows], values[rows]) for keys, values in self.audio]
        self.tokens = [(keys[rows], values[rows]) for keys, values in self.tokens]
        self.audio_mask = self.audio_mask[rows]


class Decoder(nn.Module):
    def __init__(self, checkpoint: Checkpoint) -> None:
        super().__init__()
        config, width = checkpoint.config, checkpoint.config["d_model"]
        shape = width, config["decoder_attention_heads"], config["decoder_ffn_dim"]
        with torch.device("meta"):
            self.embed_tokens = Table(config["vocab_size"], width)
            self.embed_positions = Table(config["max_target_positions"], width)
            self.layers = nn.ModuleList(
                DecoderLayer(*shape) for _ in range(config["decoder_layers"])
            )
            self.layer_norm = nn.LayerNorm(width)
        checkpoint.fill(self, "decoder")
        self.to_vocabulary = nn.Linear(width, config["vocab_size"], bias=False, device="meta")
        self.to_vocabulary.weight = self.embed_tokens.weight

    def context(self, frames: Tensor, real: Tensor) -> Context:
        """A start on the encoder's frames, of which those that are not `real` are padding."""
        audio = [
            layer.encoder_attn.keys_and_values(frames)
            for layer in self.layers
            if isinstance(layer, DecoderLayer)
        ]
        return Context(audio, real[:, None, None, :], tokens=[])

    def forward(self, tokens: Tensor, context: Context) -> Tensor:
        """The states of new tokens, which are added to the context."""
        past = context.tokens
        position = past[0][0].shape[2] if past else 0
        states = self.embed_tokens.weight[tokens]
        states += self.embed_positions.weight[position : position + tokens.shape[1]]
        context.tokens = []
        for depth, layer in enumerate(self.layers):
            earlier = past[depth] if past else None
            states, seen = layer(states, earlier, context.audio[depth], context.audio_mask)
            context.tokens.append(seen)
        final: Tensor = self.layer_norm(states)
        return final
