"""Spreading CPU kernels over threads.

Kernels release the GIL and run on Python's threads, which, unlike Numba's own, survive a fork.
"""

import functools
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any

import numba

from ..errors import check_whole

# Waking a thread takes tens of microseconds.
_WORTH_A_THREAD = 1e-4
_SLICES_PER_THREAD = 8
_threads: int = numba.config.NUMBA_NUM_THREADS


def set_threads(count: int) -> None:
    """Use `count` CPU threads. The default is `NUMBA_NUM_THREADS`, or one for each core."""
    global _threads
    check_whole("the number of threads", count, 1)
    _threads = count


def thread_count() -> int:
    return _threads


@functools.lru_cache(maxsize=1)
def _pool(process: int, helpers: int) -> ThreadPoolExecutor:
    """Return the helpers. The process is in the key because a forked child has none of them."""
    return ThreadPoolExecutor(helpers, "cgp-npr")


def spread(work: Callable[[int, int], object], jobs: int, seconds: float) -> None:
    """Call `work(first, last)` on slices of `range(jobs)`, all of which take about `seconds`."""
    threads = min(_threads, jobs, int(seconds / _WORTH_A_THREAD))
    if threads < 2:
        work(0, jobs)
        return
    slices = min(jobs, threads * _SLICES_PER_THREAD, int(seconds / _WORTH_A_THREAD))
    pending = iter(range(slices))

    def drain() -> None:
        for index in pending:
            work(jobs * index // slices, jobs * (index + 1) // slices)

    helpers = [_pool(os.getpid(), _threads - 1).submit(drain) for _ in range(threads - 1)]
    try:
        drain()
    finally:
        # After Ctrl-C, leave the helpers nothing more to start.
        list(pending)
        # A helper that has not begun may be queued behind the very thread that would wait for it.
        started = [helper for helper in helpers if not helper.cancel()]
        wait(started)
    for helper in started:
        helper.result()


def spread_map(function: Callable[[Any], Any], items: Sequence[Any], seconds_each: float) -> list[Any]:
    results: list[Any] = [None] * len(items)

    def work(first: int, last: int) -> None:
        results[first:last] = map(function, items[first:last])

    spread(work, len(items), len(items) * seconds_each)
    return results


def side_by_side(*works: Callable[[], Any]) -> list[Any]:
    """Call slow functions that are independent of each other, on threads; return their results in order."""
    return spread_map(lambda work: work(), works, 1.0)
