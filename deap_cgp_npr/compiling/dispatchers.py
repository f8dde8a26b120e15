"""The two kinds of compiled function: one for Python to call, and one for other kernels."""

import contextlib
import copy
import gc
from collections.abc import Iterator
from typing import Any

from numba.core import types
from numba.core.environment import Environment
from numba.core.registry import CPUDispatcher

from .emitting import PartCompiler
from .linking import KernelLibrary, leaving_parts


class Part(CPUDispatcher):
    """A function for kernels to call. Without `allocates`, passing an array costs no reference count."""

    def __init__(self, function: Any, allocates: bool, inline: bool = False) -> None:
        options = {"nopython": True, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
        options |= {"_nrt": allocates, "forceinline": inline}
        super().__init__(function, {}, {"error_model": "numpy", **options}, PartCompiler)

    def get_call_template(self, arguments: Any, keywords: Any) -> Any:
        """Numba would compile it again for each constant that it is given."""
        return super().get_call_template(tuple(map(types.unliteral, arguments)), keywords)


@contextlib.contextmanager
def _without_collecting() -> Iterator[None]:
    """The compiler makes millions of objects, and looking for garbage takes a tenth of its time."""
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_collecting:
            gc.enable()


class Whole(CPUDispatcher):
    """A function for Python to call: a `Part`, which is what other kernels get, linked with a wrapper."""

    def __init__(self, function: Any, nogil: bool, allocates: bool, plain: bool) -> None:
        super().__init__(function, {}, {"nopython": True})
        self._part, self._nogil, self._plain = Part(function, allocates), nogil, plain
        self._compiler.compile = self._link

    def __call__(self, *arguments: Any) -> Any:
        try:
            return super().__call__(*arguments)
        except SystemError as error:
            # Numba runs Python to wrap each array of a tuple, and goes on if a signal's handler raises there.
            cause: BaseException = error
            while isinstance(cause, SystemError) and cause.__cause__:
                cause = cause.__cause__
            raise cause from None

    @property
    def _numba_type_(self) -> Any:
        return self._part._numba_type_

    @_without_collecting()
    def _link(self, arguments: Any, _: Any) -> Any:
        # This compiles Numba's runtime, which must not be left as a part.
        self.targetctx.refresh()
        codegen = self.targetctx.codegen()
        with leaving_parts(codegen):
            self._part.compile(tuple(arguments))
            part = self._part.overloads[tuple(arguments)]
            # Ctrl-C while Numba wraps one would crash the process.
            assert not isinstance(part.signature.return_type, types.BaseNamedTuple), "return a plain tuple"
            context, description = part.target_context, copy.copy(part.fndesc)
            # Numba shares environments by name, and the part's lacks what the wrapper keeps in this one.
            description.env_name += "_wrapper"
            own = Environment.from_fndesc(description)
            library = KernelLibrary(codegen, description.llvm_func_name, self._plain)
            library.add_linking_library(part.library)
            with context.push_code_library(library):
                context.create_cpython_wrapper(library, description, own, part.call_helper, self._nogil)
        entry = context.get_executable(library, description, own)
        whole = part._replace(
            library=library, entry_point=entry, fndesc=description, environment=own, metadata={}
        )
        for environment in whole._find_referenced_environments():
            codegen.set_env(environment.env_name, environment)
        return whole
