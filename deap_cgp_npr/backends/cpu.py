"""Programs over a data set, on the CPU."""

import functools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..compiling.cache import Kernel, kernel, named
from ..compiling.target import CPU
from ..programs.schedule import Code
from .chunks import CHUNK, Loss, chunk_functions, chunk_key
from .instructions import Instructions
from .threads import spread

TILE = CPU.tile


@kernel
def aligned(size: int, like: NDArray[Any]) -> NDArray[Any]:
    """Return an unfilled array of `like`'s type that begins on a cache line."""
    spare = np.empty(size + 64, like.dtype)
    first = (-np.int64(spare.ctypes.data) & 63) // spare.itemsize
    return spare[first : first + size]


@functools.cache
def _kernel(instructions: Instructions, loss: Loss | None, dtype: np.dtype[Any]) -> Kernel:
    run, finish = chunk_functions(instructions, loss, CPU)

    def run_jobs(
        first: int,
        last: int,
        code: Any,
        starts: Any,
        constants: Any,
        count: int,
        data: Any,
        rows: int,
        results: Any,
    ) -> None:
        registers = aligned(count * TILE, data)
        for job in range(first, last):
            # Programs take turns on a chunk, so that it stays in the cache.
            chunk, program = divmod(job, len(results))
            run(program, chunk, 0, registers, code, starts, constants, data, rows, results)
            finish(program, chunk, registers, results)

    return kernel(named(run_jobs, chunk_key(instructions, loss, dtype)))


class CpuData:
    """A data set as padded columns, and the kernel that runs code over it."""

    def __init__(self, instructions: Instructions, loss: Loss | None, data: NDArray[Any], rows: int) -> None:
        self.kernel, self.data, self.rows = _kernel(instructions, loss, data.dtype), data, rows

    def run(self, code: Code, results: NDArray[Any], seconds: float) -> None:
        jobs = len(results) * -(-self.rows // CHUNK)
        spread(
            lambda first, last: self.kernel(first, last, *code, self.data, self.rows, results), jobs, seconds
        )
