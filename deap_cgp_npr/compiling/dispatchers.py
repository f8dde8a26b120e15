"""The two kinds of compiled function: one for Python to call, and one for other kernels."""

from collections.abc import Callable
from typing import Any

import numba
from numba.extending import typeof_impl

Kernel = Callable[..., Any]

# Linking and the CPU's cache use the private parts of this series. Any other gets plain `numba.njit`.
SERIES = "0.68"
IS_TESTED = numba.__version__.startswith(f"{SERIES}.")

if IS_TESTED:
    from .linking import PartDispatcher, WholeDispatcher


def jit_options(allocates: bool) -> dict[str, object]:
    """Return Numba's options for a kernel. Without `allocates`, passing an array costs no reference count."""
    return {"error_model": "numpy"} | ({"_nrt": allocates} if IS_TESTED else {})


class _Compiled:
    """Stands for one of Numba's dispatchers, in kernels too."""

    dispatcher: Kernel

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "dispatcher"), name)

    def __call__(self, *arguments: object) -> Any:
        try:
            return self.dispatcher(*arguments)
        except SystemError as error:
            # Numba runs Python to wrap each array of a tuple, and goes on if a signal's handler raises there.
            cause: BaseException = error
            while isinstance(cause, SystemError) and cause.__cause__:
                cause = cause.__cause__
            raise cause from None


typeof_impl.register(_Compiled, lambda compiled, context: typeof_impl(compiled.dispatcher, context))


class Part(_Compiled):
    """A function that only kernels call."""

    def __init__(self, function: Kernel, allocates: bool, inline: bool = False) -> None:
        options = jit_options(allocates) | {"forceinline": inline}
        self.dispatcher = PartDispatcher(function, options) if IS_TESTED else numba.njit(function, **options)


class Whole(_Compiled):
    """A function for Python to call, and kernels too. The loops of a `plain` one are left as they are."""

    def __init__(self, function: Kernel, nogil: bool, allocates: bool, plain: bool) -> None:
        options = jit_options(allocates)
        if IS_TESTED:
            self.dispatcher = WholeDispatcher(PartDispatcher(function, options), nogil, plain)
        else:
            self.dispatcher = numba.njit(function, nogil=nogil, **options)
