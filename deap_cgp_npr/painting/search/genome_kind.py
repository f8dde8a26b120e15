"""What differs between the kinds of genome that a painter can evolve."""

from collections.abc import Mapping

from deap import gp

from ...cgp.genome import Individual
from ...cgp.grid import Grid
from ...cgp.variation import cxNodes, mutPoint


class GenomeKind:
    """A subclass gives the `grid` and the `start`. By default genomes vary as any CGP genome does."""

    # The outputs that it sets, and the terminals and built-in functions that it cannot use.
    outputs: tuple[str, ...]
    lacks: frozenset[str]
    # Whether its outputs are scaled changes to the plain painting, which a search can take in small steps.
    has_manner: bool

    def grid(self, nodes: int, has_focus: bool, pset: gp.PrimitiveSetTyped | None) -> Grid:
        """`pset` has the user's own primitives, if there are any."""
        raise NotImplementedError

    def start(self, genome: Individual, spread: float, wiring: Mapping[str, str]) -> Individual:
        """Make a random genome a first one. `wiring` is the preset's terminal for some outputs."""
        raise NotImplementedError

    def mutate(self, individual: Individual, indpb: float, strength: float) -> tuple[Individual]:
        return mutPoint(individual, indpb)

    def mate(self, ind1: Individual, ind2: Individual) -> tuple[Individual, Individual]:
        return cxNodes(ind1, ind2)
