"""Mutation and crossover for genomes. All work in place and draw from `random`, as DEAP's do."""

import random

import numpy as np

from ..errors import InputError, check_choice, check_number
from . import genes as kernels
from .genome import Genome, Individual
from .grid import Grid

# An ephemeral may have few values, or only one.
_DRAWS_FOR_A_NEW_CONSTANT = 64


def _check_probability(indpb: float) -> None:
    if not 0 <= indpb <= 1:
        raise InputError(f"indpb is {indpb}; give a probability from 0 to 1")


def _redraw_constant(individual: Genome, gene: int) -> None:
    for _ in range(_DRAWS_FOR_A_NEW_CONSTANT):
        value = individual.grid.draw_constant(gene - individual.grid.first_constant)
        if value != individual.genes[gene]:
            individual.genes[gene] = value
            return


def mutPoint(individual: Individual, indpb: float) -> tuple[Individual]:
    """Give each gene, with probability `indpb`, another of its valid values."""
    _check_probability(indpb)
    grid = individual.grid
    kernels.change_some(individual.genes, grid.choices, grid.terminals, float(indpb), random.getrandbits(63))
    for gene in range(grid.first_constant, grid.length):
        if random.random() < indpb:
            _redraw_constant(individual, gene)
    return (individual,)


def mutActive(individual: Individual) -> tuple[Individual]:
    """Mutate random genes until one active gene has changed. It needs no rate."""
    grid, genes, active = individual.grid, individual.genes, individual.active_genes()
    while True:
        gene = random.randrange(grid.length)
        before = genes[gene]
        if gene < grid.first_constant:
            kernels.change(genes, gene, grid.choices, grid.terminals, random.random())
        else:
            _redraw_constant(individual, gene)
        if active[gene] and genes[gene] != before:
            return (individual,)


def mutConstants(individual: Individual, sigma: float, indpb: float) -> tuple[Individual]:
    """Add Gaussian noise to each constant with probability `indpb`, to tune what `mutPoint` finds."""
    _check_probability(indpb)
    check_number("sigma", sigma, 0)
    for gene in range(individual.grid.first_constant, individual.grid.length):
        if random.random() < indpb:
            individual.genes[gene] += random.gauss(0, sigma)
    return (individual,)


def mutOutputs(individual: Individual, sigma: float, indpb: float) -> tuple[Individual]:
    """With probability `indpb`, let each output follow another terminal or node, a terminal more often.

    A scaled output gets a gain of about `sigma` or, as often, of 0, which keeps formulas short.
    """
    _check_probability(indpb)
    check_number("sigma", sigma, 0)
    grid = individual.grid
    for output in range(grid.outputs):
        if random.random() < indpb:
            addresses = grid.terminals + grid.nodes * (random.random() < 0.4)
            individual.genes[grid.first_output + output] = random.randrange(addresses)
            if grid.scaled:
                gain = random.gauss(0, sigma) if random.random() < 0.5 else 0
                individual.genes[grid.first_offset + 2 * output + 1] = gain
    return (individual,)


def _shared_grid(ind1: Genome, ind2: Genome) -> Grid:
    if ind1.grid.signature != ind2.grid.signature:
        raise InputError("the parents have different grids; cross only genomes of one grid and set")
    return ind1.grid


def cxNodes(ind1: Individual, ind2: Individual) -> tuple[Individual, Individual]:
    """Swap the genes between two cuts, which never fall inside a node."""
    grid = _shared_grid(ind1, ind2)
    cuts = sorted(random.sample(range(grid.nodes + grid.length - grid.first_output + 1), 2))
    swapped = slice(*(cut + min(cut, grid.nodes) * (grid.node_genes - 1) for cut in cuts))
    ind1.genes[swapped], ind2.genes[swapped] = ind2.genes[swapped], ind1.genes[swapped].copy()
    return ind1, ind2


def cxOutputs(ind1: Individual, ind2: Individual, indpb: float = 0.5) -> tuple[Individual, Individual]:
    """Swap each output, with its offset and gain, with probability `indpb`. It suits parents that are kin."""
    _check_probability(indpb)
    grid = _shared_grid(ind1, ind2)
    for output in range(grid.outputs):
        if random.random() < indpb:
            pair = grid.first_offset + 2 * output
            genes = [grid.first_output + output, *(pair, pair + 1)[: 2 * grid.scaled]]
            ind1.genes[genes], ind2.genes[genes] = ind2.genes[genes], ind1.genes[genes]
    return ind1, ind2


def cxAlong(
    ind1: Individual, ind2: Individual, terminal: str, reach: float = 1.0
) -> tuple[Individual, Individual]:
    """Make the first child like `ind1` where the input `terminal` is `-reach`, and like `ind2` at `reach`.

    The second is the other way round. It needs scaled outputs, and suits parents that are each good
    on one side. An output that already follows something else more strongly takes their mean offset.
    """
    grid = _shared_grid(ind1, ind2)
    check_choice("terminal", terminal, grid.language.inputs)
    check_number("reach", reach, 1e-9)
    if not grid.scaled:
        raise InputError("cxAlong needs offsets and gains; make the Grid with scaled=True")
    address = grid.language.inputs.index(terminal)
    wires, offsets, gains = (
        [each.genes[part] for each in (ind1, ind2)]
        for part in (
            slice(grid.first_output, grid.first_output + grid.outputs),
            slice(grid.first_offset, None, 2),
            slice(grid.first_offset + 1, None, 2),
        )
    )
    slopes = [np.where(wire == address, gain, 0) * reach for wire, gain in zip(wires, gains, strict=True)]
    ends = [(offsets[own] - slopes[own], offsets[1 - own] + slopes[1 - own]) for own in (0, 1)]
    for wire, offset, gain, (low, high) in zip(wires, offsets, gains, ends, strict=True):
        slope = (high - low) / (2 * reach)
        follows = (wire == address) | (abs(slope) > abs(gain))
        offset[:], gain[follows], wire[follows] = (low + high) / 2, slope[follows], address
    return ind1, ind2
