"""Summing a genome's errors from inside a kernel, with the kernels that `Evaluator.sums` runs.

A scorer is `score(genes, likely, layout, data, sums)`. It sets a sum for each output, or a negative one
where only Python can tell. `likely` lists nodes that are likely to be active, in order.
"""

import functools
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..backends.chunks import CHUNK, Data
from ..backends.evaluator import Evaluator
from ..backends.gates import are_bits
from ..backends.packed import Bits, counter
from ..compiling.cache import Kernel, kernel, lean_kernel, named
from ..compiling.calls import call_kernel
from ..compiling.target import CPU
from ..programs.program import OUTPUT, Floats, Ints, write_constant
from ..programs.schedule import Code, assign_registers
from .genes import Genes, GridLayout, lower
from .genome import Genome


class Circuit(NamedTuple):
    """A truth table, and room for one genome's Program table and its values."""

    bits: Bits
    values: NDArray[np.int64]
    table: Ints
    row_of: Ints
    path: Ints


class Interpreted(NamedTuple):
    """A data set, and the addresses of the kernel that runs code over it and of its interpreter."""

    data: Data
    run_jobs: int
    interpreter: int


@CPU.function
def _append(address: int, size: int, genes: Genes, layout: GridLayout, circuit: Circuit) -> int:
    """Put the node in the table, after any of its sources that are not there yet; return the new size."""
    table, row_of, path, depth = circuit.table, circuit.row_of, circuit.path, 1
    path[0] = address
    while depth:
        first = (path[depth - 1] - layout.terminals) * layout.node_genes
        table[size] = 0
        table[size, 0] = genes[first]
        for column in range(1, 1 + layout.arities[table[size, 0]]):
            table[size, column] = row_of[int(genes[first + column])]
            if table[size, column] < 0:
                path[depth] = genes[first + column]
                depth += 1
                break
        else:
            depth -= 1
            row_of[path[depth]] = size
            size += 1
    return size


@functools.cache
def _circuit_scorer(arity: int, tile_words: int) -> Kernel:
    count = counter(arity, tile_words)

    def score_circuit(genes: Genes, likely: Ints, layout: GridLayout, circuit: Circuit, sums: Floats) -> None:
        # Finding a child's active nodes would take longer than running the few that it no longer needs.
        table, row_of, size = circuit.table, circuit.row_of, layout.terminals
        row_of[size:] = -1
        for row in range(len(layout.terminal_rows), size):
            write_constant(table[row], genes[layout.first_constant + row - len(layout.terminal_rows)])
        for node in likely:
            # Unsigned indices spare the test for one that counts from the end.
            first, row, missing = np.uint64(node * (1 + arity)), table[np.uint64(size)], 0
            row[0] = np.int32(genes[first])
            for column in range(1, 1 + arity):
                source = row[column] = row_of[np.uint32(genes[first + np.uint64(column)])]
                missing |= source
            if missing >= 0:
                row_of[np.uint64(layout.terminals + node)] = size
                size += 1
            else:
                size = _append(layout.terminals + node, size, genes, layout, circuit)
        for gene in range(layout.first_output, layout.first_constant):
            if row_of[int(genes[gene])] < 0:
                size = _append(int(genes[gene]), size, genes, layout, circuit)
        for gene in range(layout.first_output, layout.first_constant):
            table[size, 0], table[size, 1] = OUTPUT, row_of[int(genes[gene])]
            size += 1
        count(table[:size], circuit.bits, circuit.values, sums)

    return lean_kernel(named(score_circuit, f"{arity} {tile_words}"))


@kernel
def _score_interpreted(
    genes: Genes, likely: Ints, layout: GridLayout, given: Interpreted, sums: Floats
) -> None:
    table = lower(genes, layout)
    sizes, (columns, _, rows) = np.full(1, table.nbytes, np.int64), given.data
    chunks = -(-rows // CHUNK)
    code, starts, constants, counts = assign_registers(table, sizes, layout.arities, 2 * len(sums), False)
    uniforms, results = constants.astype(columns.dtype), np.empty((1, len(sums), chunks))
    runnable = given.interpreter, Code(code, starts, uniforms, counts)
    call_kernel(given.run_jobs, (0, chunks, runnable, given.data, 1.0, results))
    for output in range(len(sums)):
        sums[output] = 0.0
        for each in results[0, output]:
            sums[output] += each


def scorer_for(evaluator: Evaluator, genome: Genome) -> tuple[Kernel, Circuit | Interpreted]:
    """Return a scorer for genomes like this one, and its data."""
    grid, packed = genome.grid, evaluator.packed
    if packed and not grid.scaled and are_bits(genome.genes[grid.first_constant :]):
        addresses = grid.terminals + grid.nodes
        table = np.zeros((addresses + grid.outputs, grid.terminal_rows.shape[1]), np.int32)
        table[: len(grid.terminal_rows)] = grid.terminal_rows
        row_of, path = np.arange(addresses, dtype=np.int32), np.zeros(grid.nodes + 1, np.int32)
        circuit = Circuit(packed.bits, packed.workspace(addresses), table, row_of, path)
        return _circuit_scorer(*packed.shape), circuit
    cpu = evaluator.on_cpu
    return _score_interpreted, Interpreted(cpu.data, cpu.address(), cpu.interpreter)
