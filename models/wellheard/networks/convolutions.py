"""wav2vec 2.0's convolutions, rewritten for speed on a CPU with the same result.

They take 40% of the model's time. As linear layers they can run in int8 like the rest.
"""

from typing import Any

import torch
from scipy.fft import next_fast_len
from torch import Tensor, nn

# Small enough that a chunk's 512 channels stay in the processor's cache.
CHUNK_FRAMES = 32


def speed_up_convolutions(model: Any) -> None:
    """Replace the convolutions of a model built like wav2vec 2.0, in place."""
    model.feature_extractor = FrontEnd(list(model.feature_extractor.conv_layers))
    position = model.encoder.pos_conv_embed
    position.conv = FourierConvolution(position.conv)


class FrontEnd(nn.Module):
    """From one waveform to its frames, a chunk at a time."""

    def __init__(self, layers: list[Any]) -> None:
        super().__init__()
        first, *rest = layers
        self.first = first
        self.rest = nn.ModuleList(LinearConvolution(layer) for layer in rest)
        self.hop, self.reach = 1, 1
        for layer in layers:
            self.reach += (layer.conv.kernel_size[0] - 1) * self.hop
            self.hop *= layer.conv.stride[0]

    def forward(self, waveforms: Tensor) -> Tensor:
        (waveform,) = waveforms
        weight, bias = self._first_layer(waveform)
        chunks = []
        for start in range(0, len(waveform) - self.reach + 1, CHUNK_FRAMES * self.hop):
            end = start + (CHUNK_FRAMES - 1) * self.hop + self.reach
            frames = nn.functional.linear(self._patches(waveform[start:end]), weight, bias)
            if isinstance(self.first.layer_norm, nn.LayerNorm):
                frames = self.first.layer_norm(frames)
            frames = self.first.activation(frames)
            for layer in self.rest:
                frames = layer(frames)
            chunks.append(frames)
        return torch.cat(chunks).T[None]

    def _patches(self, waveform: Tensor) -> Tensor:
        conv = self.first.conv
        return waveform.unfold(0, conv.kernel_size[0], conv.stride[0]).contiguous()

    def _first_layer(self, waveform: Tensor) -> tuple[Tensor, Tensor | None]:
        """Its weights, with any normalisation over time folded in, so that chunks stand alone."""
        weight, norm = self.first.conv.weight[:, 0], self.first.layer_norm
        if not isinstance(norm, nn.GroupNorm):
            return weight, self.first.conv.bias
        # The layer is linear, so its output's mean and variance follow from its input's.
        patches, exact = self._patches(waveform).double(), weight.double()
        variance = ((exact @ patches.T.cov(correction=0)) * exact).sum(dim=1)
        scaled = exact * (norm.weight / (variance + norm.eps).sqrt())[:, None]
        return scaled.float(), (norm.bias - scaled @ patches.mean(dim=0)).float()


class LinearConvolution(nn.Module):
    """A layer of the front end, over frames that are rows."""

    def __init__(self, layer: Any) -> None:
        super().__init__()
        conv = layer.conv
        self.width = conv.kernel_size[0] * conv.in_channels
        self.step = conv.stride[0] * conv.in_channels
        self.linear = nn.Linear(self.width, conv.out_channels, device="meta")
        self.linear.weight = nn.Parameter(conv.weight.transpose(1, 2).flatten(1))
        self.linear.bias = conv.bias
        self.norm = getattr(layer, "layer_norm", nn.Identity())
        self.activation = layer.activation

    def forward(self, frames: Tensor) -> Tensor:
        patches = frames.flatten().unfold(0, self.width, self.step)
        output: Tensor = self.activation(self.norm(self.linear(patches)))
        return output


class FourierConvolution(nn.Module):
    """The 128-frame convolution that gives frames their position, by overlap-save."""

    def __init__(self, conv: nn.Conv1d) -> None:
        super().__init__()
        self.groups = conv.groups
        self.bias = torch.zeros(conv.out_channels) if conv.bias is None else conv.bias.clone()
        self.taps, self.padding = conv.kernel_size[0], int(conv.padding[0])
        self.block = next_fast_len(self.taps * 3 // 2, real=True)
        spectra = torch.fft.rfft(conv.weight.detach().flip(-1), self.block)
        # Frequency, group, channel in, channel out.
        self.spectra = spectra.unflatten(0, (self.groups, -1)).permute(3, 0, 2, 1).contiguous()

    def forward(self, batch: Tensor) -> Tensor:
        (channels,) = batch
        length = channels.shape[1] + 2 * self.padding - self.taps + 1
        step = self.block - self.taps + 1
        padded = nn.functional.pad(channels, (self.padding, self.padding + -length % step))
        blocks = torch.fft.rfft(padded.unfold(1, self.block, step))
        blocks = blocks.unflatten(0, (self.groups, -1)).permute(3, 0, 2, 1).contiguous()
        mixed = (blocks @ self.spectra).permute(1, 3, 2, 0).flatten(0, 1)
        output: Tensor = torch.fft.irfft(mixed, self.block)[..., self.taps - 1 :].flatten(1)
        return (output[:, :length] + self.bias[:, None])[None]
