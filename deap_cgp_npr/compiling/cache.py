"""Compiled kernels on disk, filed under a hash of everything that went into them."""

import contextlib
import functools
import hashlib
import logging
import os
import types
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
import platformdirs
from numba.core import event

Kernel = Callable[..., Any]


class _Announcer(event.Listener):
    """Says once that this process has to compile. Numba reports only what it did not find on disk."""

    said = False

    def on_start(self, compiling: Any) -> None:
        if not self.said and getattr(compiling.data["dispatcher"], "is_cgp_npr_kernel", False):
            self.said = True
            logging.getLogger("deap_cgp_npr").warning(
                "Compiling kernels, which takes some seconds the first time."
            )

    def on_end(self, compiling: Any) -> None:
        pass


event.register("numba:compile", _Announcer())


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:20]


@functools.cache
def _package_digest() -> str:
    sources = sorted(Path(__file__).parent.parent.rglob("*.py"))
    return digest(*(hashlib.sha256(source.read_bytes()).digest() for source in sources))


def cache_folder() -> Path:
    return Path(os.environ.get("CGP_NPR_CACHE") or platformdirs.user_cache_dir("deap_cgp_npr"))


def named(function: Any, key: str) -> Any:
    """Give a closure its own symbol, since kernels loaded from disk share one namespace."""
    function.__qualname__ = f"{function.__name__}_{digest(function.__module__, key)}"
    return function


def cache_on_disk(dispatcher: Any) -> None:
    """Cache a CPU or CUDA dispatcher under the package's hash and its function's `named` key.

    Numba's own key misses changes in other files and never matches a closure, so Numba is shown
    an empty stand-in that lives in a file named by the hash.
    """
    anchor = cache_folder() / _package_digest() / "kernels.py"
    function = dispatcher.py_func
    stand_in = types.FunctionType((lambda: None).__code__.replace(co_filename=str(anchor)), {})
    stand_in.__qualname__ = f"{function.__module__}.{function.__qualname__}"
    dispatcher.py_func = stand_in
    # With nowhere to write, kernels are compiled in each process.
    with contextlib.suppress(OSError, RuntimeError):
        anchor.parent.mkdir(parents=True, exist_ok=True)
        if not anchor.exists():
            anchor.touch()
        dispatcher.enable_caching()
    dispatcher.py_func, dispatcher.is_cgp_npr_kernel = function, True


def kernel(function: Kernel, **options: Any) -> Kernel:
    """Compile for the CPU on first use, without the GIL, and keep the result on disk."""
    dispatcher = numba.njit(nogil=True, error_model="numpy", **options)(function)
    cache_on_disk(dispatcher)
    return dispatcher
