"""Shares work out among a CPU's threads, or within a GPU's memory."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import cache

import joblib
import torch
from threadpoolctl import ThreadpoolController

_thread_pools = cache(ThreadpoolController)


def choose_device(name: str | None = None) -> torch.device:
    return torch.device(name or ("cuda" if torch.cuda.is_available() else "cpu"))


def keep_to_cpu_quota() -> None:
    """torch counts the host's cores, which a container may not be allowed to use."""
    torch.set_num_threads(min(torch.get_num_threads(), joblib.cpu_count()))


def without_numpy_threads() -> AbstractContextManager[object]:
    """NumPy's products here are small, and its threads would spin on the cores that torch needs."""
    limit: AbstractContextManager[object] = _thread_pools().limit(limits=1, user_api="blas")
    return limit


def side_by_side[Item, Result](
    run: Callable[[Item], Result], items: Sequence[Item]
) -> list[Result]:
    """One item for each thread, if there are enough: a fifth faster than sharing every step."""
    threads = torch.get_num_threads()
    if threads == 1 or len(items) < 2 * threads:
        return list(map(run, items))
    torch.set_num_threads(1)
    try:
        with without_numpy_threads(), ThreadPoolExecutor(threads) as pool:
            return list(pool.map(run, items))
    finally:
        torch.set_num_threads(threads)


def splitting_when_full[Item, Result](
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
