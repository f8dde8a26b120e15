"""Programs of gates over a truth table, with 64 rows in each word."""

import dataclasses
import functools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..compiling.cache import Kernel, lean_kernel, named
from ..compiling.memory import Lanes, Memory
from ..compiling.symbols import INT32, INT64, SCALAR_TYPES, Symbol
from ..compiling.target import CPU
from ..language.language import Language
from ..programs.program import INPUT, Floats, Ints, Longs, Programs, stack
from .cpu import aligned
from .threads import spread

_WORDS = dataclasses.replace(CPU, width=8)
# In words: one vector for a small table, and else what keeps a program of a hundred gates in L1.
_SMALL_TILE, _LARGE_TILE = _WORDS.width, 32
_SECONDS_PER_WORD = 2e-10
# The upper half of the float64 1.
_ONE = 0x3FF00000


class Bits(NamedTuple):
    """A truth table in `(tiles, columns, words)`: its inputs, its outputs, and which bits are rows at all."""

    columns: Longs
    inputs: int
    gates: Longs


def _pack(columns: Sequence[NDArray[Any]]) -> Longs:
    words = -(-len(columns[0]) // 64)
    tile = _SMALL_TILE if words <= 2 * _SMALL_TILE else _LARGE_TILE
    tiles = -(-words // tile)
    packed = aligned(tiles * len(columns) * tile, np.empty(0, np.int64)).reshape(tiles, -1, tile)
    for number, column in enumerate(columns):
        bits = np.packbits(column == 1)
        packed[:, number] = np.pad(bits, (0, 8 * tiles * tile - len(bits))).view(np.int64).reshape(tiles, -1)
    return packed


def _sum_of_products(terms: Sequence[Symbol], arguments: Sequence[Symbol]) -> Symbol:
    if not arguments:
        return terms[0]
    without, with_first = (_sum_of_products(terms[start::2], arguments[1:]) for start in (0, 1))
    return without ^ (with_first & arguments[0])


def _ones(vectors: Sequence[Symbol]) -> Symbol:
    trace, kind = vectors[0].trace, f"v{_WORDS.width}i64"
    each_count = (trace.call(f"llvm.ctpop.{kind}", each.value.type, each.value) for each in vectors)
    counts: Any = sum(Symbol(trace, each, INT64) for each in each_count)
    total = trace.call(f"llvm.vector.reduce.add.{kind}", SCALAR_TYPES[INT64], counts.value)
    return Symbol(trace, total, INT64).astype(INT32)


@functools.cache
def counter(arity: int, tile_words: int) -> Kernel:
    """Return `count(table, bits, values, sums)`, for gates of up to that many arguments.

    It sets each output's number of wrong bits, or -1 for all if the Program table has a constant that
    is no bit. `values` is what `PackedData.workspace` gives.
    """
    steps = range(0, tile_words, _WORDS.width)

    def at(row: Symbol, step: int) -> Lanes:
        return Lanes(row.astype(INT64) * tile_words + step)

    @_WORDS.lanewise
    def load(values: Memory, row: Symbol, columns: Memory, tile: Symbol, column: Symbol) -> None:
        for step in steps:
            values[at(row, step)] = columns[tile, column, Lanes(step)]

    @_WORDS.lanewise
    def fill(values: Memory, row: Symbol, word: Symbol) -> None:
        for step in steps:
            values[at(row, step)] = word.astype(INT64)

    @_WORDS.lanewise
    def apply(values: Memory, row: Symbol, table: Memory, gates: Memory) -> None:
        terms = [gates[table[row, 0], term] for term in range(2**arity)]
        sources = [table[row, 1 + place] for place in range(arity)]
        for step in steps:
            values[at(row, step)] = _sum_of_products(terms, [values[at(each, step)] for each in sources])

    @_WORDS.lanewise
    def count_wrong(values: Memory, row: Symbol, columns: Memory, tile: Symbol, column: Symbol) -> Symbol:
        wrong = [values[at(row, step)] ^ columns[tile, column, Lanes(step)] for step in steps]
        is_row = [columns[tile, columns.size(1) - 1, Lanes(step)] for step in steps]
        return _ones([a & b for a, b in zip(wrong, is_row, strict=True)])

    @CPU.function
    def count(table: Ints, bits: Bits, values: Longs, sums: Floats) -> None:
        nodes, wanted = len(table) - len(sums), bits.columns.shape[1] - bits.inputs - 1
        sums[:] = 0
        for tile in range(len(bits.columns)):
            for row in range(nodes):
                if table[row, 0] >= 0:
                    apply(values, row, table, bits.gates)
                elif table[row, 0] == INPUT:
                    load(values, row, bits.columns, tile, table[row, 1])
                elif table[row, 1] == 0 and (table[row, 2] == 0 or table[row, 2] == _ONE):
                    fill(values, row, -(table[row, 2] == _ONE))
                else:
                    sums[:] = -1
                    return
            for output in range(len(sums)):
                column = bits.inputs + output % wanted
                sums[output] += count_wrong(values, table[nodes + output, 1], bits.columns, tile, column)

    return count


@functools.cache
def _kernel(arity: int, tile_words: int) -> Kernel:
    count = counter(arity, tile_words)

    def count_each(tables: Ints, starts: Longs, bits: tuple[Any, ...], values: Longs, sums: Floats) -> None:
        for program in range(len(sums)):
            count(tables[starts[program] : starts[program + 1]], Bits(*bits), values, sums[program])

    return lean_kernel(named(count_each, f"{arity} {tile_words}"))


class PackedData:
    """Counts programs' wrong bits on `inputs` and `wanted` outputs of 0 and 1, given `gates_of` the set."""

    def __init__(self, language: Language, gates: Longs, inputs: NDArray[Any], wanted: NDArray[Any]) -> None:
        self.language = language
        self.bits = Bits(_pack([*inputs, *wanted, np.ones(wanted.shape[1])]), len(inputs), gates)
        tiles, _, self._tile = self.bits.columns.shape
        # `shape` is what `counter` takes.
        self.words, self.shape = tiles * self._tile, (language.max_arity, self._tile)

    def workspace(self, rows: int) -> Longs:
        """Return room for the values of a Program table of up to that many rows."""
        return aligned(rows * self._tile, self.bits.gates[0])

    def wrong_bits(self, programs: Programs, outputs: int) -> Floats:
        """Return `(programs, outputs)` counts, as `counter` describes them."""
        tables, sizes = stack(programs, self.language)
        starts, sums = np.zeros(len(sizes) + 1, np.int64), np.empty((len(sizes), outputs))
        np.add.accumulate(sizes // tables.strides[0], out=starts[1:])
        kernel, longest = _kernel(*self.shape), max(map(len, programs)) // tables.strides[0]

        def work(first: int, last: int) -> None:
            # Numba reads a plain tuple's type much faster than a named one's.
            kernel(tables, starts[first:], tuple(self.bits), self.workspace(longest), sums[first:last])

        spread(work, len(programs), len(tables) * self.words * _SECONDS_PER_WORD)
        return sums
