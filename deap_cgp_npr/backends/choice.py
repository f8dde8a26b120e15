"""Choosing between the CPU and CUDA."""

import functools
import importlib.util
import logging
import math
import os
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numba

from ..errors import BackendError, check_choice
from .instructions import Instructions
from .threads import thread_count

type _Work[T] = Callable[[Sequence[Any], bool], T]
BACKENDS = ("auto", "cpu", "cuda")
# A batch on a card costs some launches and copies, about half a millisecond, whatever its size.
_WORTH_A_CARD = 2e-3
# Starting CUDA and loading its kernels takes seconds, so it waits until that much could have been saved.
_WORTH_STARTING = 3.0
_large_jobs_so_far = 0.0
# The shortest job, in seconds for one thread, that the card had no room for; 0 once it has failed.
_too_large = math.inf


class Cost(NamedTuple):
    """A batch's estimated seconds on one thread: all of it `on_cpu`, or the two parts that a card leaves.

    Threads share `on_host`, but not `serial`, which is the time to move results from the card.
    """

    on_cpu: float
    on_host: float = 0.0
    serial: float = 0.0


def _brief(error: Exception) -> str:
    return f"{type(error).__name__}: {' '.join(str(error).split())[:160]}"


@functools.cache
def _start_cuda() -> tuple[int, str | None]:
    """Return this process's id and why CUDA cannot run in it, or None once a small kernel has run."""
    # Looking first spares everyone without the extra the time that importing takes.
    if not (importlib.util.find_spec("numba_cuda") or numba.config.ENABLE_CUDASIM):
        return os.getpid(), "numba-cuda is not installed"
    try:
        from .card import try_card

        try_card()
    except Exception as error:  # Drivers, libraries and compilers each fail in their own way.
        return os.getpid(), _brief(error)
    return os.getpid(), None


def _cuda_obstacle() -> str | None:
    process, cause = _start_cuda()
    if "before forking" in (cause or "") or (process != os.getpid() and not cause):
        return (
            "backend cuda cannot run in a process that was forked after its parent used the card; make "
            "the pool with multiprocessing.get_context('spawn'), or choose backend cpu"
        )
    return cause and (
        "backend cuda needs an NVIDIA card, its driver, and the extra cuda12 or cuda13 "
        f"(pip install '.[cuda12]'); or choose backend cpu. The cause: {cause}"
    )


def check_backend(backend: str) -> None:
    check_choice("backend", backend, BACKENDS)
    if backend == "cuda" and (obstacle := _cuda_obstacle()):
        raise BackendError(obstacle)


def _use_cuda(backend: str, instructions: Instructions, cost: Cost) -> bool:
    global _large_jobs_so_far
    if backend != "auto":
        check_backend(backend)
        return backend == "cuda"
    saved = (cost.on_cpu - cost.on_host) / thread_count() - cost.serial
    if saved <= _WORTH_A_CARD or cost.on_cpu >= _too_large:
        return False
    _large_jobs_so_far += saved
    # A run must not change its values when it changes over.
    if _large_jobs_so_far < _WORTH_STARTING or not all(each.portable for each in instructions if each):
        return False
    return not (_cuda_obstacle() or numba.config.ENABLE_CUDASIM)


def on_best_backend[T](
    backend: str, instructions: Instructions, cost: Cost, batch: Sequence[Any], work: _Work[T]
) -> list[T]:
    """Return `work(part, on_card)` for the parts of a batch.

    There is one part, unless the card lacks the memory for it.
    """
    global _too_large
    if not _use_cuda(backend, instructions, cost):
        return [work(batch, False)]
    try:
        return [work(batch, True)]
    except Exception as error:
        # numba-cuda raises this as one of several classes.
        if "OUT_OF_MEMORY" not in str(error):
            if backend != "auto":
                raise
            # If the fault is the work's own, this raises it again.
            results, _too_large = [work(batch, False)], 0.0
            log = logging.getLogger("deap_cgp_npr")
            log.warning(f"The card failed, so the CPU takes over: {_brief(error)}")
            return results
    from .card import free_kept_memory

    free_kept_memory()
    if backend == "auto":
        _too_large = cost.on_cpu
        return [work(batch, False)]
    if len(batch) < 2:
        raise BackendError("the card has too little free memory for this size; choose backend auto or cpu")
    halves = batch[: len(batch) // 2], batch[len(batch) // 2 :]
    return [each for half in halves for each in on_best_backend(backend, instructions, cost, half, work)]
