"""Choosing between the CPU and CUDA."""

import functools
import importlib.util

import numba

from ..compiling.target import CPU
from ..errors import BackendError, check_choice
from ..language.language import Language
from .instructions import instructions_of
from .threads import thread_count

BACKENDS = ("auto", "cpu", "cuda")
# A batch on a card costs some launches and copies, about half a millisecond, whatever its size.
_WORTH_A_CARD = 2e-3
# Starting CUDA and loading its kernels takes seconds, so it waits until that much could have been saved.
_WORTH_STARTING = 3.0
_large_jobs_so_far = 0.0


@functools.cache
def _cuda_obstacle() -> str | None:
    """Return why CUDA cannot run, or None once a small kernel has run."""
    # Looking first spares everyone without the extra the time that importing takes.
    if not (importlib.util.find_spec("numba_cuda") or numba.config.ENABLE_CUDASIM):
        return "numba-cuda is not installed"
    try:
        from .card import try_card

        try_card()
    except Exception as error:  # Drivers, libraries and compilers each fail in their own way.
        return f"{type(error).__name__}: {' '.join(str(error).split())[:160]}"
    return None


def check_backend(backend: str) -> None:
    check_choice("backend", backend, BACKENDS)
    if backend == "cuda" and (obstacle := _cuda_obstacle()):
        raise BackendError(
            "backend cuda needs an NVIDIA card, its driver, and the extra cuda12 or cuda13 "
            f"(pip install '.[cuda12]'); or choose backend cpu. The cause: {obstacle}"
        )


def use_cuda(backend: str, language: Language, seconds: float) -> bool:
    """Say whether to use the card for a job that takes one CPU thread about `seconds`."""
    global _large_jobs_so_far
    if backend != "auto":
        return backend == "cuda"
    if seconds < _WORTH_A_CARD * thread_count():
        return False
    _large_jobs_so_far += seconds / thread_count()
    if _large_jobs_so_far < _WORTH_STARTING or _cuda_obstacle():
        return False
    from ..compiling.cuda import CUDA, SIMULATED

    return not SIMULATED and instructions_of(language, CUDA) == instructions_of(language, CPU)
