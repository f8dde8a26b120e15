"""What each of the operators in `variation` does to genes, in source that runs as Python and as a kernel.

Python gives them the `Grid` and no dice; the compiled loop gives its `GridLayout` and `Dice`. A mutation
takes the genes and which of them are active, and a crossover takes both parents' genes.
"""

from typing import NamedTuple

from numba.extending import register_jitable

from .dice import Dice, below, chance, constant, gauss, seed, two_below
from .genes import Genes, GridLayout, Mask, change_some, change_until_active, swap
from .grid import Grid
from .reordering import reorder

# An ephemeral may have few values, or only one.
_DRAWS_FOR_A_NEW_CONSTANT = 64
# Where every active gene is such a constant, no number of draws would change one.
_DRAWS_PER_GENE = 100
AnyGrid = Grid | GridLayout
AnyDice = Dice | None
Active = Mask | None


class Options(NamedTuple):
    """The operators' own arguments. `terminal` is an address."""

    indpb: float = 0.0
    sigma: float = 0.0
    terminal: float = 0.0
    reach: float = 0.0


@register_jitable
def _redraw_constant(genes: Genes, gene: int, grid: AnyGrid, dice: AnyDice) -> bool:
    for _ in range(_DRAWS_FOR_A_NEW_CONSTANT):
        value = constant(dice, grid, gene - grid.first_constant)
        if value != genes[gene]:
            genes[gene] = value
            return True
    return False


def mutate_points(genes: Genes, active: Active, grid: AnyGrid, dice: AnyDice, options: Options) -> None:
    change_some(genes, grid.choices, grid.terminals, options.indpb, seed(dice))
    for gene in range(grid.first_constant, grid.length):
        if chance(dice) < options.indpb:
            _redraw_constant(genes, gene, grid, dice)


def mutate_active(genes: Genes, active: Mask, grid: AnyGrid, dice: AnyDice, options: Options) -> None:
    for _ in range(_DRAWS_PER_GENE * grid.length):
        gene = change_until_active(genes, active, grid.choices, grid.terminals, seed(dice))
        if gene < grid.first_constant or (_redraw_constant(genes, gene, grid, dice) and active[gene]):
            return


def mutate_constants(genes: Genes, active: Active, grid: AnyGrid, dice: AnyDice, options: Options) -> None:
    for gene in range(grid.first_constant, grid.length):
        if chance(dice) < options.indpb:
            genes[gene] += gauss(dice, options.sigma)


def mutate_outputs(genes: Genes, active: Active, grid: AnyGrid, dice: AnyDice, options: Options) -> None:
    for output in range(grid.outputs):
        if chance(dice) < options.indpb:
            addresses = grid.terminals + grid.nodes * (chance(dice) < 0.4)
            genes[grid.first_output + output] = below(dice, addresses)
            if grid.scaled:
                gain = gauss(dice, options.sigma) if chance(dice) < 0.5 else 0.0
                genes[grid.first_offset + 2 * output + 1] = gain


def mutate_order(genes: Genes, active: Active, grid: AnyGrid, dice: AnyDice, options: Options) -> None:
    shape = grid.rows, grid.levels_back
    reorder(genes, grid.terminals, grid.nodes, grid.node_genes, grid.outputs, shape, seed(dice))


def cross_nodes(genes: Genes, other: Genes, grid: AnyGrid, dice: AnyDice, options: Options) -> None:
    one, another = two_below(dice, grid.nodes + grid.length - grid.first_output + 1)
    one += min(one, grid.nodes) * (grid.node_genes - 1)
    another += min(another, grid.nodes) * (grid.node_genes - 1)
    swap(genes, other, min(one, another), max(one, another))


def cross_outputs(genes: Genes, other: Genes, grid: AnyGrid, dice: AnyDice, options: Options) -> None:
    for output in range(grid.outputs):
        if chance(dice) < options.indpb:
            wire, pair = grid.first_output + output, grid.first_offset + 2 * output
            swap(genes, other, wire, wire + 1)
            swap(genes, other, pair, pair + 2 * grid.scaled)


def cross_along(genes: Genes, other: Genes, grid: AnyGrid, dice: AnyDice, options: Options) -> None:
    for output in range(grid.outputs):
        wire, offset = grid.first_output + output, grid.first_offset + 2 * output
        rise = (genes[offset + 1] if genes[wire] == options.terminal else 0.0) * options.reach
        other_rise = (other[offset + 1] if other[wire] == options.terminal else 0.0) * options.reach
        first = genes, genes[offset] - rise, other[offset] + other_rise
        second = other, other[offset] - other_rise, genes[offset] + rise
        for child, low, high in (first, second):
            child[offset], slope = (low + high) / 2, (high - low) / (2 * options.reach)
            if child[wire] == options.terminal or abs(slope) > abs(child[offset + 1]):
                child[wire], child[offset + 1] = options.terminal, slope
