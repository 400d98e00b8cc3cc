"""Whisper's layers, under the names that its checkpoints give them.

transformers has these too, but importing it takes longer than all the rest of a start.
"""

import hashlib
import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention

from wellheard.bundle import PretrainedModel
from wellheard.errors import ModelError
from wellheard.networks.precision import Linear
from wellheard.networks.pretrained import SAFETENSORS, opening

type KeysAndValues = Tensor
"""The keys and then the values, each by window, head, time and width."""

FINGERPRINT_WEIGHTS = 1024
KERNEL_FRAMES = 3
# Projections that share their input are joined, as in "qkv_proj", and run as one product.
JOINED = re.compile(r"(.*\.)([qkv]+)(_proj\.)(weight|bias)")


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
        weights = {name: self._weight(f"model.{part}.{name}") for name in module.state_dict()}
        module.load_state_dict(weights, assign=True)

    def _weight(self, name: str) -> Tensor:
        if not (match := JOINED.fullmatch(name)):
            weight = self.tensors[name.replace(".product.", ".")].float()
            return weight.flatten(1) if weight.ndim > 2 else weight
        layer, letters, suffix, kind = match.groups()
        # Whisper's keys have no bias.
        no_bias = torch.zeros(self.config["d_model"])
        parts = [self.tensors.get(f"{layer}{letter}{suffix}{kind}", no_bias) for letter in letters]
        return torch.cat(parts).float()


@dataclass(frozen=True)
class Padding:
    """Frames of silence that every window attends to, without encoding them again."""

    states: Tensor
    """By layer, frame and width."""
    log_weight: float
    """The logarithm of how many frames each stands for."""


def attention_bias(lengths: list[int], padding: Padding | None, device: torch.device) -> Tensor:
    """For a batch of windows: hides what lies past each one's end, and weights the padding."""
    beyond = torch.arange(max(lengths)) >= torch.tensor(lengths)[:, None]
    bias = torch.zeros(beyond.shape).masked_fill(beyond, -torch.inf)
    if padding:
        bias = nn.functional.pad(bias, (0, padding.states.shape[1]), value=padding.log_weight)
    return bias[:, None, None, :].to(device)


def gelu(rows: Tensor) -> Tensor:
    # Contiguous rows would go to oneDNN, which compiles and keeps a kernel for every new length.
    return nn.functional.gelu(rows.reshape(2, -1).T).T.reshape(rows.shape)


class Table(nn.Module):
    """One row for each token or position."""

    def __init__(self, rows: int, width: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.empty(rows, width))


class Convolution(nn.Module):
    """As a matrix product, because torch builds and keeps a convolution for every new length."""

    def __init__(self, width_in: int, width_out: int, stride: int) -> None:
        super().__init__()
        self.stride = stride
        self.product = Linear(KERNEL_FRAMES * width_in, width_out)

    def forward(self, frames: Tensor) -> Tensor:
        patches = nn.functional.pad(frames, (0, 0, 1, 1)).unfold(1, KERNEL_FRAMES, self.stride)
        return gelu(self.product(patches.flatten(2)))


class Attention(nn.Module):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads, self.head_width = heads, width // heads
        self.out_proj = Linear(width, width)
        self.constant: Tensor | None
        self.register_buffer("constant", None, persistent=False)

    def attend(self, queries: Tensor, over: KeysAndValues, mask: Tensor | None) -> Tensor:
        mixed = scaled_dot_product_attention(queries, over[0], over[1], mask)
        output: Tensor = self.out_proj(mixed.transpose(1, 2).flatten(2))
        return output

    def split_heads(self, joined: Tensor) -> Tensor:
        """By projection, window, head, time and width."""
        parts = joined.view(*joined.shape[:2], -1, self.heads, self.head_width)
        return parts.permute(2, 0, 3, 1, 4)

    def with_constant(self, own: KeysAndValues) -> KeysAndValues:
        if self.constant is None:
            return own.contiguous()
        return torch.cat([own, self.constant.expand(-1, own.shape[1], -1, -1, -1)], dim=3)


class SelfAttention(Attention):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__(width, heads)
        self.qkv_proj = Linear(width, 3 * width)

    @torch.no_grad()
    def always_attend_to(self, states: Tensor) -> None:
        self.constant = self.split_heads(self.qkv_proj(states[None]))[1:].contiguous()

    def forward(
        self, states: Tensor, mask: Tensor | None, past: KeysAndValues | None = None
    ) -> tuple[Tensor, KeysAndValues]:
        """The output, and everything that was attended to."""
        projected = self.split_heads(self.qkv_proj(states))
        own = projected[1:]
        over = self.with_constant(own) if past is None else torch.cat([past, own], dim=3)
        return self.attend(projected[0], over, mask), over


class CrossAttention(Attention):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__(width, heads)
        self.q_proj = Linear(width, width)
        self.kv_proj = Linear(width, 2 * width)

    @torch.no_grad()
    def always_attend_to(self, frames: Tensor) -> None:
        self.constant = self.keys_and_values(frames[None])

    def keys_and_values(self, frames: Tensor) -> KeysAndValues:
        return self.with_constant(self.split_heads(self.kv_proj(frames)))

    def forward(self, states: Tensor, audio: KeysAndValues, bias: Tensor) -> Tensor:
        return self.attend(self.split_heads(self.q_proj(states))[0], audio, bias)


class Layer(nn.Module):
    def __init__(self, width: int, heads: int, hidden_width: int) -> None:
        super().__init__()
        self.self_attn_layer_norm = nn.LayerNorm(width)
        self.self_attn = SelfAttention(width, heads)
        self.final_layer_norm = nn.LayerNorm(width)
        self.fc1 = Linear(width, hidden_width)
        self.fc2 = Linear(hidden_width, width)

    def feed_forward(self, states: Tensor) -> Tensor:
        output: Tensor = states + self.fc2(gelu(self.fc1(self.final_layer_norm(states))))
        return output


class EncoderLayer(Layer):
    def forward(self, frames: Tensor, mask: Tensor) -> Tensor:
        attended, _ = self.self_attn(self.self_attn_layer_norm(frames), mask)
        return self.feed_forward(frames + attended)


class DecoderLayer(Layer):
    def __init__(self, width: int, heads: int, hidden_width: int) -> None:
        super().__init__(width, heads, hidden_width)
        self.encoder_attn_layer_norm = nn.LayerNorm(width)
        self.encoder_attn = CrossAttention(width, heads)

    def forward(
        self,
        states: Tensor,
        past: KeysAndValues | None,
        visible: Tensor | None,
        audio: KeysAndValues,
        audio_bias: Tensor,
    ) -> tuple[Tensor, KeysAndValues]:
        """The new tokens' states, and the keys and values of all tokens so far."""
        attended, seen = self.self_attn(self.self_attn_layer_norm(states), visible, past)
        states = states + attended
        states = states + self.encoder_attn(self.encoder_attn_layer_norm(states), audio, audio_bias)
        return self.feed_forward(states), seen
