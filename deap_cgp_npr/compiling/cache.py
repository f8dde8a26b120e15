"""Compiled kernels on disk, filed under a hash of everything that went into them."""

import contextlib
import contextvars
import functools
import logging
import pickle
import platform
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import llvmlite.binding
import numba
import numpy as np
from numba.core import event

from .dispatchers import IS_TESTED, SERIES, Kernel, Whole
from .shelf import cache_folder, read_sealed, shelf_path, write_sealed
from .sources import digest, source_digest

if TYPE_CHECKING:
    from numba.core.base import BaseContext
    from numba.core.codegen import Codegen
    from numba.core.compiler import CompileResult
    from numba.core.typing import Signature

_warn = logging.getLogger("deap_cgp_npr").warning
_FIRST_TIME = "Compiling kernels, which takes some seconds the first time."
_EVERY_TIME = (
    f"Compiling kernels. Under Numba {numba.__version__} that is slower, and is done on every run; "
    f"`pip install 'numba=={SERIES}.*'` keeps them on disk."
)


class _Announcer(event.Listener):
    """Says once that this process has to compile. Numba reports only what it did not find on disk."""

    said = False

    def on_start(self, compiling: event.Event) -> None:
        if not self.said and getattr(compiling.data["dispatcher"], "is_cgp_npr_kernel", False):
            self.said = True
            _warn_without_fma()
            _warn(_FIRST_TIME if IS_TESTED else _EVERY_TIME)

    def on_end(self, compiling: event.Event) -> None:
        pass


event.register("numba:compile", _Announcer())


@functools.cache
def _warn_without_fma() -> None:
    if platform.machine().lower() not in ("x86_64", "amd64"):
        return
    chosen = numba.config.CPU_FEATURES
    if "+fma" not in (llvmlite.binding.get_host_cpu_features().flatten() if chosen is None else chosen):
        _warn(
            "This processor shows no FMA instructions, so fitting, and functions such as sin and exp, are "
            "hundreds of times slower. In a virtual machine, choose the host's own processor model."
        )


class NotCompiled(Exception):
    """A kernel that was needed `without_compiling` is not on disk."""


_may_compile = contextvars.ContextVar("may_compile", default=True)
_promises: dict[Kernel, Callable[[], object]] = {}


@contextlib.contextmanager
def without_compiling() -> Iterator[None]:
    """Raise `NotCompiled` in place of compiling; at once, if this Numba keeps no kernel on disk."""
    if not IS_TESTED:
        raise NotCompiled
    token = _may_compile.set(False)
    try:
        yield
    finally:
        _may_compile.reset(token)


@contextlib.contextmanager
def promised(kernel: Any, wait: Callable[[], object]) -> Iterator[None]:
    """Another process is compiling that kernel. `wait` returns when it has finished, or has failed."""
    _promises[kernel.py_func] = wait
    try:
        yield
    finally:
        _promises.pop(kernel.py_func, None)


def named(function: Kernel, key: str) -> Kernel:
    """Give a closure its own symbol, since kernels loaded from disk share one namespace."""
    function.__qualname__ = f"{function.__name__}_{digest(function.__module__, key)}"
    return function


class DiskCache:
    """Takes the place of Numba's cache for one kernel, with a file for each signature and kind of processor.

    Numba's own misses changes in other files, never matches a closure, and numbers its files
    without a lock.
    """

    toolchain: tuple[str, ...] = (sys.version, numba.__version__, llvmlite.__version__, np.__version__)

    def __init__(self, function: Kernel) -> None:
        self.function = function

    @property
    def cache_path(self) -> str:
        return str(cache_folder() / "kernels")

    def pack(self, compiled: CompileResult) -> object:
        return compiled._reduce()

    def unpack(self, context: BaseContext, packed: tuple[object, ...]) -> CompileResult:
        from numba.core.compiler import CompileResult
        from numba.core.runtime import rtsys

        # All that machine code needs, where `refresh` would load the whole compiler.
        rtsys.initialize(context)
        return CompileResult._rebuild(context, *packed)

    def _path(self, signature: object, codegen: Codegen) -> Path:
        function = self.function
        source = source_digest(function.__module__), function.__qualname__, str(signature)
        key = digest(source, self.toolchain, codegen.magic_tuple())
        return shelf_path(function.__name__, key)

    def load_overload(self, signature: object, context: BaseContext) -> CompileResult | None:
        _warn_without_fma()
        if wait := _promises.pop(self.function, None):
            wait()
        if content := read_sealed(self._path(signature, context.codegen())):
            return self.unpack(context, pickle.loads(content))
        if not _may_compile.get():
            raise NotCompiled(self.function.__name__)
        return None

    def save_overload(self, signature: object, compiled: CompileResult) -> None:
        from numba.core.serialize import dumps

        write_sealed(self._path(signature, compiled.codegen), dumps(self.pack(compiled)))

    def attach(self, dispatcher: Any) -> Any:
        dispatcher._cache, dispatcher.is_cgp_npr_kernel = self, True
        return dispatcher


def kernel(function: Kernel, nogil: bool = True, allocates: bool = True, plain: bool = False) -> Kernel:
    """Compile for the CPU on first use, without the GIL, and keep the result on disk."""
    whole = Whole(function, nogil, allocates, plain)
    if IS_TESTED:
        DiskCache(function).attach(whole.dispatcher)
    else:
        vars(whole.dispatcher)["is_cgp_npr_kernel"] = True
    return whole


def c_function(function: Kernel, signature: Signature) -> tuple[int, object]:
    """Compile a function for kernels to call through a pointer; return that, and what keeps it alive."""
    options = {"error_model": "numpy"}
    if IS_TESTED:
        from numba.core.ccallback import CFunc

        compiled = CFunc(function, (signature.args, signature.return_type), {}, options)
        DiskCache(function).attach(compiled).compile()
    else:
        compiled = numba.cfunc(signature, **options)(function)
    return compiled.address, compiled


# For one that makes no arrays. Without Numba's runtime, passing an array costs no atomic reference count.
lean_kernel = functools.partial(kernel, allocates=False)
# For one whose loops gain nothing from being unrolled or made into vectors. It compiles sooner.
plain_kernel = functools.partial(kernel, plain=True)
# For work of a few microseconds, less than it takes to get the GIL back from other threads.
brief_kernel = functools.partial(plain_kernel, nogil=False)
