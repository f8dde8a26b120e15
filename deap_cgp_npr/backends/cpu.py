"""Programs over a data set, on the CPU."""

import functools
import itertools
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ..compiling.cache import Kernel, kernel, named, plain_kernel
from ..compiling.calls import address_of, signature_of
from ..compiling.target import CPU
from ..language.language import Language
from ..programs.merge import merge_into
from ..programs.program import Ints, Longs, Programs, stack
from ..programs.schedule import Code, as_code, assign_registers, schedule
from .chunks import CHUNK, Data, Loss, chunk_functions, loss_key
from .fusion import fuse, fused_instructions
from .instructions import Instructions, may_be_unsure
from .interpreter import Operands, interpret, interpreter_address
from .threads import spread, spread_map, thread_count

TILE = CPU.tile
_ROWS_WORTH_MERGING, _MERGED_OUTPUTS = 512, 64
_WORTH_A_PART = 2e-4
# An interpreter's address, and code for it.
_Runnable = tuple[int, Code]


@kernel
def aligned(size: int, like: NDArray[Any]) -> NDArray[Any]:
    """Return an unfilled array of `like`'s type that begins on a cache line."""
    spare = np.empty(size + 64, like.dtype)
    first = (-np.int64(spare.ctypes.data) & 63) // spare.itemsize
    return spare[first : first + size]


@CPU.function
def most(counts: Ints) -> int:
    """Return the largest count, or 0. `counts.max()` takes far longer to compile."""
    found = 0
    for count in counts:
        found = max(found, count)
    return found


@CPU.function
def _execute(runnable: _Runnable, program: int, registers: Operands, inputs: Operands, steps: int) -> None:
    interpreter, (instructions, starts, constants, _) = runnable
    own = instructions[starts[program] : starts[program + 1]]
    interpret(interpreter, own, registers[0], inputs, (constants, np.int64(0)), steps)


@functools.cache
def _kernel(doubting: bool, loss: Loss | None) -> Kernel:
    """Return the kernel that runs a range of jobs, each a program on a chunk, for any primitive set."""
    run, finish = chunk_functions(_execute, doubting, loss, CPU)

    def run_jobs(
        first: int, last: int, runnable: _Runnable, data: Data, scale: float, results: NDArray[Any]
    ) -> None:
        registers = aligned(most(runnable[1].registers) * TILE, data.columns)
        for job in range(first, last):
            # Programs take turns on a chunk, so that it stays in the cache.
            chunk, program = divmod(job, len(results))
            run(program, chunk, 0, registers, runnable, data, scale, results)
            finish(program, chunk, registers, data.rows, results)

    return plain_kernel(named(run_jobs, f"{doubting} {loss_key(loss)}"))


@plain_kernel
def _merged(tables: Ints, sizes: Longs, group: int, arities: Ints, opcodes: Ints, reserved: int) -> Any:
    """Return the fields of fused `Code` for each `group` of programs as one, without taking the GIL."""
    merged, merged_sizes = np.empty(tables.shape, np.int32), np.empty(len(sizes) // group, np.int64)
    first = last = written = 0
    for program, size in enumerate(sizes):
        last += size // tables.strides[0]
        if program % group == group - 1:
            rows = merge_into(merged[written:], tables[first:last], arities)
            merged_sizes[program // group], first, written = rows * tables.strides[0], last, written + rows
    fields = assign_registers(merged[:written], merged_sizes, arities, reserved, np.bool_(False))
    code, starts, constants, registers = fields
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
        """Return the kernel's address, for `call_kernel` to pass it the arguments that `results` does."""
        numbers = np.empty(0, np.int32)
        code = Code(numbers.reshape(0, 0), numbers, np.empty((0, 0), self.data.columns.dtype), numbers)
        arguments = 0, 0, (self.interpreter, code), self.data, 1.0, np.empty((0, 0, 0))
        return address_of(self.kernel, signature_of(*arguments))

    def results(
        self, programs: Programs, outputs: int, length: int, dtype: DTypeLike, scale: float, seconds: float
    ) -> NDArray[Any]:
        """Return `(programs, outputs, length)` results, as `chunk_functions` describes them."""

        def results_of(some: Programs, seconds: float) -> NDArray[Any]:
            code, size = self._code(some, outputs)
            results = aligned(len(code.registers) * size * outputs * length, np.empty(0, dtype))
            by_program = results.reshape(len(code.registers), -1, length)
            arguments = (self.interpreter, code), self.data, scale, by_program
            spread(lambda *jobs: self.kernel(*jobs, *arguments), len(by_program) * self.chunks, seconds)
            return results.reshape(-1, outputs, length)[: len(some)]

        # With too few chunks to share out, each thread takes some programs, and prepares them too.
        parts = min(len(programs), thread_count() // self.chunks, int(seconds / _WORTH_A_PART))
        if parts < 2 or self.data.rows < _ROWS_WORTH_MERGING:
            return results_of(programs, seconds)
        cuts = itertools.pairwise(len(programs) * part // parts for part in range(parts + 1))
        one_part = functools.partial(results_of, seconds=seconds / parts * (self.chunks > 1))
        return np.concatenate(spread_map(one_part, [programs[a:b] for a, b in cuts], seconds / parts))

    def _code(self, programs: Programs, outputs: int) -> tuple[Code, int]:
        """Return code for the programs, and how many of them are merged into each of its own."""
        count, language, real = len(programs), self.language, self.data.columns.dtype
        if self.data.rows < _ROWS_WORTH_MERGING:
            return schedule(programs, language, 2 * outputs, real), 1
        size = -(-count // -(-count * outputs // _MERGED_OUTPUTS))
        tables, sizes = stack([*programs, *[programs[-1]] * (-count % size)], language)
        fields = _merged(tables, sizes, size, language.arities, self.pair_opcodes, 2 * size * outputs)
        return as_code(fields, real), size
