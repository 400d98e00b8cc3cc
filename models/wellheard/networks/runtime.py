"""Shares work out among a CPU's threads, or within a GPU's memory."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache

import joblib
import torch
from threadpoolctl import ThreadpoolController

_thread_pools = cache(ThreadpoolController)
_threads_set_aside = ContextVar("threads_set_aside", default=0)


def choose_device(name: str | None = None) -> torch.device:
    return torch.device(name or ("cuda" if torch.cuda.is_available() else "cpu"))


def keep_to_cpu_quota() -> None:
    """torch counts the host's cores, which a container may not be allowed to use."""
    torch.set_num_threads(min(torch.get_num_threads(), joblib.cpu_count()))


@contextmanager
def one_thread_a_step() -> Iterator[int]:
    """For small tensors, where waking a second thread takes longer than the step itself.

    Gives the number of threads that there are, which `side_by_side` still uses.
    """
    if threads := _threads_set_aside.get():
        yield threads
        return
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with _threads_set_aside.set(threads), _thread_pools().limit(limits=1, user_api="blas"):
            yield threads
    finally:
        torch.set_num_threads(threads)


def side_by_side[Item, Result](
    run: Callable[[Item], Result], items: Sequence[Item]
) -> list[Result]:
    """One item for each thread, if there are enough: faster than sharing every step."""
    if len(items) < max(2, torch.get_num_threads()):
        return list(map(run, items))
    with one_thread_a_step() as threads:
        if threads == 1:
            return list(map(run, items))
        with ThreadPoolExecutor(threads, initializer=_threads_set_aside.set, initargs=(1,)) as pool:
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
