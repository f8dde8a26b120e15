"""Moving a genome's nodes without changing its graph. Unused arguments must stay valid too."""

import numpy as np

from ..compiling.cache import kernel
from ..programs.program import Ints
from .genes import Genes, uniform

_SWAPS_PER_NODE = 4


@kernel
def _link(genes: Genes, terminals: int, sources: Ints, first_use: Ints, next_use: Ints) -> None:
    """Note each argument's node, and chain each node's uses, which are flat positions in `sources`."""
    nodes, arguments = sources.shape
    for node in range(nodes):
        first_use[node] = -1
        for argument in range(arguments):
            source = sources[node, argument] = int(genes[node * (arguments + 1) + 1 + argument]) - terminals
            if source >= 0:
                use = node * arguments + argument
                next_use[use], first_use[source] = first_use[source], use


@kernel
def _any_order(places: Ints, sources: Ints, first_use: Ints, next_use: Ints, seed: int) -> None:
    """Fill each place with any node whose arguments are all placed (Goldman and Punch's Reorder)."""
    nodes, arguments = sources.shape
    waiting, ready, count = np.empty(nodes, np.int32), np.empty(nodes + 1, np.int32), 0
    for node in range(nodes):
        waiting[node] = 0
        for argument in range(arguments):
            waiting[node] += sources[node, argument] >= 0
        ready[count] = node
        count += waiting[node] == 0
    for place in range(nodes):
        chosen = int(uniform(seed, place) * count)
        count -= 1
        node, ready[chosen] = ready[chosen], ready[count]
        places[node], use = place, first_use[node]
        while use >= 0:
            user = ready[count] = use // arguments
            waiting[user] -= 1
            count += waiting[user] == 0
            use = next_use[use]


@kernel
def _swap_nearby(
    places: Ints, sources: Ints, first_use: Ints, next_use: Ints, shape: tuple[int, int], seed: int
) -> None:
    """Swap nodes wherever the rows and levels back of `shape` allow it, which few whole orders do."""
    (nodes, arguments), (rows, levels_back) = sources.shape, shape
    for node in range(nodes):
        places[node] = node
    for attempt in range(_SWAPS_PER_NODE * nodes):
        one = attempt % nodes
        # Near ones are chosen more often, since they fit more often.
        distance = int(uniform(seed, attempt) ** 3 * rows * levels_back)
        other = (one + 1 + distance) % nodes
        places[one], places[other] = places[other], places[one]
        fits = True
        for node in (one, other):
            column, use = places[node] // rows, first_use[node]
            for source in sources[node]:
                fits &= source < 0 or 0 < column - places[source] // rows <= levels_back
            while fits and use >= 0:
                fits, use = 0 < places[use // arguments] // rows - column <= levels_back, next_use[use]
        if not fits:
            places[one], places[other] = places[other], places[one]


@kernel
def reorder(
    genes: Genes, terminals: int, nodes: int, node_genes: int, outputs: int, shape: tuple[int, int], seed: int
) -> None:
    """Shuffle the nodes of a valid genome. `shape` is its grid's rows and levels back."""
    sources, next_use = np.empty((nodes, node_genes - 1), np.int32), np.empty(nodes * node_genes, np.int32)
    first_use, places = np.empty(nodes, np.int32), np.empty(nodes, np.int32)
    functions = np.empty(nodes, np.int32)
    _link(genes, terminals, sources, first_use, next_use)
    if shape[0] == 1 and shape[1] >= nodes - 1:
        _any_order(places, sources, first_use, next_use, seed)
    else:
        _swap_nearby(places, sources, first_use, next_use, shape, seed)
    for node in range(nodes):
        functions[node] = genes[node * node_genes]
    for node in range(nodes):
        first = places[node] * node_genes
        genes[first] = functions[node]
        for argument in range(node_genes - 1):
            source = sources[node, argument]
            genes[first + 1 + argument] = terminals + (source if source < 0 else places[source])
    for gene in range(nodes * node_genes, nodes * node_genes + outputs):
        if genes[gene] >= terminals:
            genes[gene] = terminals + places[int(genes[gene]) - terminals]
