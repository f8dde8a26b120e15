"""Compiled kernels on disk, filed under a hash of everything that went into them."""

import contextlib
import contextvars
import functools
import hashlib
import logging
import os
import pickle
import re
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numpy as np
import platformdirs
from numba.core import event
from numba.core.caching import NullCache
from numba.core.ccallback import CFunc
from numba.core.compiler import CompileResult
from numba.core.serialize import dumps

from ..storage import write_whole

Kernel = Callable[..., Any]

_IMPORT = re.compile(r"^from (\.+)([\w.]*) import (\([^)]*|.*)", re.MULTILINE)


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


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:20]


@functools.cache
def _read_source(path: Path) -> tuple[bytes, list[Path]]:
    """Return a hash of one of the package's files, and the files that it imports as it loads."""
    text, imported = path.read_bytes(), []
    for dots, module, names in _IMPORT.findall(text.decode()):
        home = path.parents[len(dots) - 1].joinpath(*module.split("."))
        imported += [home / name for name in re.findall(r"\w+", names)] if home.is_dir() else [home]
    files = [each.with_suffix(".py") for each in imported]
    return hashlib.sha256(text).digest(), [each for each in files if each.is_file()]


@functools.cache
def source_digest(module: str) -> str:
    """Return a hash of one of the package's modules and of all that it imports from the package."""
    files = [Path(sys.modules[module].__file__ or "")]
    for path in files:
        files += [each for each in dict.fromkeys(_read_source(path)[1]) if each not in files]
    return digest(*(_read_source(path)[0] for path in files))


def cache_folder() -> Path:
    return Path(os.environ.get("CGP_NPR_CACHE") or platformdirs.user_cache_dir("deap_cgp_npr"))


def named(function: Any, key: str) -> Any:
    """Give a closure its own symbol, since kernels loaded from disk share one namespace."""
    function.__qualname__ = f"{function.__name__}_{digest(function.__module__, key)}"
    return function


class DiskCache(NullCache):
    """Numba's cache for one CPU kernel, with a file for each signature and kind of processor.

    Numba's own misses changes in other files, never matches a closure, and numbers its files
    without a lock. A file that is damaged or cannot be written costs only the time to compile.
    """

    toolchain: tuple[str, ...] = (sys.version, numba.__version__, llvmlite.__version__, np.__version__)

    def __init__(self, function: Any) -> None:
        self.function = function

    @property
    def cache_path(self) -> str:
        return str(cache_folder() / "kernels")

    def pack(self, compiled: Any) -> Any:
        return compiled._reduce()

    def unpack(self, context: Any, packed: Any) -> Any:
        context.refresh()
        return CompileResult._rebuild(context, *packed)

    def _path(self, signature: Any, codegen: Any) -> Path:
        function = self.function
        source = source_digest(function.__module__), function.__qualname__, str(signature)
        key = digest(source, self.toolchain, codegen.magic_tuple())
        return Path(self.cache_path, f"{function.__name__}-{key}.nbc")

    def load_overload(self, signature: Any, context: Any) -> Any:
        path = self._path(signature, context.codegen())
        with contextlib.suppress(OSError):
            content = path.read_bytes()
            if content[:32] == hashlib.sha256(path.name.encode() + content[32:]).digest():
                return self.unpack(context, pickle.loads(content[32:]))
        if not _may_compile.get():
            raise NotCompiled(self.function.__name__)
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        path, content = self._path(signature, compiled.codegen), dumps(self.pack(compiled))
        with contextlib.suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            write_whole(path, hashlib.sha256(path.name.encode() + content).digest() + content)

    def attach(self, dispatcher: Any) -> Any:
        dispatcher._cache, dispatcher.is_cgp_npr_kernel = self, True
        return dispatcher


def kernel(function: Kernel, nogil: bool = True, **options: Any) -> Kernel:
    """Compile for the CPU on first use, without the GIL, and keep the result on disk."""
    # Left unsaid, `_nrt` would follow whichever kernel happened to call this one first.
    options = {"nogil": nogil, "error_model": "numpy", "_nrt": True} | options
    return DiskCache(function).attach(numba.njit(**options)(function))


def address_of(function: Kernel, signature: Any) -> tuple[int, Any]:
    """Compile a function for kernels to call through a pointer; return that, and what keeps it alive."""
    compiled = CFunc(function, (signature.args, signature.return_type), {}, {"error_model": "numpy"})
    DiskCache(function).attach(compiled).compile()
    return compiled.address, compiled


# For work of a few microseconds, less than it takes to get the GIL back from other threads.
brief_kernel = functools.partial(kernel, nogil=False)
# For one that makes no arrays. Without Numba's runtime, passing an array costs no atomic reference count.
lean_kernel = functools.partial(kernel, _nrt=False)
