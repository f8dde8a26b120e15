"""Running one program over one chunk of a data set: the same source for the CPU and CUDA.

Errors are summed in an order that neither the target nor the threads can change: point p joins
partial sum p % 64, and a chunk's partial sums are then added in turn, all in float64.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ..compiling.cache import Kernel
from ..compiling.memory import Lanes
from ..compiling.symbols import FLOAT64, clamp, loop
from ..compiling.target import Target
from ..errors import InputError
from ..language.builtin import Value
from ..primitives.operand import FLOAT
from ..primitives.paths import trace
from .instructions import is_unsure

CHUNK = 4096
PARTIAL_SUMS = 64
# A sum outside these may have lost its terms, and is made again with the errors scaled.
SMALL_SUM, LARGE_SUM = 1e-250, 1e250

# Of a value, the wanted one, and a scale for their difference, all float64. It is never negative.
Loss = Callable[[Value, Value, Value], Value]


class Data(NamedTuple):
    """A row of `columns` for each input and of `wanted` for each output, padded with NaN."""

    columns: Any
    wanted: Any
    rows: int


class _Output(NamedTuple):
    """One of a program's `total` outputs, and its row of `wanted`."""

    program: Any
    number: Any
    total: Any
    wanted_row: Any


def chunk_functions(
    execute: Kernel, doubting: bool, loss: Loss | None, target: Target
) -> tuple[Kernel, Kernel]:
    """Return `run`, for every thread, and `finish`, for one thread when all have run.

    `execute(code, program, (registers, lane), (columns, at), steps)` runs a program on a tile.
    Without a loss, `results[program, output]` gets the values. With one, it gets a sum for each chunk.
    With `doubting`, what only Python can compute keeps its mark or, in a sum or a pixel, is negative.
    """
    tile, stride = target.tile, target.stride
    summing = loss is not None

    def partial_sums(registers: Any, output: Any, outputs: Any, slot: Any) -> tuple[Any, Any]:
        """They are float64, whatever the registers that hold them."""
        first = (outputs + output) * (tile * registers.dtype.itemsize // 8)
        return registers.view(FLOAT64), first + (slot & (PARTIAL_SUMS - 1))

    @target.lanewise
    def clear(registers: Any, output: Any, outputs: Any, slot: Any) -> None:
        sums, at = partial_sums(registers, output, outputs, slot)
        sums[Lanes(at)] = slot.trace.constant(0, FLOAT64)

    @target.lanewise
    def add_up(
        registers: Any, output: Any, outputs: Any, count: Any, results: Any, program: Any, chunk: Any
    ) -> None:
        sums, first = partial_sums(registers, output, outputs, count & 0)
        for slot in loop(count - 1):
            sums[first] = sums[first] + sums[first + slot + 1]
        results[program, output, chunk] = sums[first]

    @target.lanewise
    def deliver(
        registers: Any, slot: Any, wanted: Any, at: Any, results: Any, which: _Output, scale: Any
    ) -> None:
        program, output, outputs, wanted_row = which
        value = registers[Lanes(output * tile + slot)]

        def or_if_unsure(sign: Any, usual: Any) -> Any:
            return np.where(is_unsure(value), sign, usual) if doubting else usual

        if results.dtype.kind == "i":
            # The padding is NaN, which no integer can hold.
            results[program, output, Lanes(at)] = or_if_unsure(-1, clamp(value, 0, 2**24)).astype(
                results.dtype
            )
        elif loss is None:
            # NaN's sign and payload differ between processors.
            results[program, output, Lanes(at)] = or_if_unsure(
                value, np.where(np.isnan(value), np.nan, value)
            )
        else:
            goal = wanted[wanted_row, Lanes(at)].astype(FLOAT64)
            # An infinite value becomes NaN, or it would pass for a sum that overflowed.
            finite = np.where(abs(value) < np.inf, value, np.nan)
            error = or_if_unsure(-np.inf, loss(finite.astype(FLOAT64), goal, scale))
            sums, place = partial_sums(registers, output, outputs, slot)
            sums[Lanes(place)] = sums[Lanes(place)] + np.where(np.isnan(goal), 0, error)

    @target.function
    def run(
        program: int,
        chunk: int,
        lane: int,
        registers: Any,
        code: Any,
        data: Data,
        scale: float,
        results: Any,
    ) -> None:
        columns, wanted, rows = data
        outputs = results.shape[1]
        if summing:
            for output in range(outputs):
                for slot in range(lane, PARTIAL_SUMS, stride):
                    clear(registers, output, outputs, slot)
        for at in range(chunk * CHUNK, min(rows, (chunk + 1) * CHUNK), tile):
            steps = (min(tile, rows - at) + stride - 1) // stride
            execute(code, program, (registers, lane), (columns, at + lane), steps)
            for output in range(outputs):
                which = _Output(program, output, outputs, output % len(wanted))
                for step in range(steps):
                    slot = lane + step * stride
                    deliver(registers, slot, wanted, at + slot, results, which, scale)

    @target.function
    def finish(program: int, chunk: int, registers: Any, rows: int, results: Any) -> None:
        if summing:
            for output in range(results.shape[1]):
                add_up(registers, output, results.shape[1], min(PARTIAL_SUMS, rows), results, program, chunk)

    return run, finish


def loss_key(loss: Loss | None) -> str:
    traced = loss and trace(loss, [FLOAT] * 3, columns=True)
    if loss and not traced:
        raise InputError("a loss must be pointwise NumPy arithmetic, with np.where in place of `if`")
    return str(traced and traced.formula().key)
