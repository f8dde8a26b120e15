"""Running one program over one chunk of a data set: the same source for the CPU and CUDA.

Errors are summed in an order that neither the target nor the threads can change: point p joins
partial sum p % 64, and a chunk's partial sums are then added in float64.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ..compiling.cache import Kernel
from ..compiling.memory import Lanes
from ..compiling.symbols import clamp
from ..compiling.target import Target
from ..language.builtin import Value
from .instructions import Instructions
from .interpreter import interpreter

CHUNK = 4096
PARTIAL_SUMS = 64

Loss = Callable[[Value, Value], Value]


class Data(NamedTuple):
    """A row of `columns` for each of the inputs and then for each wanted output, padded with NaN."""

    columns: Any
    rows: int
    inputs: int


def chunk_functions(
    instructions: Instructions, loss: Loss | None, target: Target, pairs: Instructions = ()
) -> tuple[Kernel, Kernel]:
    """Return `run`, for every thread, and `finish`, for one thread when all have run.

    Without a loss, `results[program, output]` gets the values. With one, it gets a sum for each chunk.
    """
    execute = interpreter(instructions, target, pairs)
    tile, stride, threads = target.tile, target.stride, target.threads
    summing = loss is not None

    @target.lanewise
    def deliver(
        registers: Any,
        slot: Any,
        data: Any,
        at: Any,
        results: Any,
        program: Any,
        output: Any,
        outputs: Any,
        wanted_row: Any,
    ) -> None:
        value = registers[Lanes(output * tile + slot)]
        if results.dtype.kind == "i":
            # The padding is NaN, which no integer can hold.
            results[program, output, Lanes(at)] = clamp(value, 0, 2**24).astype(results.dtype)
        elif loss is None:
            # NaN's sign and payload differ between processors.
            results[program, output, Lanes(at)] = np.where(np.isnan(value), np.nan, value)
        else:
            wanted = data[wanted_row, Lanes(at)]
            total = Lanes((outputs + output) * tile + (slot & (PARTIAL_SUMS - 1)))
            registers[total] = registers[total] + np.where(np.isnan(wanted), 0, loss(value, wanted))

    @target.function
    def run(
        program: int,
        chunk: int,
        lane: int,
        registers: Any,
        code: Any,
        starts: Any,
        constants: Any,
        data: Any,
        rows: int,
        inputs: int,
        results: Any,
    ) -> None:
        outputs = results.shape[1]
        if summing:
            for output in range(outputs):
                for slot in range(lane, PARTIAL_SUMS, threads):
                    registers[(outputs + output) * tile + slot] = 0
        for at in range(chunk * CHUNK, min(rows, (chunk + 1) * CHUNK), tile):
            steps = (min(tile, rows - at) + stride - 1) // stride
            execute(
                starts[program],
                starts[program + 1],
                code,
                registers,
                lane,
                data,
                at + lane,
                constants,
                0,
                steps,
            )
            for output in range(outputs):
                wanted_row = inputs + output % (len(data) - inputs) if summing else 0
                for step in range(steps):
                    slot = lane + step * stride
                    deliver(registers, slot, data, at + slot, results, program, output, outputs, wanted_row)

    @target.function
    def finish(program: int, chunk: int, registers: Any, results: Any) -> None:
        if summing:
            outputs = results.shape[1]
            for output in range(outputs):
                total = 0.0
                for slot in range(PARTIAL_SUMS):
                    total += np.float64(registers[(outputs + output) * tile + slot])
                results[program, output, chunk] = total

    return run, finish


def chunk_key(instructions: Instructions, loss: Loss | None, dtype: np.dtype[Any]) -> str:
    return f"{instructions} {loss and (loss.__module__, loss.__name__)} {dtype}"
