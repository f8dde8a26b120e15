"""Programs over a data set, on the CPU."""

import functools
import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..compiling.cache import Kernel, kernel, named, plain_kernel
from ..compiling.calls import address_of, signature_of
from ..compiling.target import CPU
from ..language.language import Language
from ..programs.merge import merge_into
from ..programs.program import Ints, Program, stack
from ..programs.schedule import Code, as_code, assign_registers, schedule
from .chunks import CHUNK, Data, Loss, chunk_functions, loss_key
from .fusion import fuse, fused_instructions
from .instructions import Instructions, may_be_unsure
from .interpreter import interpret, interpreter_address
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


@CPU.function
def _execute(runnable: tuple[int, Code], program: int, registers: Any, inputs: Any, steps: int) -> None:
    interpreter, (instructions, starts, constants, _) = runnable
    own = instructions[starts[program] : starts[program + 1]]
    interpret(interpreter, own, registers[0], inputs, (constants, np.int64(0)), steps)


@functools.cache
def _kernel(doubting: bool, loss: Loss | None) -> Kernel:
    """It serves every language, so that a new primitive set needs only its interpreter compiled."""
    run, finish = chunk_functions(_execute, doubting, loss, CPU)

    def run_jobs(first: int, last: int, runnable: Any, data: Data, scale: float, results: Any) -> None:
        registers = aligned(most(runnable[1].registers) * TILE, data.columns)
        for job in range(first, last):
            # Programs take turns on a chunk, so that it stays in the cache.
            chunk, program = divmod(job, len(results))
            run(program, chunk, 0, registers, runnable, data, scale, results)
            finish(program, chunk, registers, data.rows, results)

    return plain_kernel(named(run_jobs, f"{doubting} {loss_key(loss)}"))


@plain_kernel
def _merged(tables: Ints, sizes: Any, group: int, arities: Ints, opcodes: Ints, reserved: int) -> Any:
    """Return the fields of fused `Code` for each `group` of programs as one, without taking the GIL."""
    merged, merged_sizes = np.empty(tables.shape, np.int32), np.empty(len(sizes) // group, np.int64)
    first = last = written = 0
    for program, size in enumerate(sizes):
        last += size // tables.strides[0]
        if program % group == group - 1:
            rows = merge_into(merged[written:], tables[first:last], arities)
            merged_sizes[program // group], first, written = rows * tables.strides[0], last, written + rows
    code, starts, constants, registers = assign_registers(
        merged[:written], merged_sizes, arities, reserved, np.bool_(False)
    )
    code, starts = fuse(code, starts, arities, opcodes, reserved, most(registers))
    return code, starts, constants, registers


class CpuData:
    """A data set, and the kernel that runs code over it."""

    def __init__(self, language: Language, instructions: Instructions, loss: Loss | None, data: Data) -> None:
        self.language, self.data, self.chunks = language, data, -(-data.rows // CHUNK)
        self.kernel = _kernel(may_be_unsure(instructions), loss)
        pairs, self.pair_opcodes = fused_instructions(instructions)
        pairs = pairs if data.rows >= _ROWS_WORTH_MERGING else ()
        self.interpreter = interpreter_address(instructions, data.columns.dtype, pairs)

    def address(self) -> int:
        """Return the kernel's, for `call_kernel` to give it the arguments that `run` does."""
        numbers = np.empty(0, np.int32)
        code = Code(numbers.reshape(0, 0), numbers, np.empty((0, 0), self.data.columns.dtype), numbers)
        arguments = 0, 0, (self.interpreter, code), self.data, 1.0, np.empty((0, 0, 0))
        return address_of(self.kernel, signature_of(*arguments))

    def run(self, code: Code, results: NDArray[Any], seconds: float, scale: float = 1.0) -> None:
        spread(
            lambda first, last: self.kernel(first, last, (self.interpreter, code), self.data, scale, results),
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
        count, size, language, real = len(programs), 1, self.language, self.data.columns.dtype
        if self.data.rows >= _ROWS_WORTH_MERGING:
            size = -(-count // -(-count * outputs // _MERGED_OUTPUTS))
            tables, sizes = stack([*programs, *[programs[-1]] * (-count % size)], language)
            reserved = 2 * size * outputs
            code = as_code(_merged(tables, sizes, size, language.arities, self.pair_opcodes, reserved), real)
        else:
            code = schedule(programs, language, 2 * outputs, real)
        results = aligned(len(code.registers) * size * outputs * length, np.empty(0, dtype))
        self.run(code, results.reshape(len(code.registers), -1, length), seconds, scale)
        return results.reshape(-1, outputs, length)[:count]
