"""Whisper's encoder, run on windows of their own length and never padded to 30 s."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from numpy.lib.stride_tricks import sliding_window_view
from torch import Tensor, nn

from wellheard.audio.decoding import SAMPLE_RATE, Waveform
from wellheard.audio.speech import FRAME_SAMPLES
from wellheard.networks.precision import accelerate
from wellheard.networks.whisper import Checkpoint, EncoderLayer, Table

# The middle of the encoder still hears sounds; its last layers have moved on to words.
SCORING_LAYERS = 4
FFT_SAMPLES = 400
# About 45 dB below the speech. Digital silence and a quiet room then look alike.
MEL_FLOOR = 3e-7


class Encoder(nn.Module):
    """Turns windows of samples into one vector for every 20 ms."""

    def __init__(self, checkpoint: Checkpoint, layers: int | None = None) -> None:
        super().__init__()
        config, width = checkpoint.config, checkpoint.config["d_model"]
        shape = width, config["encoder_attention_heads"], config["encoder_ffn_dim"]
        with torch.device("meta"):
            self.conv1 = nn.Conv1d(config["num_mel_bins"], width, 3)
            self.conv2 = nn.Conv1d(width, width, 3, stride=2)
            self.embed_positions = Table(config["max_source_positions"], width)
            self.layers = nn.ModuleList(
                EncoderLayer(*shape) for _ in range(layers or config["encoder_layers"])
            )
            # It belongs to the last layer, so frames from the middle go without.
            self.layer_norm = nn.Identity() if layers else nn.LayerNorm(width)
        checkpoint.fill(self, "encoder")
        self.mel_filters = nn.Buffer(_mel_filters(config["num_mel_bins"]))
        self.fft_window = nn.Buffer(torch.hann_window(FFT_SAMPLES))

    def forward(self, windows: Sequence[Waveform]) -> Tensor:
        """Frames by window, time and width, padded to the longest window."""
        mels = [self._log_mel(window) for window in windows]
        padded = nn.utils.rnn.pad_sequence(mels, batch_first=True)
        frames = _convolve(self.conv2, _convolve(self.conv1, padded))
        frames += self.embed_positions.weight[: frames.shape[1]]

        lengths = torch.tensor([len(mel) // 2 for mel in mels], device=frames.device)
        real = torch.arange(frames.shape[1], device=frames.device) < lengths[:, None]
        mask = None if real.all() else real[:, None, None, :]
        for layer in self.layers:
            frames = layer(frames, mask)
        final: Tensor = self.layer_norm(frames)
        return final

    @torch.inference_mode()
    def encode(
        self, windows: Sequence[Waveform], dtype: torch.dtype = torch.float32
    ) -> list[Tensor]:
        """Each window's frames, without padding."""
        encoded: dict[int, Tensor] = {}
        for batch in batches_by_length(windows, self.fft_window.device):
            frames = self([windows[index] for index in batch])
            for row, index in zip(frames, batch, strict=True):
                encoded[index] = row[: len(windows[index]) // FRAME_SAMPLES].to(dtype)
        return [encoded[index] for index in range(len(windows))]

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


def _convolve(layer: nn.Conv1d, frames: Tensor) -> Tensor:
    """As a matrix product, because torch builds and keeps a convolution for every new length."""
    patches = nn.functional.pad(frames, (0, 0, 1, 1)).unfold(1, 3, layer.stride[0]).flatten(2)
    return nn.functional.gelu(nn.functional.linear(patches, layer.weight.flatten(1), layer.bias))


def load_scoring_encoder(checkpoint: Checkpoint, device: torch.device) -> Encoder:
    return accelerate(Encoder(checkpoint, SCORING_LAYERS), device)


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
