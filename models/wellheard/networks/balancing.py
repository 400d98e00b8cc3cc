"""Prepares a speech model for int8, which otherwise changes one word in eight of a transcript.

A few of wav2vec 2.0's channels are fifty times as large as the rest, and take all of int8's
range. Centring each channel and moving part of its size into the weights leaves every layer's
function as it was (SmoothQuant: Xiao et al., 2023). Which channels are large depends little on the
input, so a made-up babble is enough to find them.
"""

from collections import defaultdict
from collections.abc import Callable

import numpy as np
import torch
from scipy.signal import iirpeak, lfilter
from torch import Tensor, nn

from wellheard.audio.decoding import SAMPLE_RATE, Waveform

BABBLE_SOUNDS = 20
FORMANT_RANGES_HZ = ((300, 800), (900, 2200), (2400, 3200))
HISS_RANGE_HZ = (2500, 7000)
BANDWIDTH_HZ = 150


def balance(model: nn.Module, run: Callable[[Waveform], object]) -> None:
    """Rescale the input of each linear layer that `run` passes through, in place."""
    inputs: dict[nn.Module, list[Tensor]] = defaultdict(list)
    layers = {name: layer for name, layer in model.named_modules() if isinstance(layer, nn.Linear)}
    hooks = [
        layer.register_forward_pre_hook(
            lambda layer, arguments: inputs[layer].append(arguments[0].flatten(0, -2))
        )
        for layer in layers.values()
    ]
    run(_babble())
    for hook in hooks:
        hook.remove()
    for name, layer in layers.items():
        if layer in inputs:
            model.set_submodule(name, BalancedLinear(layer, torch.cat(inputs.pop(layer))))


class BalancedLinear(nn.Module):
    def __init__(self, layer: nn.Linear, examples: Tensor) -> None:
        super().__init__()
        mean, spread, reach = examples.mean(dim=0), examples.std(dim=0), layer.weight.norm(dim=0)
        # The floors cover channels that the examples left idle.
        spread = spread + spread.median() / 2 + 1e-6
        size = (spread / (reach + reach.median() / 10 + 1e-6)).sqrt()
        self.gain, self.offset = 1 / size, -mean / size
        layer.bias = nn.Parameter(layer(mean))
        layer.weight.mul_(size)
        self.linear = layer

    def forward(self, rows: Tensor) -> Tensor:
        output: Tensor = self.linear(torch.addcmul(self.offset, rows, self.gain))
        return output


def _babble() -> Waveform:
    """Two seconds of vowel-like buzzes, with a hiss for every third sound."""
    random = np.random.default_rng(0)
    length = SAMPLE_RATE // 10
    sounds = []
    for position in range(BABBLE_SOUNDS):
        is_vowel = position % 3 > 0
        pulses = np.arange(length) % random.integers(60, 160) == 0
        sound = pulses.astype(float) if is_vowel else random.normal(size=length)
        for low, high in FORMANT_RANGES_HZ if is_vowel else (HISS_RANGE_HZ,):
            hertz = random.uniform(low, high)
            _, poles = iirpeak(hertz, hertz / BANDWIDTH_HZ, fs=SAMPLE_RATE)
            sound = lfilter([1.0], poles, sound)
        sounds.append(sound / sound.std() * np.hanning(length) * (0.1 if is_vowel else 0.03))
    return np.concatenate(sounds, dtype=np.float32)
