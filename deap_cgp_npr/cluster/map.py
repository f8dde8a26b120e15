"""A map over the workers of a SCOOP run."""

import functools
import os
import sys
from collections.abc import Callable, Iterable
from typing import Any

from ..errors import InputError
from .place import here
from .tasks import pack, pack_function, perform, result_of


def _pool() -> Any:
    # A forked child has a copy of the pool, but no use of its socket.
    return here.pool if here.pool and here.pool.process == os.getpid() else None


def _is_stock_origin() -> bool:
    return not here.launched and getattr(sys.modules.get("scoop"), "IS_ORIGIN", False)


def worker_count() -> int:
    """Return how many tasks `scoop_map` runs at once: 1 outside SCOOP, and on a worker."""
    if pool := _pool():
        return max(1, len(pool.living()))
    return int(sys.modules["scoop"].SIZE) if _is_stock_origin() else 1


def scoop_map[Item, Result](function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """Return `function` of each of the `items`, in order, computed by the run's workers.

    Under `cgp-npr launch` a worker takes one item at a time and gets `function` once, and the item of
    a worker that dies is done again. The first exception to arrive is raised here, with the worker's
    traceback as its cause. Outside SCOOP, and inside a task, this is a plain map.
    """
    if here.importing:
        raise InputError(
            'every worker imports the script; put its work under `if __name__ == "__main__":`, '
            "so that only the origin does it"
        )
    if pool := _pool():
        return list(pool.map(function, list(items)))
    if _is_stock_origin():
        from scoop import futures

        task = functools.partial(perform, pack_function(function))
        return [result_of(outcome) for outcome in list(futures.map(task, map(pack, items)))]
    return list(map(function, items))


# Tells `Problem.map` how many chunks to make.
scoop_map.worker_count = worker_count  # type: ignore[attr-defined]
