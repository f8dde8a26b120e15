"""Compiled kernels on disk, filed under a hash of everything that went into them."""

import contextlib
import contextvars
import functools
import logging
import pickle
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numpy as np
from numba.core import event
from numba.core.caching import NullCache
from numba.core.ccallback import CFunc
from numba.core.compiler import CompileResult
from numba.core.cpu import CPUContext
from numba.core.runtime import rtsys
from numba.core.serialize import dumps

from .dispatchers import Whole
from .shelf import cache_folder, read_sealed, shelf_path, write_sealed
from .sources import digest, source_digest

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


@functools.cache
def _warn_without_fma(triple: str, name: str, features: str) -> None:
    if triple.startswith("x86") and "+fma" not in features:
        logging.getLogger("deap_cgp_npr").warning(
            "This processor shows no FMA instructions, so fitting, and functions such as sin and exp, are "
            "hundreds of times slower. In a virtual machine, choose the host's own processor model."
        )


class NotCompiled(Exception):
    """A kernel that was needed `without_compiling` is not on disk."""


_may_compile = contextvars.ContextVar("may_compile", default=True)


@contextlib.contextmanager
def without_compiling() -> Iterator[None]:
    token = _may_compile.set(False)
    try:
        yield
    finally:
        _may_compile.reset(token)


@contextlib.contextmanager
def promised(kernel: Any, wait: Callable[[], object]) -> Iterator[None]:
    """Another process is compiling that kernel. `wait` returns when it has finished, or has failed."""
    kernel._cache.wait = wait
    try:
        yield
    finally:
        kernel._cache.wait = None


def named(function: Any, key: str) -> Any:
    """Give a closure its own symbol, since kernels loaded from disk share one namespace."""
    function.__qualname__ = f"{function.__name__}_{digest(function.__module__, key)}"
    return function


class DiskCache(NullCache):
    """Numba's cache for one CPU kernel, with a file for each signature and kind of processor.

    Numba's own misses changes in other files, never matches a closure, and numbers its files
    without a lock.
    """

    toolchain: tuple[str, ...] = (sys.version, numba.__version__, llvmlite.__version__, np.__version__)

    def __init__(self, function: Any) -> None:
        self.function = function
        self.wait: Callable[[], object] | None = None

    @property
    def cache_path(self) -> str:
        return str(cache_folder() / "kernels")

    def pack(self, compiled: Any) -> Any:
        return compiled._reduce()

    def unpack(self, context: Any, packed: Any) -> Any:
        # All that machine code needs, where `refresh` would load the whole compiler.
        rtsys.initialize(context)
        return CompileResult._rebuild(context, *packed)

    def _path(self, signature: Any, codegen: Any) -> Path:
        function = self.function
        source = source_digest(function.__module__), function.__qualname__, str(signature)
        key = digest(source, self.toolchain, codegen.magic_tuple())
        return shelf_path(function.__name__, key)

    def load_overload(self, signature: Any, context: Any) -> Any:
        if isinstance(context, CPUContext):
            _warn_without_fma(*context.codegen().magic_tuple())
        if wait := self.wait:
            self.wait = None
            wait()
        if content := read_sealed(self._path(signature, context.codegen())):
            return self.unpack(context, pickle.loads(content))
        if not _may_compile.get():
            raise NotCompiled(self.function.__name__)
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        write_sealed(self._path(signature, compiled.codegen), dumps(self.pack(compiled)))

    def attach(self, dispatcher: Any) -> Any:
        dispatcher._cache, dispatcher.is_cgp_npr_kernel = self, True
        return dispatcher


def kernel(function: Kernel, nogil: bool = True, allocates: bool = True, plain: bool = False) -> Kernel:
    """Compile for the CPU on first use, without the GIL, and keep the result on disk."""
    return DiskCache(function).attach(Whole(function, nogil, allocates, plain))


def c_function(function: Kernel, signature: Any) -> tuple[int, Any]:
    """Compile a function for kernels to call through a pointer; return that, and what keeps it alive."""
    compiled = CFunc(function, (signature.args, signature.return_type), {}, {"error_model": "numpy"})
    DiskCache(function).attach(compiled).compile()
    return compiled.address, compiled


# For one that makes no arrays. Without Numba's runtime, passing an array costs no atomic reference count.
lean_kernel = functools.partial(kernel, allocates=False)
# For one whose loops gain nothing from being unrolled or made into vectors. It compiles sooner.
plain_kernel = functools.partial(kernel, plain=True)
# For work of a few microseconds, less than it takes to get the GIL back from other threads.
brief_kernel = functools.partial(plain_kernel, nogil=False)
