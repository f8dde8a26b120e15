"""What the CPU and CUDA each make of the same kernel source."""

from collections.abc import Callable
from dataclasses import dataclass
from types import ModuleType
from typing import Any

import numba
import numba.extending
import numpy as np
from llvmlite import ir
from numba.core.base import BaseContext
from numba.core.typing import Signature

from . import elementary  # noqa: F401  (teaches Symbols sin, exp and log)
from .calls import Intrinsic
from .dispatchers import Kernel, Part
from .memory import Memory
from .symbols import INT32, SCALAR_TYPES, Symbol, Trace


@dataclass(frozen=True, eq=False)
class Target:
    """A kind of processor. `threads` threads of `width` lanes step through a tile of points."""

    name: str
    tile: int
    width: int
    threads: int
    # Numba's types and `intrinsic`, of which numba-cuda has its own copies.
    types: ModuleType
    intrinsic: Callable[[Callable[..., Intrinsic]], Kernel]
    function: Callable[..., Kernel]

    @property
    def stride(self) -> int:
        """The distance from one of a thread's steps to its next."""
        return self.width * self.threads

    def lanewise(self, body: Callable[..., Any]) -> Kernel:
        """Make a function of Symbols, Memory and tuples of them callable from this target's kernels.

        Integers arrive as int32. The call gives the integer that `body` returns, or 0.
        """
        types = self.types

        def generate(
            context: BaseContext, builder: ir.IRBuilder, signature: Signature, packed: list[ir.Value]
        ) -> ir.Value:
            trace = Trace(builder, self.width, cuda=self.name == "cuda")

            def traced(kind: numba.types.Type, value: ir.Value) -> Any:
                if isinstance(kind, types.BaseTuple):
                    members = [traced(each, builder.extract_value(value, at)) for at, each in enumerate(kind)]
                    return (
                        kind.instance_class(*members) if isinstance(kind, types.BaseNamedTuple) else members
                    )
                if isinstance(kind, types.Array):
                    if kind.layout not in ("C" if self.width > 1 else "CF"):
                        raise TypeError(f"{body.__name__} needs contiguous arrays")
                    array = context.make_array(kind)(context, builder, value)
                    return Memory(trace, array, np.dtype(str(kind.dtype)), kind.ndim, kind.layout)
                if isinstance(kind, types.Float):
                    return Symbol(trace, value, np.dtype(str(kind)))
                return Symbol(trace, context.cast(builder, value, kind, types.int32), INT32)

            result = body(*traced(signature.args[0], packed[0]))
            return SCALAR_TYPES[INT32](0) if result is None else result.value

        def declare(_: object, *arguments: numba.types.Type) -> Intrinsic:
            return types.int32(types.StarArgTuple.from_types(arguments)), generate

        return self.intrinsic(declare)


def _cpu_function(function: Kernel) -> Kernel:
    return Part(function, allocates=False, inline=True)


# 512 points keep a program's registers in L1 and make the switch between instructions cheap.
CPU = Target("cpu", 512, 16, 1, numba.types, numba.extending.intrinsic, _cpu_function)
