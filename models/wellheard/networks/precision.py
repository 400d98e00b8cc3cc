"""Runs a model's linear layers in the fastest number format that a device has."""

import warnings
from typing import Literal

import torch
from torch import Tensor, nn

type Precision = Literal["float32", "float16", "int8"]


def fastest_precision(device: torch.device) -> Precision:
    if device.type == "cuda":
        return "float16"
    # Where a CPU has bfloat16 too, int8 is still faster.
    return "int8" if device.type == "cpu" and _has_int8_kernels() else "float32"


def _has_int8_kernels() -> bool:
    """They are deprecated, so a later torch may have dropped any part of them."""
    if torch.backends.cpu.get_cpu_capability() not in ("AVX2", "AVX512"):
        return False
    layer = nn.Linear(1, 1, bias=False, device="meta")
    layer.weight = nn.Parameter(torch.ones(1, 1))
    try:
        Int8Linear(layer)(torch.ones(1, 1))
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
    faster = Int8Linear if precision == "int8" else HalfLinear
    for parent in list(module.modules()):
        for name, layer in parent.named_children():
            if isinstance(layer, nn.Linear):
                setattr(parent, name, faster(layer))
    # Copy the remaining weights, so that the memory-mapped checkpoint can be freed.
    for weight in module.parameters():
        weight.data = weight.clone()
    return module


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
        self.packed = torch.ops.quantized.linear_prepack(quantised, None)
        sums = torch.from_numpy(quantised.int_repr().numpy().sum(axis=1))
        self.row_sums = (sums * steps).float()
        self.bias = torch.zeros(len(weight)) if layer.bias is None else layer.bias.clone()

    def forward(self, rows: Tensor) -> Tensor:
        # The kernel has one scale for all its input. Stretching each row to the same range first
        # keeps quiet frames exact, and makes a row's result independent of its batch.
        low = rows.amin(dim=-1, keepdim=True)
        span = (rows.amax(dim=-1, keepdim=True) - low).clamp_min_(1e-8)
        product: Tensor = torch.ops.quantized.linear_dynamic(
            (rows - low).div_(span), self.packed, reduce_range=True
        )
        return torch.addcmul(self.bias, product, span, out=product).addcmul_(low, self.row_sums)
