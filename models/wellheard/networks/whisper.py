"""Whisper's layers, under the names that its checkpoints give them.

transformers has these too, but importing it takes longer than all the rest of a start.
"""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn.functional import gelu, scaled_dot_product_attention

from wellheard.bundle import PretrainedModel
from wellheard.errors import ModelError
from wellheard.networks.pretrained import SAFETENSORS, opening

type KeysAndValues = tuple[Tensor, Tensor]

FINGERPRINT_WEIGHTS = 1024


@dataclass(frozen=True)
class Checkpoint:
    name: str
    revision: str | None
    folder: Path
    config: dict[str, Any]
    tensors: dict[str, Tensor]

    @classmethod
    def of(cls, model: str, revision: str | None = None) -> Checkpoint:
        with opening(model, revision) as folder:
            config = json.loads((folder / "config.json").read_bytes())
            files = [
                load_file(file) for file in folder.iterdir() if SAFETENSORS.fullmatch(file.name)
            ]
        if config.get("model_type") != "whisper" or not files:
            message = f"The model {model} is not a Whisper model with weights in safetensors."
            raise ModelError("model_unsuitable", message)
        tensors = {name: tensor for file in files for name, tensor in file.items()}
        # The hub's cache names each snapshot's folder for its commit.
        commit = None if Path(model).is_dir() else folder.name
        return cls(model, commit, folder, config, tensors)

    @property
    def identity(self) -> PretrainedModel:
        """Fingerprints the start of every tensor in half precision, which survives re-saving."""
        fingerprint = hashlib.sha256()
        for name, tensor in sorted(self.tensors.items()):
            if name.startswith("model."):
                fingerprint.update(tensor.flatten()[:FINGERPRINT_WEIGHTS].half().numpy().tobytes())
        return PretrainedModel(
            name=self.name, revision=self.revision, fingerprint=fingerprint.hexdigest()
        )

    def fill(self, module: nn.Module, part: str) -> None:
        """Give a module, made on the meta device, its weights from the encoder or decoder."""
        weights = {name: self.tensors[f"model.{part}.{name}"] for name in module.state_dict()}
        module.load_state_dict(weights, assign=True)


class Table(nn.Module):
    """One row for each token or position."""

    def __init__(self, rows: int, width: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.empty(rows, width))


class Attention(nn.Module):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.q_proj = nn.Linear(width, width)
        self.k_proj = nn.Linear(width, width, bias=False)
        self.v_proj = nn.Linear(width, width)
        self.out_proj = nn.Linear(width, width)

    def keys_and_values(self, states: Tensor) -> KeysAndValues:
        keys, values = self.k_proj(states), self.v_proj(states)
        return self._split_heads(keys).contiguous(), self._split_heads(values).contiguous()

    def forward(
        self, states: Tensor, over: KeysAndValues, mask: Tensor | None = None, causal: bool = False
    ) -> Tensor:
        queries = self._split_heads(self.q_proj(states))
        mixed = scaled_dot_product_attention(queries, *over, mask, is_causal=causal)
        output: Tensor = self.out_proj(mixed.transpose(1, 2).flatten(2))
        return output

    def _split_heads(self, states: Tensor) -> Tensor:
        return states.view(*states.shape[:2], self.heads, -1).transpose(1, 2)


class Layer(nn.Module):
    def __init__(self, width: int, heads: int, hidden_width: int) -> None:
        super().__init__()
        self.self_attn_layer_norm = nn.LayerNorm(width)
        self.self_attn = Attention(width, heads)
        self.final_layer_norm = nn.LayerNorm(width)
        self.fc1 = nn.Linear(width, hidden_width)
        self.fc2 = nn.Linear(hidden_width, width)

    def feed_forward(self, states: Tensor) -> Tensor:
        output: Tensor = states + self.fc2(gelu(self.fc1(self.final_layer_norm(states))))
        return output


class EncoderLayer(Layer):
    def forward(self, frames: Tensor, mask: Tensor | None) -> Tensor:
        normed = self.self_attn_layer_norm(frames)
        attended = self.self_attn(normed, self.self_attn.keys_and_values(normed), mask)
        return self.feed_forward(frames + attended)


class DecoderLayer(Layer):
    def __init__(self, width: int, heads: int, hidden_width: int) -> None:
        super().__init__(width, heads, hidden_width)
        self.encoder_attn_layer_norm = nn.LayerNorm(width)
        self.encoder_attn = Attention(width, heads)

    def forward(
        self, states: Tensor, past: KeysAndValues | None, audio: KeysAndValues, audio_mask: Tensor
    ) -> tuple[Tensor, KeysAndValues]:
        """The new tokens' states, and the keys and values of all tokens so far."""
        normed = self.self_attn_layer_norm(states)
        keys, values = self.self_attn.keys_and_values(normed)
        if past:
            keys, values = torch.cat([past[0], keys], dim=2), torch.cat([past[1], values], dim=2)
        states = states + self.self_attn(normed, (keys, values), causal=not past)
        states = states + self.encoder_attn(self.encoder_attn_layer_norm(states), audio, audio_mask)
        return self.feed_forward(states), (keys, values)
