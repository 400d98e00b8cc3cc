"""Shares work out among a CPU's threads, or within a GPU's memory."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache

import torch
from threadpoolctl import ThreadpoolController

_thread_pools = cache(ThreadpoolController)


def choose_device(name: str | None = None) -> torch.device:
    return torch.device(name or ("cuda" if torch.cuda.is_available() else "cpu"))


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


def side_by_side[Item, Result](
    run: Callable[[Item], Result], items: Sequence[Item]
) -> list[Result]:
    """One item for each thread, if there are enough: a fifth faster than sharing every step."""
    threads = torch.get_num_threads()
    if len(items) < 2 * threads:
        return list(map(run, items))
    with one_thread(), ThreadPoolExecutor(threads) as pool:
        return list(pool.map(run, items))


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
