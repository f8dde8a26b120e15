"""Compiled loops over a genome's genes. `choices` is `Grid.choices`."""

from typing import Any, NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray

from ..compiling.cache import kernel, lean_kernel, plain_kernel
from ..programs.program import Ints, canonical, write_constant

type Genes = NDArray[np.float64]
type Mask = NDArray[np.bool_]


class GridLayout(NamedTuple):
    """The sizes, offsets and tables of a `Grid`, as kernels take them."""

    arities: Ints
    choices: Ints
    terminal_rows: Ints
    terminals: int
    nodes: int
    node_genes: int
    outputs: int
    rows: int
    levels_back: int
    first_output: int
    first_constant: int
    first_offset: int
    length: int
    scaled: int
    add: int
    multiply: int


# A `GridLayout` as a plain tuple, which Python hands to a kernel in a third of the time.
type Fields = tuple[Any, ...]


@kernel
def first_invalid(genes: Genes, choices: Ints, terminals: int) -> int:
    """Return the position of a gene that holds none of its values, or -1."""
    for gene in range(len(choices)):
        value, count, skipped = genes[gene], choices[gene, 0], choices[gene, 1]
        in_range = (value >= 0) & (value < count + skipped) & (value == np.floor(value))
        if not in_range or terminals <= value < terminals + skipped:
            return gene
    return -1


@plain_kernel
def lower(genes: Genes, fields: Fields) -> Ints:
    """Return the Program table, or no rows if a gene is invalid."""
    layout = GridLayout(*fields)
    choices, terminal_rows, terminals = layout.choices, layout.terminal_rows, layout.terminals
    nodes, node_genes = layout.nodes, layout.node_genes
    if first_invalid(genes, choices, terminals) >= 0:
        return terminal_rows[:0].copy()
    outputs = genes[layout.first_output : layout.first_constant].astype(np.int32)
    scaled = len(outputs) * layout.scaled
    graph = np.full((terminals + nodes + 4 * scaled, terminal_rows.shape[1]), 0, np.int32)
    for row in range(len(terminal_rows)):
        for column in range(graph.shape[1]):
            graph[row, column] = terminal_rows[row, column]
    for constant in range(terminals - len(terminal_rows)):
        write_constant(graph[len(terminal_rows) + constant], genes[len(choices) + constant])
    for node in range(nodes):
        for column in range(node_genes):
            graph[terminals + node, column] = genes[node * node_genes + column]
    for output in range(scaled):
        row, pair = terminals + nodes + 4 * output, len(genes) - 2 * (scaled - output)
        write_constant(graph[row], genes[pair])
        write_constant(graph[row + 1], genes[pair + 1])
        graph[row + 2, 0], graph[row + 2, 1], graph[row + 2, 2] = layout.multiply, row + 1, outputs[output]
        graph[row + 3, 0], graph[row + 3, 1], graph[row + 3, 2] = layout.add, row, row + 2
        outputs[output] = row + 3 if genes[pair + 1] else row
    return canonical(graph, outputs, layout.arities)


@lean_kernel
def mark_active(active: Mask, reached: Mask, genes: Genes, layout: GridLayout) -> None:
    """Set which genes, and which addresses, reach an output. An invalid gene leads nowhere."""
    arities, terminal_rows, terminals = layout.arities, layout.terminal_rows, layout.terminals
    first_constant, first_offset = layout.first_constant, layout.first_offset
    for gene in range(len(active)):
        active[gene] = False
    for address in range(len(reached)):
        reached[address] = False
    active[first_offset:] = True
    for output, gene in enumerate(range(layout.first_output, first_constant)):
        # A gain of 0 cuts a scaled output off from its node.
        active[gene] = first_offset == len(genes) or genes[first_offset + 2 * output + 1] != 0
        if active[gene] and 0 <= genes[gene] < len(reached):
            reached[int(genes[gene])] = True
    for node in range(layout.nodes - 1, -1, -1):
        # Unsigned indices spare the test for one that counts from the end.
        if reached[np.uint64(terminals + node)]:
            first = np.uint64(node * layout.node_genes)
            active[first], function = True, np.uint64(np.int64(genes[first]))
            for place in range(arities[function] if function < len(arities) else 0):
                argument = first + np.uint64(1 + place)
                active[argument], source = True, np.uint64(np.int64(genes[argument]))
                if source < len(reached):
                    reached[source] = True
    for terminal in range(len(terminal_rows)):
        if reached[terminal] and terminal_rows[terminal, 0] >= 0:
            reached[terminal_rows[terminal, 1] : terminal_rows[terminal, 3] + 1] = True
    for gene in range(first_constant, first_offset):
        active[gene] = reached[terminals - first_offset + gene]


@kernel
def active_genes(genes: Genes, fields: Fields) -> Mask:
    layout = GridLayout(*fields)
    active, reached = np.empty(len(genes), np.bool_), np.empty(layout.terminals + layout.nodes, np.bool_)
    mark_active(active, reached, genes, layout)
    return active


@lean_kernel
def agree(genes: Genes, other: Genes, where: Mask) -> bool:
    differs = False
    for gene in range(len(genes)):
        differs |= where[gene] & (genes[gene] != other[gene])
    return not differs


@plain_kernel
def agree_where_active(genes: Genes, other: Genes, fields: Fields) -> bool:
    return agree(genes, other, active_genes(genes, fields))


STREAM_STEP = np.uint64(0x9E3779B97F4A7C15)


@kernel
def uniform(seed: int, index: int) -> float:
    """Return number `index` of the SplitMix64 stream of that seed, in 0..1."""
    bits = np.uint64(seed) + np.uint64(index + 1) * STREAM_STEP
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64((bits ^ (bits >> np.uint64(31))) >> np.uint64(11)) * 2.0**-53


@kernel
def _address(choice: int, skipped: int, terminals: int) -> int:
    return choice if choice < terminals else choice + skipped


@kernel
def draw_all(genes: Genes, choices: Ints, terminals: int, seed: int) -> None:
    for gene in range(len(choices)):
        genes[gene] = _address(int(uniform(seed, gene) * choices[gene, 0]), choices[gene, 1], terminals)


@lean_kernel
def change(genes: Genes, gene: int, choices: Ints, terminals: int, chance: float) -> None:
    """Give the gene another of its values, chosen evenly by a number in 0..1."""
    count, skipped = choices[gene, 0], choices[gene, 1]
    if count > 1:
        choice = int(chance * (count - 1))
        choice += _address(choice, skipped, terminals) >= genes[gene]
        genes[gene] = _address(choice, skipped, terminals)


@lean_kernel
def change_some(genes: Genes, choices: Ints, terminals: int, probability: float, seed: int) -> None:
    for first in range(0, len(choices), 64):
        # With no branch among them, these draws run in vectors.
        chosen = np.int64(0)
        for place in range(64):
            chosen |= np.int64(uniform(seed, 2 * (first + place)) < probability) << place
        while chosen:
            gene = first + trailing_zeros(chosen)
            chosen &= chosen - 1
            if gene < len(choices):
                change(genes, gene, choices, terminals, uniform(seed, 2 * gene + 1))


@lean_kernel
def change_until_active(genes: Genes, active: Mask, choices: Ints, terminals: int, seed: int) -> int:
    """Mutate random genes until an active one changes, and return it; or a constant's, to be redrawn."""
    draws = 0
    while True:
        gene = int(uniform(seed, draws) * len(genes))
        if gene >= len(choices):
            return gene
        change(genes, gene, choices, terminals, uniform(seed, draws + 1))
        if active[gene] and choices[gene, 0] > 1:
            return gene
        draws += 2


@lean_kernel
def swap(genes: Genes, other: Genes, first: int, last: int) -> None:
    for gene in range(first, last):
        genes[gene], other[gene] = other[gene], genes[gene]
