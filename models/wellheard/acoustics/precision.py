"""Runs a model's linear layers in the fastest number format that a device has."""

import warnings
from typing import Literal, TypeVar

import torch
from torch import Tensor, nn

Precision = Literal["float32", "float16", "bfloat16", "int8"]
Module = TypeVar("Module", bound=nn.Module)


def fastest_precision(device: torch.device) -> Precision:
    if device.type == "cuda":
        return "float16"
    instructions = torch.backends.cpu.get_cpu_capability()
    if device.type != "cpu" or instructions not in ("AVX2", "AVX512"):
        return "float32"
    if instructions == "AVX512" and torch.cpu._is_avx512_bf16_supported():
        return "bfloat16"
    return "int8"


def accelerate(module: Module, device: torch.device, precision: Precision | None = None) -> Module:
    """Move a model to the device for inference, with its linear layers in a faster format.

    All else stays in float32, which is what the model still takes and gives.
    """
    precision = precision or fastest_precision(device)
    module.to(device, torch.float32).eval().requires_grad_(False)
    if precision == "float32":
        return module
    for parent in list(module.modules()):
        for name, layer in parent.named_children():
            if isinstance(layer, nn.Linear):
                fast = (
                    Int8Linear(layer)
                    if precision == "int8"
                    else HalfLinear(layer, getattr(torch, precision))
                )
                setattr(parent, name, fast)
    return module


class HalfLinear(nn.Module):
    def __init__(self, layer: nn.Linear, dtype: torch.dtype) -> None:
        super().__init__()
        self.weight = layer.weight.to(dtype)
        self.bias = None if layer.bias is None else layer.bias.to(dtype)

    def forward(self, rows: Tensor) -> Tensor:
        return nn.functional.linear(rows.to(self.weight.dtype), self.weight, self.bias).float()


class Int8Linear(nn.Module):
    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        weight = layer.weight.detach()
        steps = weight.abs().amax(dim=1).clamp_min(1e-8).double() / 127
        zeros = torch.zeros(len(weight), dtype=torch.long)
        with warnings.catch_warnings():
            # Deprecated, but oneDNN's kernel is four times as slow on a decoder's single rows.
            warnings.simplefilter("ignore", UserWarning)
            quantised = torch.quantize_per_channel(weight, steps, zeros, 0, torch.qint8)
        self.packed = torch.ops.quantized.linear_prepack(quantised, None)
        self.row_sums = quantised.dequantize().sum(dim=1)
        self.bias = torch.zeros(len(weight)) if layer.bias is None else layer.bias.detach()

    def forward(self, rows: Tensor) -> Tensor:
        # The kernel has one scale for all its input. Stretching each row to the same range first
        # keeps quiet frames exact, and makes a row's result independent of its batch.
        low = rows.amin(dim=-1, keepdim=True)
        span = (rows.amax(dim=-1, keepdim=True) - low).clamp_min_(1e-8)
        product: Tensor = torch.ops.quantized.linear_dynamic(
            (rows - low).div_(span), self.packed, reduce_range=True
        )
        return product.mul_(span).addcmul_(low, self.row_sums).add_(self.bias)
