"""Splitting a program into what runs once for each stroke of a layer and what runs for each pixel."""

from typing import Any, NamedTuple

import numpy as np

from ...compiling.cache import brief_kernel, plain_kernel
from ...language.language import Language
from ...language.painting import OUTPUTS, WITH_FOCUS
from ...programs.program import INPUT, REGISTER, UNIFORM, Ints, Program, as_table, canonical
from ...programs.schedule import Code, assign_registers
from ..settings.declarations import Settings
from .terminals import CANVAS_TERMINALS, OPACITY_TERMINAL
from .vocabulary import ALL_OUTPUTS, ALL_TERMINALS, FOR_ALL_LAYERS, FOR_EACH_LAYER

# The registers of the pixels' code, after its three outputs. TEXTURE is three more values from the brush.
OPACITY, TEXTURE, CANVAS, RESERVED_REGISTERS = 3, 4, 7, 11
# The outputs of a layer's code. The values that the pixels' code reads as uniforms follow them.
STROKE_OUTPUTS = (*(f"plain {name}" for name in OUTPUTS), *FOR_ALL_LAYERS, *FOR_EACH_LAYER)
FIRST_UNIFORM = len(STROKE_OUTPUTS)
_OUTPUTS, _SHARED, _OWN, _RED = len(ALL_OUTPUTS), len(OUTPUTS) + len(FOR_ALL_LAYERS), len(FOR_EACH_LAYER), 3


class SplitProgram(NamedTuple):
    """`strokes` has a program for each layer that was asked for."""

    strokes: Code
    uniforms: int
    pixel: Code
    pixel_terminals: Ints


def pixel_leaves(settings: Settings) -> Ints:
    """Return, for each terminal, the row that reads it at a pixel; UNIFORM if a stroke has one value."""
    leaves = np.array([(UNIFORM, terminal) for terminal in range(len(ALL_TERMINALS))], np.int32)
    if settings.read_photo == "pixel":
        leaves[: len(WITH_FOCUS)][[name not in ("luminance", "constant") for name in WITH_FOCUS], 0] = INPUT
    leaves[OPACITY_TERMINAL] = REGISTER, OPACITY
    leaves[CANVAS_TERMINALS] = [(REGISTER, CANVAS + channel) for channel in range(3)]
    return leaves


@plain_kernel
def _split(table: Ints, leaves: Ints, arities: Ints, layers: int) -> tuple[Ints, Any, int, Ints, Ints]:
    """Return the layers' tables in one and their sizes, the number of uniforms, and the pixels' part."""
    nodes = len(table) - _OUTPUTS
    varies = np.full(nodes, False, np.bool_)
    for row in range(nodes):
        varies[row] = table[row, 0] == INPUT and leaves[table[row, 1], 0] != UNIFORM
        for argument in range(arities[table[row, 0]] if table[row, 0] >= 0 else 0):
            varies[row] |= varies[table[row, 1 + argument]]

    graph, needed = table.copy(), np.full(nodes, False, np.bool_)
    roots, count = np.empty(FIRST_UNIFORM + nodes, np.int32), 0
    terminals, terminal_count = np.empty(len(leaves), np.int32), 0
    colors = table[nodes + _RED : nodes + _RED + 3, 1].copy()
    for row in colors:
        needed[row] = True
    for row in range(nodes - 1, -1, -1):
        if needed[row] and not varies[row]:
            graph[row] = 0
            graph[row, 0], graph[row, 1], roots[FIRST_UNIFORM + count] = UNIFORM, count, row
            count += 1
        elif needed[row] and table[row, 0] == INPUT:
            terminal = terminals[terminal_count] = table[row, 1]
            graph[row, 0], graph[row, 1] = leaves[terminal, 0], leaves[terminal, 1]
            terminal_count += 1
        elif needed[row]:
            for argument in range(arities[table[row, 0]]):
                needed[table[row, 1 + argument]] = True
    strokes = np.empty((layers * (nodes + FIRST_UNIFORM + count), table.shape[1]), np.int32)
    sizes, written = np.empty(layers, np.int64), 0
    for layer in range(layers):
        for output in range(FIRST_UNIFORM):
            roots[output] = table[nodes + output + (layer * _OWN if output >= _SHARED else 0), 1]
        own = canonical(table.copy(), roots[: FIRST_UNIFORM + count], arities)
        for row in range(len(own)):
            for column in range(own.shape[1]):
                strokes[written + row, column] = own[row, column]
        sizes[layer], written = own.nbytes, written + len(own)
    return strokes[:written], sizes, count, canonical(graph, colors, arities), terminals[:terminal_count]


@brief_kernel
def _stages(table: Ints, leaves: Ints, arities: Ints, layers: int, for_card: bool) -> tuple[Any, ...]:
    strokes, sizes, uniforms, pixel, terminals = _split(table, leaves, arities, layers)
    code, starts, constants, registers = assign_registers(
        strokes, sizes, arities, FIRST_UNIFORM + uniforms, np.bool_(False)
    )
    sizes[0] = pixel.nbytes
    pixel_code = assign_registers(pixel, sizes[:1], arities, np.int64(RESERVED_REGISTERS), for_card)
    return (code, starts, constants.astype(np.float32), registers), uniforms, pixel_code, terminals


def split_program(
    program: Program, language: Language, leaves: Ints, layers: int, for_card: bool
) -> SplitProgram:
    """Strokes are planned on the CPU, whatever paints their pixels."""
    strokes, uniforms, pixel, terminals = _stages(
        as_table(program, language), leaves, language.arities, layers, for_card
    )
    return SplitProgram(Code(*strokes), uniforms, Code(*pixel), terminals)
