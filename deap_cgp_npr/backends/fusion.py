"""Two arithmetic instructions as one, for the CPU.

A sum or a product takes as long as its loads and its store, so a pair that keeps the first result
out of memory takes a third less.
"""

import itertools

import numpy as np

from ..compiling.cache import plain_kernel
from ..compiling.symbols import Symbol
from ..programs.program import Ints
from ..programs.schedule import IN_REGISTER, IN_STEADY_REGISTER
from .instructions import Instruction, Instructions

_MOST_FUSED = 4


def _pair(first: Instruction, second: Instruction, side: int) -> Instruction:
    def both(a: Symbol, b: Symbol, other: Symbol) -> Symbol:
        result = first.function(a, b)
        return second.function(other, result) if side else second.function(result, other)

    return Instruction(f"{first.key} {second.key} {side}", 3, both)


def fused_instructions(instructions: Instructions) -> tuple[Instructions, Ints]:
    """Return the pairs, and their opcodes by the first's, the second's, and the first's side; else 0.

    The pairs' opcodes follow that of the copy.
    """
    cheap = [(opcode, each) for opcode, each in enumerate(instructions) if each and each.cheap][:_MOST_FUSED]
    pairs: list[Instruction] = []
    opcodes = np.zeros((len(instructions) + 1, len(instructions) + 1, 2), np.int32)
    for (first_opcode, first), (second_opcode, second), side in itertools.product(cheap, cheap, (0, 1)):
        opcodes[first_opcode, second_opcode, side] = len(instructions) + 1 + len(pairs)
        pairs.append(_pair(first, second, side))
    return tuple(pairs), opcodes


@plain_kernel
def fuse(
    code: Ints, starts: Ints, arities: Ints, opcodes: Ints, reserved: int, registers: int
) -> tuple[Ints, Ints]:
    """Return the instructions and starts, with each result that only the next instruction uses fused."""
    # Whether an instruction's result is read after the one that follows it.
    lasts, live = np.full(len(code), False, np.bool_), np.full(registers, False, np.bool_)
    for row in range(len(code) - 1, 0, -1):
        live[code[row, 1] >> 2] = False
        lasts[row - 1] = live[code[row - 1, 1] >> 2] or code[row - 1, 1] < 4 * reserved
        for place in range(arities[code[row, 0]] if code[row, 0] < len(arities) else 1):
            operand = code[row, 2 + place]
            if operand & 3 == IN_REGISTER or operand & 3 == IN_STEADY_REGISTER:
                live[operand >> 2] = True

    fused = np.full((len(code), max(5, code.shape[1])), 0, np.int32)
    new_starts, written = np.full(len(starts), 0, np.int32), 0
    for program in range(len(starts) - 1):
        row, end = starts[program], starts[program + 1]
        while row < end:
            for column in range(code.shape[1]):
                fused[written, column] = code[row, column]
            result, a, b = code[row, 1], code[row, 2], code[row, 3]
            if row + 1 < end and not lasts[row] and result & 3 == IN_REGISTER:
                destination, left, right = code[row + 1, 1], code[row + 1, 2], code[row + 1, 3]
                opcode = opcodes[code[row, 0], code[row + 1, 0], int(right == result)]
                # The pair's result may take a register that the first has freed, but a steady one
                # is read again at every step.
                steady = destination + IN_STEADY_REGISTER
                if opcode and (left == result) != (right == result) and a != steady and b != steady:
                    fused[written, 0], fused[written, 1] = opcode, destination
                    fused[written, 4] = left if right == result else right
                    row += 1
            row, written = row + 1, written + 1
        new_starts[program + 1] = written
    return fused[:written], new_starts
