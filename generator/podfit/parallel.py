"""Spreads work over forked processes, which inherit everything that is already loaded."""

import gc
import os
from collections.abc import Callable, Generator, Sequence
from itertools import chain
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
_LARGEST_BATCH = 20
_inherited: list[Callable[[int], Any]] = []


def worthwhile_jobs(items: int, items_per_process: int) -> int:
    cpus = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cpus or 1, items // items_per_process)


def map_batches(
    work: Callable[[Sequence[Item]], list[Result]], items: Sequence[Item], jobs: int
) -> Generator[Result, None, None]:
    """The results in the items' order. `work` is given a few items at a time."""
    jobs = max(1, min(jobs, len(items))) if hasattr(os, "fork") else 1
    size = max(1, min(_LARGEST_BATCH, len(items) // jobs))
    batches = [items[start : start + size] for start in range(0, len(items), size)]
    if jobs == 1:
        yield from chain.from_iterable(map(work, batches))
        return
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    _inherited[:] = [lambda index: work(batches[index])]
    pool = ProcessPoolExecutor(jobs, get_context("fork"), _start_worker)
    try:
        yield from chain.from_iterable(pool.map(_work_on, range(len(batches))))
    finally:
        pool.shutdown(cancel_futures=True)
        _inherited.clear()


def _work_on(index: int) -> Any:
    return _inherited[0](index)


def _start_worker() -> None:
    """A worker leaves Ctrl-C to its parent, and ends with it even if that is killed."""
    import signal
    from multiprocessing import parent_process
    from threading import Thread

    def end_with_parent() -> None:
        if parent := parent_process():
            parent.join()
        os._exit(1)

    gc.freeze()  # A collection would walk, and so copy, all that was inherited.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=end_with_parent, daemon=True).start()
