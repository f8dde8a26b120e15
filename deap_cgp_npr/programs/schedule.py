"""Giving Programs registers, which turns them into the code that the interpreter runs.

An instruction is a row: opcode, destination, operands. Each but the opcode is `4 * index + kind`.
Output k is left in register k. The opcode after a language's last one copies its operand.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ..compiling.cache import plain_kernel
from ..compiling.target import CPU
from ..language.language import Language
from .program import CONSTANT, INPUT, OUTPUT, UNIFORM, Floats, Ints, Longs, Programs, read_constant, stack

# The last two kinds are the same at every point; a steady register holds only its first step.
IN_REGISTER, IN_INPUTS, IN_UNIFORMS, IN_STEADY_REGISTER = range(4)
# A card's code has no steady registers. There, a result that only the next instruction reads is not stored.
IN_HAND = IN_STEADY_REGISTER


class Code(NamedTuple):
    """A batch of programs. Program p is `instructions[starts[p]:starts[p + 1]]`."""

    instructions: Ints
    starts: Ints
    constants: NDArray[Any]  # (count, 1): the uniforms, for programs that have constants
    registers: Ints  # how many each program needs


@CPU.function
def _note_uses(tables: Ints, arities: Ints, base: int, end: int, operand: Ints, last_use: Ints) -> int:
    """Note each node's last reader, and give output k register k. Return the row of the first output."""
    first_output = end
    while tables[first_output - 1, 0] == OUTPUT:
        first_output -= 1
    for row in range(base, first_output):
        for argument in range(arities[tables[row, 0]] if tables[row, 0] >= 0 else 0):
            last_use[base + tables[row, 1 + argument]] = row
    for row in range(first_output, end):
        operand[base + tables[row, 1]] = 4 * (row - first_output)
        last_use[base + tables[row, 1]] = row
    return first_output


@plain_kernel
def assign_registers(
    tables: Ints, sizes: Longs, arities: Ints, reserved: int, for_card: bool
) -> tuple[Ints, Ints, Floats, Ints]:
    """Return the fields of `Code` for stacked `tables`, of those `sizes` in bytes, by linear scan.

    Each operation in turn takes a free register from `reserved` on, and frees those that it reads last.
    """
    rows, width = tables.shape
    # An operand that is not used is then the cheapest for a card to fetch.
    instructions = np.full((rows, width + 1), IN_HAND * for_card, np.int32)
    starts, registers = np.full(len(sizes) + 1, 0, np.int32), np.full(len(sizes), 0, np.int32)
    constants, free = np.full((rows + 1, 1), 0, np.float64), np.empty(rows, np.int32)
    operand, last_use = np.full(rows, -1, np.int32), np.full(rows, 0, np.int32)
    written, constant_count, base = 0, 0, 0
    for program, size in enumerate(sizes):
        end = base + size // (4 * width)
        first_output = _note_uses(tables, arities, base, end, operand, last_use)
        free_count, fresh = 0, reserved
        for row in range(base, first_output):
            kind, index = tables[row, 0], tables[row, 1]
            if kind == CONSTANT:
                constants[constant_count, 0] = read_constant(tables[row])
                operand[row] = 4 * constant_count + IN_UNIFORMS
                constant_count += 1
            elif kind < 0:
                place = IN_INPUTS if kind == INPUT else IN_UNIFORMS if kind == UNIFORM else IN_REGISTER
                operand[row] = 4 * index + place
            else:
                following = row + 1
                while for_card and following < first_output and tables[following, 0] < 0:
                    following += 1
                # Taken before the arguments' registers are freed, since a steady one is read at every step.
                if operand[row] < 0 and for_card and last_use[row] == following:
                    operand[row], last_use[row] = IN_HAND, -1
                elif operand[row] < 0 and free_count:
                    free_count -= 1
                    operand[row] = free[free_count]
                elif operand[row] < 0:
                    operand[row] = 4 * fresh
                    fresh += 1
                steady = operand[row] >= 4 * reserved and not for_card
                for argument in range(arities[kind]):
                    source = base + tables[row, 1 + argument]
                    instructions[written, 2 + argument] = operand[source]
                    steady &= operand[source] & 3 >= IN_UNIFORMS
                    if last_use[source] == row and tables[source, 0] >= 0:
                        free[free_count], last_use[source] = operand[source] & ~3, -1
                        free_count += 1
                operand[row] += IN_STEADY_REGISTER * steady
                instructions[written, 0], instructions[written, 1] = kind, operand[row]
                written += 1

        for row in range(first_output, end):
            source = operand[base + tables[row, 1]]
            if source != 4 * (row - first_output):
                instructions[written, 0], instructions[written, 1] = len(arities), 4 * (row - first_output)
                instructions[written, 2] = source
                written += 1
        starts[program + 1], registers[program], base = written, fresh, end
    return instructions[:written], starts, constants[: constant_count + 1], registers


def as_code(fields: tuple[Ints, Ints, Floats, Ints], dtype: DTypeLike) -> Code:
    instructions, starts, constants, registers = fields
    if dtype != np.float64:
        with np.errstate(over="ignore"):
            constants = constants.astype(dtype)
    return Code(instructions, starts, constants, registers)


def schedule(
    programs: Programs, language: Language, reserved: int, dtype: DTypeLike, for_card: bool = False
) -> Code:
    """Return code for the programs, with temporaries from register `reserved` on."""
    return as_code(assign_registers(*stack(programs, language), language.arities, reserved, for_card), dtype)
