"""The CUDA target, on a card or in Numba's simulator. Only this module imports numba-cuda."""

import importlib.metadata
from collections.abc import Callable
from typing import Any

import numba
from numba import cuda
from numba.cuda.args import InOut

from .cache import DiskCache, Kernel
from .dispatchers import Whole
from .target import CPU, Target

__all__ = ["CUDA", "SIMULATED", "InPlace", "cuda", "cuda_kernel"]

SIMULATED = bool(numba.config.ENABLE_CUDASIM)


class _Simulator(Target):
    def lanewise(self, body: Callable[..., Any]) -> Kernel:
        """Run one lane as compiled CPU code, since the simulator's threads are plain Python."""
        step = super().lanewise(body)
        compiled = Whole(
            lambda arguments: step(*arguments),
            nogil=False,
            allocates=False,
            plain=True,
        )

        def unwrap(argument: Any) -> Any:
            if isinstance(argument, tuple):
                return getattr(argument, "_make", tuple)(map(unwrap, argument))
            # The simulator wraps its arrays, and is slow to say that it lacks an attribute.
            while fields := getattr(argument, "__dict__", None):
                argument = fields["_item" if "_item" in fields else "_ary"]
            return argument

        return lambda *arguments: compiled(unwrap(arguments))


def _target() -> Target:
    shape: dict[str, Any] = {"tile": 512, "width": 1, "threads": 64}
    if SIMULATED:
        plain = lambda function: function  # noqa: E731
        return _Simulator("simulator", types=CPU.types, intrinsic=CPU.intrinsic, function=plain, **shape)
    from numba.cuda import extending, types

    function = cuda.jit(device=True, forceinline=True)
    return Target("cuda", types=types, intrinsic=extending.intrinsic, function=function, **shape)


CUDA = _target()


class _CardCache(DiskCache):
    def __init__(self, function: Kernel) -> None:
        super().__init__(function)
        self.toolchain += (importlib.metadata.version("numba-cuda"),)

    def pack(self, compiled: Any) -> Any:
        return compiled._reduce_states()

    def unpack(self, context: Any, packed: Any) -> Any:
        from numba.cuda import dispatcher, utils

        with utils.numba_target_override():
            context.refresh()
            return dispatcher._Kernel._rebuild(**packed)


class InPlace(InOut):
    """An array that is on the card, which Numba would take long to find out."""

    def to_device(self, *_: object) -> Any:
        return self.value._strided_memory_view_shim


def cuda_kernel(function: Kernel) -> Any:
    """Compile for the card on first launch, and keep the result on disk."""
    dispatcher = cuda.jit(function)
    return dispatcher if SIMULATED else _CardCache(function).attach(dispatcher)
