"""Splitting a program into what runs once for each stroke and what runs for each pixel."""

from typing import NamedTuple

import numpy as np

from ..compiling.cache import kernel
from ..language.language import Language
from ..language.painting import OUTPUTS, WITH_FOCUS
from ..programs.program import INPUT, REGISTER, UNIFORM, Ints, Program, as_table, canonical
from ..programs.schedule import Code, schedule
from .settings import Settings
from .strokes import CANVAS, OPACITY, RESERVED_REGISTERS
from .terminals import CANVAS_TERMINALS, OPACITY_TERMINAL

_GEOMETRY, _OUTPUTS = 3, len(OUTPUTS)


class Stages(NamedTuple):
    """`stroke` gives scale, rotation, brush, and then the values that `pixel` reads as uniforms."""

    stroke: Code
    stroke_outputs: int
    pixel: Code
    stroke_terminals: Ints
    pixel_terminals: Ints


def pixel_leaves(settings: Settings) -> Ints:
    """Return, for each terminal, the row that reads it at a pixel; UNIFORM if a stroke has one value."""
    leaves = np.array([(UNIFORM, terminal) for terminal in range(len(WITH_FOCUS))], np.int32)
    if settings.read_photo == "pixel":
        leaves[[name not in ("luminance", "constant") for name in WITH_FOCUS], 0] = INPUT
    leaves[OPACITY_TERMINAL] = REGISTER, OPACITY
    leaves[CANVAS_TERMINALS] = [(REGISTER, CANVAS + channel) for channel in range(3)]
    return leaves


@kernel
def _split(table: Ints, leaves: Ints, arities: Ints) -> tuple[Ints, int, Ints, Ints, Ints]:
    nodes = len(table) - _OUTPUTS
    varies = np.zeros(nodes, np.bool_)
    for row in range(nodes):
        varies[row] = table[row, 0] == INPUT and leaves[table[row, 1], 0] != UNIFORM
        for argument in range(arities[table[row, 0]] if table[row, 0] >= 0 else 0):
            varies[row] |= varies[table[row, 1 + argument]]

    graph, needed = table.copy(), np.zeros(nodes, np.bool_)
    roots, count = np.empty(nodes + _GEOMETRY, np.int32), _GEOMETRY
    terminals, terminal_count = np.empty(len(leaves), np.int32), 0
    for output in range(_GEOMETRY):
        roots[output] = table[nodes + output, 1]
        needed[table[nodes + _GEOMETRY + output, 1]] = True
    for row in range(nodes - 1, -1, -1):
        if needed[row] and not varies[row]:
            graph[row] = 0
            graph[row, 0], graph[row, 1], roots[count] = UNIFORM, count, row
            count += 1
        elif needed[row] and table[row, 0] == INPUT:
            terminal = terminals[terminal_count] = table[row, 1]
            graph[row, 0], graph[row, 1] = leaves[terminal, 0], leaves[terminal, 1]
            terminal_count += 1
        elif needed[row]:
            for argument in range(arities[table[row, 0]]):
                needed[table[row, 1 + argument]] = True
    stroke = canonical(table.copy(), roots[:count], arities)
    pixel = canonical(graph, table[nodes + _GEOMETRY :, 1].copy(), arities)
    stroke_terminals = np.array([row[1] for row in stroke if row[0] == INPUT])
    return stroke, count, pixel, stroke_terminals, terminals[:terminal_count]


def stages(program: Program, language: Language, leaves: Ints) -> Stages:
    stroke, outputs, pixel, *terminals = _split(as_table(program, language), leaves, language.arities)
    return Stages(
        schedule([Program(stroke.tobytes())], language, outputs, np.float32),
        outputs,
        schedule([Program(pixel.tobytes())], language, RESERVED_REGISTERS, np.float32),
        *terminals,
    )
