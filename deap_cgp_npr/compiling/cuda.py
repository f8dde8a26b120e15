"""The CUDA target, on a card or in Numba's simulator. Only this module imports numba-cuda."""

from collections.abc import Callable
from typing import Any

import numba
from numba import cuda

from .cache import Kernel, cache_on_disk
from .target import CPU, Target

__all__ = ["CUDA", "SIMULATED", "cuda", "cuda_kernel"]

SIMULATED = bool(numba.config.ENABLE_CUDASIM)


class _Simulator(Target):
    def lanewise(self, body: Callable[..., Any]) -> Kernel:
        """Run one lane as compiled CPU code, since the simulator's threads are plain Python."""
        step = super().lanewise(body)
        compiled = numba.njit(lambda *arguments: step(*arguments))

        def unwrap(argument: Any) -> Any:
            return argument._item._ary if hasattr(argument, "_item") else argument

        return lambda *arguments: compiled(*map(unwrap, arguments))


def _target() -> Target:
    shape: dict[str, Any] = {"tile": 256, "width": 1, "threads": 64}
    if SIMULATED:
        plain = lambda function: function  # noqa: E731
        return _Simulator("simulator", types=CPU.types, intrinsic=CPU.intrinsic, function=plain, **shape)
    from numba.cuda import extending, types

    function = cuda.jit(device=True, forceinline=True)
    return Target("cuda", types=types, intrinsic=extending.intrinsic, function=function, **shape)


CUDA = _target()


def cuda_kernel(function: Kernel) -> Any:
    """Compile for the card on first launch, and keep the result on disk."""
    dispatcher = cuda.jit(function)
    if not SIMULATED:
        cache_on_disk(dispatcher)
    return dispatcher
