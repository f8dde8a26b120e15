"""Programs over a data set, on the CPU."""

import functools
import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..compiling.cache import Kernel, kernel, named
from ..compiling.calls import address_of, signature_of
from ..compiling.target import CPU
from ..language.language import Language
from ..programs.merge import merge
from ..programs.program import Program
from ..programs.schedule import Code, schedule
from .chunks import CHUNK, Data, Loss, chunk_functions, chunk_key
from .fusion import fuse, fused_instructions
from .instructions import Instructions
from .threads import spread, spread_map, thread_count

TILE = CPU.tile
_ROWS_WORTH_MERGING, _MERGED_OUTPUTS = 512, 64
_WORTH_A_PART = 2e-4


@kernel
def aligned(size: int, like: NDArray[Any]) -> NDArray[Any]:
    """Return an unfilled array of `like`'s type that begins on a cache line."""
    spare = np.empty(size + 64, like.dtype)
    first = (-np.int64(spare.ctypes.data) & 63) // spare.itemsize
    return spare[first : first + size]


@CPU.function
def most(counts: Any) -> int:
    """As `counts.max()`, which takes far longer to compile."""
    found = 0
    for count in counts:
        found = max(found, count)
    return found


@functools.cache
def _kernel(instructions: Instructions, loss: Loss | None, dtype: np.dtype[Any], fused: bool) -> Kernel:
    run, finish = chunk_functions(
        instructions, loss, CPU, fused_instructions(instructions)[0] if fused else ()
    )

    def run_jobs(first: int, last: int, code: Code, data: Data, scale: float, results: Any) -> None:
        registers = aligned(most(code.registers) * TILE, data.columns)
        for job in range(first, last):
            # Programs take turns on a chunk, so that it stays in the cache.
            chunk, program = divmod(job, len(results))
            run(program, chunk, 0, registers, code, data, scale, results)
            finish(program, chunk, registers, data.rows, results)

    return kernel(named(run_jobs, f"{chunk_key(instructions, loss, dtype)} {fused}"))


class CpuData:
    """A data set, and the kernel that runs code over it."""

    def __init__(self, language: Language, instructions: Instructions, loss: Loss | None, data: Data) -> None:
        self.language, self.data, self.chunks = language, data, -(-data.rows // CHUNK)
        self.kernel = _kernel(instructions, loss, data.columns.dtype, data.rows >= _ROWS_WORTH_MERGING)
        self.pair_opcodes = fused_instructions(instructions)[1]

    def address(self) -> int:
        """Return the kernel's, for `call_kernel` to give it the arguments that `run` does."""
        numbers = np.empty(0, np.int32)
        code = Code(numbers.reshape(0, 0), numbers, np.empty((0, 0), self.data.columns.dtype), numbers)
        arguments = 0, 0, code, self.data, 1.0, np.empty((0, 0, 0))
        return address_of(self.kernel, signature_of(*arguments))

    def run(self, code: Code, results: NDArray[Any], seconds: float, scale: float = 1.0) -> None:
        spread(
            lambda first, last: self.kernel(first, last, code, self.data, scale, results),
            len(results) * self.chunks,
            seconds,
        )

    def results(
        self, programs: Sequence[Program], outputs: int, length: int, dtype: Any, scale: float, seconds: float
    ) -> NDArray[Any]:
        """Return `(programs, outputs, length)` results, as `chunk_functions` describes them."""
        # With too few chunks to share out, each thread takes some programs, and prepares them too.
        parts = min(len(programs), thread_count() // self.chunks, int(seconds / _WORTH_A_PART))
        if parts > 1 and self.data.rows >= _ROWS_WORTH_MERGING:
            cuts = itertools.pairwise(len(programs) * part // parts for part in range(parts + 1))
            return np.concatenate(
                spread_map(
                    lambda cut: self._results(
                        programs[slice(*cut)],
                        outputs,
                        length,
                        dtype,
                        scale,
                        seconds / parts * (self.chunks > 1),
                    ),
                    list(cuts),
                    seconds / parts,
                )
            )
        return self._results(programs, outputs, length, dtype, scale, seconds)

    def _results(
        self, programs: Sequence[Program], outputs: int, length: int, dtype: Any, scale: float, seconds: float
    ) -> NDArray[Any]:
        count, size = len(programs), 1
        if self.data.rows >= _ROWS_WORTH_MERGING:
            size = -(-count // -(-count * outputs // _MERGED_OUTPUTS))
            padded = [*programs, *[programs[-1]] * (-count % size)]
            programs = [merge(padded[first : first + size], self.language) for first in range(0, count, size)]
        results = aligned(len(programs) * size * outputs * length, np.empty(0, dtype))
        code = schedule(programs, self.language, 2 * size * outputs, self.data.columns.dtype)
        if self.data.rows >= _ROWS_WORTH_MERGING:
            arities, reserved = self.language.arities, 2 * size * outputs
            fused, starts = fuse(*code[:2], arities, self.pair_opcodes, reserved, int(code.registers.max()))
            code = code._replace(instructions=fused, starts=starts)
        self.run(code, results.reshape(len(programs), -1, length), seconds, scale)
        return results.reshape(-1, outputs, length)[:count]
