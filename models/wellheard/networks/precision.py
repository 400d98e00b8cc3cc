"""Runs a model's linear layers in the fastest number format that a device has."""

import warnings
from collections.abc import Callable
from typing import Literal

import numba
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from wellheard.networks.runtime import side_by_side

type Precision = Literal["float32", "float16", "int8"]
type Floats = NDArray[np.float32]


class Linear(nn.Linear):
    """For weights that are about to be loaded. Drawing random ones first would slow the start."""

    def reset_parameters(self) -> None:
        pass


def fastest_precision(device: torch.device) -> Precision:
    if device.type == "cuda":
        return "float16"
    # Where a CPU has bfloat16 too, int8 is still faster.
    return "int8" if device.type == "cpu" and _has_int8_kernels() else "float32"


def _has_int8_kernels() -> bool:
    """They are deprecated, so a later torch may have dropped any part of them."""
    if torch.backends.cpu.get_cpu_capability() not in ("AVX2", "AVX512"):
        return False
    layer = Linear(1, 1, bias=False)
    layer.weight = nn.Parameter(torch.ones(1, 1))
    try:
        Int8Linear(layer)(PackedHalfLinear(layer)(torch.ones(1, 1)))
    except AttributeError, RuntimeError:
        return False
    return True


def accelerate[Module: nn.Module](
    module: Module, device: torch.device, precision: Precision | None = None
) -> Module:
    """Move a model to the device for inference, with its linear layers in a faster format.

    All else stays in float32, which is what the model still takes and gives.
    """
    precision = precision or fastest_precision(device)
    module.to(device, torch.float32).eval().requires_grad_(False)
    if precision == "float32":
        return module
    _replace_linear_layers(module, Int8Linear if precision == "int8" else HalfLinear)
    # Copy the remaining weights, so that the memory-mapped checkpoint can be freed.
    for weight in module.parameters():
        weight.data = weight.clone()
    return module


def accelerate_exactly(module: nn.Module, device: torch.device) -> None:
    """For layers that int8 would distort, and whose weights were stored in half precision."""
    if fastest_precision(device) == "int8":
        _replace_linear_layers(module, PackedHalfLinear)


def _replace_linear_layers(module: nn.Module, faster: Callable[[nn.Linear], nn.Module]) -> None:
    layers = {name: each for name, each in module.named_modules() if isinstance(each, nn.Linear)}

    def replace(name: str) -> None:
        module.set_submodule(name, faster(layers.pop(name)))

    side_by_side(replace, list(layers))


class PackedHalfLinear(nn.Module):
    """Multiplies in float32 like torch's own layer, but twice as fast on AMD's processors."""

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        bias = None if layer.bias is None else layer.bias.detach().clone()
        self._packed = torch.ops.quantized.linear_prepack_fp16(layer.weight.detach(), bias)

    def forward(self, rows: Tensor) -> Tensor:
        product: Tensor = torch.ops.quantized.linear_dynamic_fp16(rows, self._packed)
        return product


class HalfLinear(nn.Module):
    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        self.weight = layer.weight.half()
        self.bias = None if layer.bias is None else layer.bias.half()

    def forward(self, rows: Tensor) -> Tensor:
        return nn.functional.linear(rows.half(), self.weight, self.bias).float()


class Int8Linear(nn.Module):
    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        # No step makes a float copy of the weight, which would leave a hole in the heap.
        weight = layer.weight.detach()
        steps = torch.linalg.vector_norm(weight, torch.inf, dim=1).clamp_min(1e-8).double() / 127
        zeros = torch.zeros(len(weight), dtype=torch.long)
        with warnings.catch_warnings():
            # Deprecated, but oneDNN's kernel is four times as slow on a decoder's single rows.
            warnings.simplefilter("ignore", UserWarning)
            quantised = torch.quantize_per_channel(weight, steps, zeros, 0, torch.qint8)
        self._packed = torch.ops.quantized.linear_prepack(quantised, None)
        self._multiply = torch.ops.quantized.linear_dynamic.default
        self._row_sums = (quantised.int_repr().numpy().sum(axis=1) * steps.numpy()).astype("f")
        bias = torch.zeros(len(weight)) if layer.bias is None else layer.bias.detach()
        self._bias = bias.numpy().copy()

    def forward(self, rows: Tensor) -> Tensor:
        # The kernel has one scale for all its input. Stretching each row to the same range first
        # keeps quiet frames exact, and makes a row's result independent of its batch.
        inputs = np.ascontiguousarray(rows.numpy())
        stretched = np.empty_like(inputs)
        ranges = np.empty((inputs.size // inputs.shape[-1], 2), np.float32)
        _stretch(inputs, stretched, ranges)
        product: Tensor = self._multiply(torch.from_numpy(stretched), self._packed, True)
        _unstretch(product.numpy(), ranges, self._row_sums, self._bias)
        return product


# Compiled, since as seven torch operations these took longer than a decoder's product itself.
@numba.njit(cache=True, nogil=True, fastmath=True)
def _stretch(inputs: Floats, stretched: Floats, ranges: Floats) -> None:
    """Move each row to run from 0 to 1, and note its lowest value and its span."""
    rows, out = inputs.reshape(len(ranges), -1), stretched.reshape(len(ranges), -1)
    for at in range(len(ranges)):
        row, new = rows[at], out[at]
        low = high = row[0]
        for column in range(len(row)):
            low, high = np.fmin(low, row[column]), np.fmax(high, row[column])
        ranges[at, 0], ranges[at, 1] = low, np.fmax(high - low, 1e-8)
        factor = np.float32(1) / ranges[at, 1]
        for column in range(len(row)):
            new[column] = (row[column] - low) * factor


@numba.njit(cache=True, nogil=True)
def _unstretch(product: Floats, ranges: Floats, row_sums: Floats, bias: Floats) -> None:
    rows = product.reshape(len(ranges), -1)
    for at in range(len(ranges)):
        row, low, span = rows[at], ranges[at, 0], ranges[at, 1]
        for column in range(len(row)):
            row[column] = row[column] * span + low * row_sums[column] + bias[column]
