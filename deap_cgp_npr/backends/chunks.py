"""Running one program over one chunk of a data set: the same source for the CPU and CUDA.

Errors are summed in an order that neither the target nor the threads can change: point p joins
partial sum p % 64, and a chunk's partial sums are then added in turn, all in float64.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..compiling.cache import Kernel
from ..compiling.memory import Lanes, Memory
from ..compiling.symbols import FLOAT64, Symbol, clamp, loop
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
Array = NDArray[np.number]
_Symbols = list[Symbol]


class Data(NamedTuple):
    """A row of `columns` for each input and of `wanted` for each output, padded with NaN."""

    columns: Any
    wanted: Any
    rows: int


def _partial_sums(registers: Memory, register: Symbol, tile: int) -> tuple[Memory, Symbol]:
    """Return the registers as float64, whatever their own type, and where that register begins in them."""
    return registers.view(FLOAT64), register * (tile * registers.dtype.itemsize // 8)


def _summing_steps(target: Target) -> tuple[Kernel, Kernel]:
    """Return the steps that zero a register's partial sums, and that add the first `count` into a result."""

    def clear(registers: Memory, register: Symbol, slot: Symbol) -> None:
        sums, first = _partial_sums(registers, register, target.tile)
        sums[Lanes(first + (slot & (PARTIAL_SUMS - 1)))] = slot.trace.constant(0, FLOAT64)

    def add_up(registers: Memory, register: Symbol, count: Symbol, results: Memory, *place: Symbol) -> None:
        sums, first = _partial_sums(registers, register, target.tile)
        for slot in loop(count - 1):
            sums[first] = sums[first] + sums[first + slot + 1]
        results[place] = sums[first]

    return target.lanewise(clear), target.lanewise(add_up)


def _delivery_step(doubting: bool, loss: Loss | None, target: Target) -> Kernel:
    """Return the step that moves one vector of an output to the results, or adds its loss to the sums."""

    def deliver(
        registers: Memory, wanted: Memory, results: Memory, scale: Symbol, which: _Symbols, at: _Symbols
    ) -> None:
        (program, output, outputs, wanted_row), (slot, point) = which, at
        value = registers[Lanes(output * target.tile + slot)]

        def or_if_unsure(sign: Value, usual: Value) -> Value:
            return np.where(is_unsure(value), sign, usual) if doubting else usual

        if results.dtype.kind == "i":
            # The padding is NaN, which no integer can hold.
            pixel = or_if_unsure(-1, clamp(value, 0, 2**24))
            results[program, output, Lanes(point)] = pixel.astype(results.dtype)
        elif loss is None:
            # NaN's sign and payload differ between processors.
            with_one_nan = np.where(np.isnan(value), np.nan, value)
            results[program, output, Lanes(point)] = or_if_unsure(value, with_one_nan)
        else:
            goal = wanted[wanted_row, Lanes(point)].astype(FLOAT64)
            # An infinite value becomes NaN, or it would pass for a sum that overflowed.
            finite = np.where(abs(value) < np.inf, value, np.nan)
            error = or_if_unsure(-np.inf, loss(finite.astype(FLOAT64), goal, scale))
            sums, first = _partial_sums(registers, outputs + output, target.tile)
            lanes = Lanes(first + (slot & (PARTIAL_SUMS - 1)))
            sums[lanes] = sums[lanes] + np.where(np.isnan(goal), 0, error)

    return target.lanewise(deliver)


def chunk_functions(
    execute: Kernel, doubting: bool, loss: Loss | None, target: Target
) -> tuple[Kernel, Kernel]:
    """Return `run`, for every thread, and `finish`, for one thread when all have run.

    `execute(code, program, (registers, lane), (columns, at), steps)` runs a program on a tile.
    Without a loss, `results[program, output]` gets the values. With one, it gets a sum for each chunk.
    With `doubting`, what only Python can compute keeps its mark or, in a sum or a pixel, is negative.
    """
    tile, stride, summing = target.tile, target.stride, loss is not None
    (clear, add_up), deliver = _summing_steps(target), _delivery_step(doubting, loss, target)

    @target.function
    def run(
        program: int, chunk: int, lane: int, registers: Array, code: Any, data: Data, scale: float, out: Array
    ) -> None:
        (columns, wanted, rows), outputs = data, out.shape[1]
        if summing:
            for output in range(outputs):
                for slot in range(lane, PARTIAL_SUMS, stride):
                    clear(registers, outputs + output, slot)
        for at in range(chunk * CHUNK, min(rows, (chunk + 1) * CHUNK), tile):
            steps = (min(tile, rows - at) + stride - 1) // stride
            execute(code, program, (registers, lane), (columns, at + lane), steps)
            for output in range(outputs):
                which = program, output, outputs, output % len(wanted)
                for step in range(steps):
                    slot = lane + step * stride
                    deliver(registers, wanted, out, scale, which, (slot, at + slot))

    @target.function
    def finish(program: int, chunk: int, registers: Array, rows: int, results: Array) -> None:
        if summing:
            outputs = results.shape[1]
            for output in range(outputs):
                add_up(registers, outputs + output, min(PARTIAL_SUMS, rows), results, program, output, chunk)

    return run, finish


def loss_key(loss: Loss | None) -> str:
    traced = loss and trace(loss, [FLOAT] * 3, columns=True)
    if loss and not traced:
        raise InputError("a loss must be pointwise NumPy arithmetic, with np.where in place of `if`")
    return str(traced and traced.formula().key)
