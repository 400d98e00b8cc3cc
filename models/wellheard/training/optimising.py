"""The training loop that every network shares."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

LEARNING_RATE = 3e-3


def optimise(network: nn.Module, loss: Callable[[], Tensor], steps: int, decay: float) -> None:
    """`loss` draws a batch and runs it. The network is left ready for inference."""
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=decay, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, LEARNING_RATE, steps, pct_start=0.1)
    network.train()
    for _ in range(steps):
        optimiser.zero_grad()
        loss().backward()  # type: ignore[no-untyped-call]
        optimiser.step()
        schedule.step()
    network.eval()


def fast_products() -> torch.autocast:
    """bfloat16, which is four times as fast on a CPU that has it and far slower on others."""
    return torch.autocast("cpu", enabled=bool(torch.cpu.get_capabilities().get("avx512_bf16")))


class RandomRows:
    """Slices of one random table, since drawing fresh noise would cost more than a step."""

    def __init__(self, table: Tensor) -> None:
        self._table = table

    def __call__(self, count: int) -> Tensor:
        return self._table[torch.randint(len(self._table), (count,))]
