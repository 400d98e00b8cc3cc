"""Whisper's encoder, run on windows of their own length and never padded to 30 s."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np
import torch
from numpy.lib.stride_tricks import sliding_window_view
from torch import Tensor, nn
from torch.nn.functional import layer_norm

from wellheard.audio.decoding import SAMPLE_RATE, Waveform
from wellheard.audio.speech import FRAME_SAMPLES
from wellheard.networks.runtime import side_by_side
from wellheard.networks.whisper.layers import (
    Checkpoint,
    Convolution,
    EncoderLayer,
    Padding,
    Table,
    attention_bias,
)

FFT_SAMPLES = 400
# About 45 dB below the speech. Digital silence and a quiet room then look alike.
MEL_FLOOR = 3e-7


class Encoder(nn.Module):
    """Turns windows of samples into one vector for every 20 ms."""

    def __init__(self, checkpoint: Checkpoint, padding: Padding | None = None) -> None:
        super().__init__()
        config, width = checkpoint.config, checkpoint.config["d_model"]
        shape = width, config["encoder_attention_heads"], config["encoder_ffn_dim"]
        with torch.device("meta"):
            self.conv1 = Convolution(config["num_mel_bins"], width, stride=1)
            self.conv2 = Convolution(width, width, stride=2)
            self.embed_positions = Table(config["max_source_positions"], width)
            layers = [EncoderLayer(*shape) for _ in range(config["encoder_layers"])]
            self.layers = nn.ModuleList(layers)
            self.layer_norm = nn.LayerNorm(width)
        checkpoint.fill(self, "encoder")
        self.mel_filters = nn.Buffer(_mel_filters(config["num_mel_bins"]))
        self.fft_window = nn.Buffer(torch.hann_window(FFT_SAMPLES))
        self._padding = padding
        for layer, states in zip(layers, padding.states if padding else (), strict=False):
            layer.self_attn.always_attend_to(layer.self_attn_layer_norm(states))

    @torch.no_grad()
    def output_padding(self) -> Padding | None:
        """The padding as the decoder sees it."""
        padding = self._padding
        return padding and replace(padding, states=self.layer_norm(padding.states[-1:]))

    def forward(self, windows: Sequence[Waveform]) -> list[Tensor]:
        """The frames before the first layer and after each: by window, time and width."""
        mels = [self._log_mel(window) for window in windows]
        padded = nn.utils.rnn.pad_sequence(mels, batch_first=True)
        frames = self.conv2(self.conv1(padded))
        states = [frames + self.embed_positions.weight[: frames.shape[1]]]
        bias = attention_bias([len(mel) // 2 for mel in mels], self._padding, frames.device)
        for layer in self.layers:
            states.append(layer(states[-1], bias))
        return states

    def encode(
        self, windows: Sequence[Waveform], layers: Sequence[int] = (0,)
    ) -> list[tuple[Tensor, Tensor]]:
        """For each window, in half precision: some layers side by side, and the output."""
        batches = list(batches_by_length(windows, self.fft_window.device))
        parts = side_by_side(
            lambda batch: self._encode_batch([windows[index] for index in batch], layers), batches
        )
        encoded = dict(zip(chain(*batches), chain(*parts), strict=True))
        return [encoded[index] for index in range(len(windows))]

    @torch.inference_mode()
    def _encode_batch(
        self, windows: Sequence[Waveform], layers: Sequence[int]
    ) -> list[tuple[Tensor, Tensor]]:
        states = self(windows)
        # A few frames of silence grow to forty times the size of the rest, unless normalised.
        chosen = [layer_norm(states[layer], states[layer].shape[2:]).half() for layer in layers]
        inner, output = torch.cat(chosen, dim=2), self.layer_norm(states[-1]).half()
        lengths = [len(window) // FRAME_SAMPLES for window in windows]
        return [(inner[row, :end], output[row, :end]) for row, end in enumerate(lengths)]

    def _log_mel(self, window: Waveform) -> Tensor:
        samples = torch.from_numpy(window).to(self.fft_window.device)
        spectrum = torch.stft(
            samples, FFT_SAMPLES, FRAME_SAMPLES // 2, window=self.fft_window, return_complex=True
        )[:, :-1]
        mel = self.mel_filters @ (spectrum.real.square() + spectrum.imag.square())
        return ((mel + MEL_FLOOR).log10().T + 4) / 4


def _mel_filters(bands: int) -> Tensor:
    """Slaney's triangles of equal area: evenly spaced up to 1 kHz, which is mel 15, then wider."""
    log_step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(SAMPLE_RATE / 2000) / log_step, bands + 2)
    corners_hz = 1000 * np.where(mels < 15, mels / 15, np.exp((mels - 15) * log_step))
    bins_hz = np.fft.rfftfreq(FFT_SAMPLES, 1 / SAMPLE_RATE)
    triangles = [
        np.interp(bins_hz, (low, peak, high), (0, 2 / (high - low), 0))
        for low, peak, high in sliding_window_view(corners_hz, 3)
    ]
    return torch.from_numpy(np.array(triangles, np.float32))


def batches_by_length(windows: Sequence[Waveform], device: torch.device) -> Iterator[list[int]]:
    """Positions of windows of like length: many for a GPU, and what fits its cache for a CPU."""
    budget_samples = SAMPLE_RATE * (600 if device.type == "cuda" else 8)
    batch: list[int] = []
    # The longest first, so that each batch fits in the memory that the one before has freed.
    for index in sorted(range(len(windows)), key=lambda index: -len(windows[index])):
        if batch and (len(batch) + 1) * len(windows[batch[0]]) > budget_samples:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch
