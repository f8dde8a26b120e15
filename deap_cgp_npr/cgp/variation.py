"""Mutation and crossover for genomes. All work in place and draw from `random`, as DEAP's do."""

from typing import Any

from ..errors import InputError, check_choice, check_number
from . import operators
from .genome import Genome, Individual
from .grid import Grid
from .operators import Options


def checked_options(grid: Grid, **given: Any) -> Options:
    """Return an operator's arguments as `operators` takes them, or refuse one."""
    if not 0 <= given.get("indpb", 0) <= 1:
        raise InputError(f"indpb is {given['indpb']}; give a probability from 0 to 1")
    if "sigma" in given:
        check_number("sigma", given["sigma"], 0)
    if "terminal" in given:
        check_choice("terminal", given["terminal"], grid.language.inputs)
        check_number("reach", given["reach"], 1e-9)
        if not grid.scaled:
            raise InputError("cxAlong needs offsets and gains; make the Grid with scaled=True")
        given["terminal"] = grid.language.inputs.index(given["terminal"])
    return Options(**{name: float(value) for name, value in given.items()})


def mutPoint(individual: Individual, indpb: float) -> tuple[Individual]:
    """Give each of the `individual`'s genes, with probability `indpb`, another of its valid values."""
    options = checked_options(individual.grid, indpb=indpb)
    operators.mutate_points(individual.genes, None, individual.grid, None, options)
    return (individual,)


def mutActive(individual: Individual) -> tuple[Individual]:
    """Mutate the `individual`'s genes at random until one active gene has changed. It needs no rate."""
    operators.mutate_active(individual.genes, individual.active_genes(), individual.grid, None, Options())
    return (individual,)


def mutReorder(individual: Individual) -> tuple[Individual]:
    """Move the `individual`'s nodes to other places at random, and leave the formulas as they are.

    Active nodes crowd near the inputs, where few others can feed them; this spreads them out again.
    With several rows or few levels back, nodes move only as far as the grid allows.
    """
    # This refuses invalid genes, which the kernel would follow.
    individual.program()
    operators.mutate_order(individual.genes, None, individual.grid, None, Options())
    return (individual,)


def mutConstants(individual: Individual, sigma: float, indpb: float) -> tuple[Individual]:
    """Add Gaussian noise of deviation `sigma` to each constant of the `individual`, with chance `indpb`."""
    options = checked_options(individual.grid, indpb=indpb, sigma=sigma)
    operators.mutate_constants(individual.genes, None, individual.grid, None, options)
    return (individual,)


def mutOutputs(individual: Individual, sigma: float, indpb: float) -> tuple[Individual]:
    """With probability `indpb`, connect each of the `individual`'s outputs to another terminal or node.

    Terminals are drawn more often. A scaled output gets a gain of about `sigma` or, as often, of 0, which
    keeps formulas short.
    """
    options = checked_options(individual.grid, indpb=indpb, sigma=sigma)
    operators.mutate_outputs(individual.genes, None, individual.grid, None, options)
    return (individual,)


def _shared_grid(ind1: Genome, ind2: Genome) -> Grid:
    if ind1.grid.signature != ind2.grid.signature:
        raise InputError("the parents have different grids; cross only genomes of one grid and set")
    return ind1.grid


def cxNodes(ind1: Individual, ind2: Individual) -> tuple[Individual, Individual]:
    """Swap the genes of `ind1` and `ind2` between two cuts, which never fall inside a node."""
    operators.cross_nodes(ind1.genes, ind2.genes, _shared_grid(ind1, ind2), None, Options())
    return ind1, ind2


def cxOutputs(ind1: Individual, ind2: Individual, indpb: float = 0.5) -> tuple[Individual, Individual]:
    """Swap each output of `ind1` and `ind2`, with its offset and gain, with probability `indpb`.

    It suits parents that are kin.
    """
    options = checked_options(ind1.grid, indpb=indpb)
    operators.cross_outputs(ind1.genes, ind2.genes, _shared_grid(ind1, ind2), None, options)
    return ind1, ind2


def cxAlong(
    ind1: Individual, ind2: Individual, terminal: str, reach: float = 1.0
) -> tuple[Individual, Individual]:
    """Make the first child like `ind1` where the input `terminal` is `-reach`, and like `ind2` at `reach`.

    The second is the other way round. It needs scaled outputs, and suits parents that are each good
    on one side. An output that already follows something else more strongly takes their mean offset.
    """
    options = checked_options(ind1.grid, terminal=terminal, reach=reach)
    operators.cross_along(ind1.genes, ind2.genes, _shared_grid(ind1, ind2), None, options)
    return ind1, ind2
