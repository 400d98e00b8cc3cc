"""Loading pretrained models, and running them in the fastest number format that a device has."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, Literal, TypeVar

import torch
from huggingface_hub import get_cached_repo_tree, list_repo_files, snapshot_download
from huggingface_hub.errors import CachedRepoTreeNotFoundError, LocalEntryNotFoundError
from threadpoolctl import ThreadpoolController
from torch import Tensor, nn
from transformers.utils import logging

from wellheard.errors import ModelError

Precision = Literal["float32", "float16", "bfloat16", "int8"]
Module = TypeVar("Module", bound=nn.Module)
Item = TypeVar("Item")
Result = TypeVar("Result")


def choose_device(name: str | None = None) -> torch.device:
    return torch.device(name or ("cuda" if torch.cuda.is_available() else "cpu"))


def load_pretrained(kind: Any, name: str, **options: Any) -> Any:
    """A transformers model or processor, from a folder, the cache or else Hugging Face."""
    logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    try:
        return kind.from_pretrained(name if Path(name).is_dir() else _snapshot(name), **options)
    except Exception as error:
        # The network, the disk and each file format all have errors of their own.
        cause = (str(error).strip() or type(error).__name__).splitlines()[0]
        raise ModelError(
            "model_unavailable",
            f"The model {name} could not be loaded from a folder or from Hugging Face: {cause}",
        ) from error


def _snapshot(name: str) -> str:
    """A folder with the whole model. Given a cache with part of it, transformers makes do."""
    with suppress(CachedRepoTreeNotFoundError, LocalEntryNotFoundError):
        # A whole cached copy comes first, so that a start never waits on the network.
        cached = _wanted([file.path for file in get_cached_repo_tree(name)])
        return snapshot_download(name, allow_patterns=cached, local_files_only=True)
    logging.enable_progress_bar()  # type: ignore[no-untyped-call]
    folder = snapshot_download(name, allow_patterns=_wanted(list_repo_files(name)))
    logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    return folder


def _wanted(files: list[str]) -> list[str]:
    weights = ".safetensors" if any(file.endswith(".safetensors") for file in files) else ".bin"
    return [file for file in files if "/" not in file and file.endswith((".json", ".txt", weights))]


@contextmanager
def one_thread() -> Iterator[None]:
    """For a long run of small steps. Threads meet after each, and wait long if a core is busy."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with _thread_pools().limit(limits=1, user_api="blas"):
            yield
    finally:
        torch.set_num_threads(threads)


_thread_pools = cache(ThreadpoolController)


def splitting_when_full(
    run: Callable[[Sequence[Item]], list[Result]], batch: Sequence[Item]
) -> list[Result]:
    """Run a batch, halving it for as long as it does not fit in the GPU's memory."""
    try:
        return run(batch) if batch else []
    except torch.OutOfMemoryError:
        if len(batch) == 1:
            raise
    # Outside the handler, whose traceback would keep the failed batch's tensors alive.
    half = len(batch) // 2
    return splitting_when_full(run, batch[:half]) + splitting_when_full(run, batch[half:])


def fastest_precision(device: torch.device) -> Precision:
    if device.type == "cuda":
        return "float16"
    if device.type != "cpu" or torch.backends.cpu.get_cpu_capability() not in ("AVX2", "AVX512"):
        return "float32"
    if (
        torch.backends.cpu.get_cpu_capability() == "AVX512"
        and torch.cpu._is_avx512_bf16_supported()
    ):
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
            # Deprecated, and still torch's only fast int8 product for CPUs without VNNI.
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
