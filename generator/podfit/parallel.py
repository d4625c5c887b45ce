"""Spreads work over forked processes, and stops all of a run's processes when it is told to.

A worker inherits everything that is already loaded. A signal to stop becomes a KeyboardInterrupt in
the main thread, so each `finally` cleans up. Other threads and workers learn of it from `stopping`.
"""

import gc
import os
import signal
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

from podfit.diagnostics import error

Item = TypeVar("Item")
Result = TypeVar("Result")
# Larger batches would save few messages, and would keep more results in memory at once.
_LARGEST_BATCH = 20
# With only a few batches each, one process would still be working long after the others.
_BATCHES_PER_PROCESS = 20
_ALLOCATIONS_PER_RARE_COLLECTION = 1_000_000
# The work of the one pool that may be running. A closure cannot be pickled, so workers inherit it
# through the fork, and are sent only the numbers of their batches.
_run_batch: Callable[[int], Any] | None = None

# Ctrl-C, a cancelled job and a closed terminal. Windows lacks the last.
_STOP_SIGNALS = [
    getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)
]
# `timeout` and CI runners send several signals, and a later one must not cut the clean-up short.
_CLEAN_UP_SECONDS = 5
# A worker has this long to end the programs that it runs.
_WORKER_GRACE_SECONDS = 1


class _Stopping:
    """Whether this process has been told to stop. Only the executables catch signals."""

    def __init__(self) -> None:
        self.is_catching = False
        self.is_requested = False
        self._signal: int = signal.SIGINT
        self._quiet_until = 0.0
        self._is_postponed = False

    def catch_signals(self) -> None:
        self.is_catching = True
        for number in _STOP_SIGNALS:
            # One that is ignored, as under nohup, stays so.
            if signal.getsignal(number) is not signal.SIG_IGN:
                signal.signal(number, self._on_signal)

    def _on_signal(self, number: int, _: object) -> None:
        if time.monotonic() < self._quiet_until:
            return
        self._quiet_until = time.monotonic() + _CLEAN_UP_SECONDS
        self.is_requested, self._signal = True, number
        if not self._is_postponed:
            raise KeyboardInterrupt

    @property
    def exit_code(self) -> int:
        """As a shell reports a process that the signal has ended."""
        return 128 + self._signal

    def check(self) -> None:
        if self.is_requested:
            raise KeyboardInterrupt

    @contextmanager
    def postponed(self) -> Iterator[None]:
        """No signal interrupts the block. It is for the caller to `check`."""
        from threading import current_thread, main_thread

        # Python interrupts only the main thread.
        if current_thread() is not main_thread() or self._is_postponed:
            yield
            return
        self._is_postponed = True
        try:
            yield
        finally:
            self._is_postponed = False

    def finish(self) -> None:
        """Only exit handlers remain, and they remove temporary files."""
        self._quiet_until = time.monotonic() + _CLEAN_UP_SECONDS


stopping = _Stopping()


class _Activity:
    """What a long run is doing. Only the command line sets `show`, which takes "" for nothing."""

    def __init__(self) -> None:
        self.show: Callable[[str], None] | None = None

    @contextmanager
    def showing(self, text: str) -> Iterator[None]:
        if self.show:
            self.show(text)
        try:
            yield
        finally:
            if self.show:
                self.show("")


activity = _Activity()


def map_in_processes(
    work: Callable[[Item], Result], items: Sequence[Item], jobs: int
) -> Generator[Result, None, None]:
    """As `map`, with the results in the items' order.

    Results and exceptions must be picklable, and whatever else `work` changes in a worker is lost.
    With one job, or where there is no fork, the work is done in this process.
    """
    global _run_batch
    jobs = min(jobs, len(items))
    if jobs < 2 or not hasattr(os, "fork"):
        yield from map(work, items)
        return
    size = max(1, min(_LARGEST_BATCH, len(items) // (jobs * _BATCHES_PER_PROCESS)))
    batches = [items[start : start + size] for start in range(0, len(items), size)]

    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
    from multiprocessing import get_context

    def run_batch(index: int) -> list[Result]:
        return [work(item) for item in batches[index]]

    _run_batch = run_batch
    # The workers stop once this pipe is closed, which also happens if this process is killed.
    lifeline = os.pipe()
    pool = ProcessPoolExecutor(jobs, get_context("fork"), _start_worker, lifeline)
    try:
        # A worker inherits this, so a signal cannot interrupt it as it starts.
        with stopping.postponed():
            outcomes = pool.map(_run_inherited_batch, range(len(batches)))
        stopping.check()
        for results in outcomes:
            yield from results
    except BrokenExecutor:
        raise error("a worker process was killed", hint="it may have run out of memory") from None
    finally:
        for descriptor in lifeline:
            os.close(descriptor)
        pool.shutdown(cancel_futures=True)
        _run_batch = None


def collect_rarely() -> None:
    """Parsed CRDs are so many objects that looking for cycles would double their cost."""
    gc.set_threshold(_ALLOCATIONS_PER_RARE_COLLECTION)


def worthwhile_jobs(items: int, items_per_process: int) -> int:
    """How many processes to start, if each needs `items_per_process` to be worth it. May be 0."""
    # A container or `taskset` may allow fewer CPUs than the machine has.
    cpus = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cpus or 1, items // items_per_process)


def _run_inherited_batch(index: int) -> Any:
    assert _run_batch is not None
    stopping.check()
    return _run_batch(index)


def _start_worker(read_end: int, write_end: int) -> None:
    """A worker leaves signals to its parent, and ends with it even if that is killed."""
    from threading import Thread

    def end_with_parent() -> None:
        os.read(read_end, 1)
        stopping.is_requested = True
        time.sleep(_WORKER_GRACE_SECONDS)
        os._exit(1)

    os.close(write_end)
    gc.freeze()  # A collection would walk, and so copy, all that was inherited.
    for number in _STOP_SIGNALS:
        # Unlike SIG_IGN, a handler is not passed on to the programs that the worker runs.
        signal.signal(number, lambda *_: None)
    Thread(target=end_with_parent, daemon=True).start()
