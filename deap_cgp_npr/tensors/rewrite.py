"""Rewriting colours and warps away, so that a program on a grid is pointwise like any other.

A colour becomes one of its values in each channel. `warp(image, a, b)` becomes `image` with the
nearest grid point's coordinates in place of its inputs. What the channels share is merged again.
"""

import numpy as np
from numpy.typing import NDArray

from ..compiling.cache import plain_kernel
from ..programs.program import INPUT, Floats, Ints, canonical, write_constant

# Positions in the array of opcodes, which is in the order of `tensor.HELPERS`, and then warp.
_COLOR, _STRETCH, _INDEX, _COORDINATE, _LEVEL, _PIXEL, _WARP = range(7)
# What the outputs become: themselves, 8-bit levels, or one packed pixel.
VALUES, LEVELS, PIXELS = range(3)
_SAME_AS = -100
# The number of rows in use, in an array so that the parts of the kernel can change it.
_Counter = NDArray[np.int64]
_Grid = tuple[Ints, Ints, Floats, Floats]


@plain_kernel
def _add(graph: Ints, size: _Counter, opcode: int, a: int, b: int, c: int) -> int:
    graph[size[0]] = 0
    graph[size[0], 0], graph[size[0], 1], graph[size[0], 2], graph[size[0], 3] = opcode, a, b, c
    size[0] += 1
    return size[0] - 1


@plain_kernel
def _request(
    graph: Ints, size: _Counter, known: dict[int, int], waiting: list[int], row: int, scope: int
) -> int:
    """Return the node for a row of the table in a scope, to be filled in later."""
    key = scope << 32 | row
    if key not in known:
        known[key] = _add(graph, size, _SAME_AS, 0, 0, 0)
        waiting.append(key)
    return known[key]


@plain_kernel
def _nearest_point(graph: Ints, size: _Counter, opcodes: Ints, place: int, axis: int) -> int:
    """Return a node for the coordinate of the grid point that is nearest to the node `place` on that axis."""
    start, density, last, spacing = 5 * axis + 1, 5 * axis + 2, 5 * axis + 3, 5 * axis + 4
    place = _add(graph, size, opcodes[_STRETCH], place, start, density)
    place = _add(graph, size, opcodes[_INDEX], place, last, 0)
    return _add(graph, size, opcodes[_COORDINATE], place, spacing, start)


@plain_kernel
def _skip_aliases(graph: Ints, roots: Ints, arities: Ints) -> None:
    """Point every argument and root past the nodes that only stand for another."""
    for node in range(len(graph)):
        for argument in range(1, 1 + (arities[graph[node, 0]] if graph[node, 0] >= 0 else 0)):
            while graph[graph[node, argument], 0] == _SAME_AS:
                graph[node, argument] = graph[graph[node, argument], 1]
    for channel in range(len(roots)):
        while graph[roots[channel], 0] == _SAME_AS:
            roots[channel] = graph[roots[channel], 1]


@plain_kernel
def rewrite(table: Ints, grid: _Grid, channels: int, form: int, limit: int) -> Ints:
    """Return the table with an output for each channel, or no rows if it grows past `limit`.

    `grid` holds the language's arities; the helpers' opcodes; a row for each axis with its input, start,
    points to a unit, last index and spacing; and the value of level 0 with the levels to a unit.
    """
    arities, opcodes, axes, shades = grid
    rank = len(axes)
    graph = np.empty((limit + 16 * (rank + table.shape[1]), table.shape[1]), np.int32)
    size = np.full(1, 0, np.int64)
    for value in np.concatenate((axes.ravel(), shades)):
        write_constant(graph[_add(graph, size, 0, 0, 0, 0)], value)
    # A scope is a channel and the node that stands for each input.
    scopes = [np.arange(size[0] - 1, size[0] + rank) for _ in range(channels)]
    for column in range(rank):
        _add(graph, size, INPUT, column, 0, 0)
    known, waiting = {-1: -1}, [-1]
    roots = np.empty(channels, np.int32)
    for channel in range(channels):
        scopes[channel][0] = channel
        roots[channel] = _request(graph, size, known, waiting, np.int64(table[-1, 1]), channel)

    while len(waiting) > 1:
        if size[0] > limit:
            return graph[:0]
        key = waiting.pop()
        node, row, scope = known[key], table[key & 0xFFFFFFFF], key >> 32
        if row[0] == INPUT:
            graph[node, 1] = scopes[scope][1 + row[1]]
        elif row[0] < 0:
            for column in range(len(row)):
                graph[node, column] = row[column]
        elif row[0] == opcodes[_COLOR]:
            graph[node, 1] = _request(graph, size, known, waiting, np.int64(row[1 + scopes[scope][0]]), scope)
        elif row[0] == opcodes[_WARP]:
            inner = scopes[scope].copy()
            for axis in range(rank):
                place = _request(graph, size, known, waiting, np.int64(row[2 + axis]), scope)
                inner[1 + int(axes[axis, 0])] = _nearest_point(graph, size, opcodes, place, axis)
            scopes.append(inner)
            graph[node, 1] = _request(graph, size, known, waiting, np.int64(row[1]), len(scopes) - 1)
        else:
            graph[node, 0] = row[0]
            for argument in range(1, 1 + arities[row[0]]):
                graph[node, argument] = _request(graph, size, known, waiting, np.int64(row[argument]), scope)

    for channel in range(channels if form != VALUES else 0):
        roots[channel] = _add(graph, size, opcodes[_LEVEL], roots[channel], axes.size, axes.size + 1)
    if form == PIXELS:
        roots[0] = _add(graph, size, opcodes[_PIXEL], roots[0], roots[1], roots[2])
    _skip_aliases(graph[: size[0]], roots, arities)
    return canonical(graph[: size[0]], roots[: 1 if form == PIXELS else channels], arities)
