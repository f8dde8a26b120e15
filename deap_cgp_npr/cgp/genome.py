"""The CGP individual."""

import copy
import random
from collections.abc import Iterable, Iterator
from typing import Any, Self, TypeVar

import numpy as np
from deap import base
from numpy.typing import NDArray

from ..errors import InputError
from ..programs.formulas import write_formulas
from ..programs.mixing import as_fitted
from ..programs.program import Program, count_outputs
from . import genes as kernels
from .grid import Grid


class Genome:
    """A sequence of genes on a `Grid`: the base class to give to `creator.create`.

    It behaves as a list of fixed length, so slices are copies, and it prints as its formulas. `genes` are
    numbers in the order that the `grid` describes; `initGenome` draws them.
    """

    fitness: base.Fitness  # from `creator`

    def __init__(self, genes: Iterable[float], grid: Grid) -> None:
        given = genes if isinstance(genes, np.ndarray) else list(genes)
        self.genes: NDArray[np.float64] = np.array(given, float)
        self.grid = grid
        if self.genes.shape != (grid.length,):
            raise InputError(f"there are {self.genes.size} genes; this grid needs {grid.length}")

    def __len__(self) -> int:
        return len(self.genes)

    def __iter__(self) -> Iterator[Any]:
        split = self.grid.first_constant
        return iter(self.genes[:split].astype(np.int64).tolist() + self.genes[split:].tolist())

    def __getitem__(self, index: int | slice) -> Any:
        if isinstance(index, slice):
            return list(self)[index]
        value = float(self.genes[index])
        return int(value) if index % len(self.genes) < self.grid.first_constant else value

    def __setitem__(self, index: int | slice, value: Any) -> None:
        if isinstance(index, slice) and len(value) != len(self.genes[index]):
            raise InputError("a genome's length is fixed; use an operator that keeps it, such as cxTwoPoint")
        self.genes[index] = value

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Genome):
            return NotImplemented
        return self.grid.signature == other.grid.signature and bool((self.genes == other.genes).all())

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        clone = memo[id(self)] = object.__new__(type(self))
        attributes = clone.__dict__
        for name, value in self.__dict__.items():
            # Going straight to these three halves the cost of a clone.
            if name == "genes":
                attributes[name] = value.copy()
            elif name in ("grid", "fitness"):
                attributes[name] = value.__deepcopy__(memo)
            else:
                attributes[name] = copy.deepcopy(value, memo)
        return clone

    def __copy__(self) -> Self:
        clone = object.__new__(type(self))
        vars(clone).update(vars(self), genes=self.genes.copy())
        return clone

    def __str__(self) -> str:
        language = self.grid.language
        program = as_fitted(self, self.program(), language)
        names = self.grid.names_for(count_outputs(program, language))
        return "\n".join(write_formulas(program, language, names))

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {'; '.join(str(self).splitlines())}>"

    def active_genes(self) -> NDArray[np.bool_]:
        """Return, for each gene, whether it reaches an output."""
        return kernels.active_genes(self.genes, self.grid.layout)

    def active_nodes(self) -> NDArray[np.intp]:
        """Return the nodes that reach an output, in evaluation order."""
        return np.flatnonzero(self.active_genes()[: self.grid.first_output : self.grid.node_genes])

    def same_active_graph(self, other: Genome) -> bool:
        """Say whether this and the `other` differ only in genes that reach no output."""
        same_grid = self.grid.signature == other.grid.signature
        return same_grid and kernels.agree_where_active(self.genes, other.genes, self.grid.layout)

    def program(self) -> Program:
        """Return the active graph in the form that evaluators take."""
        grid = self.grid
        table = kernels.lower(self.genes, grid.layout)
        if not len(table):
            gene = kernels.first_invalid(self.genes, grid.choices, grid.terminals)
            raise InputError(
                f"gene {gene} is {self.genes[gene]:g}, which its place in the grid does not allow; "
                "vary genomes with mutPoint, mutActive, or a crossover that leaves genes in their places"
            )
        return Program(table.tobytes())


Individual = TypeVar("Individual", bound=Genome)


def initGenome[Individual: Genome](individual_class: type[Individual], grid: Grid) -> Individual:
    """Return a genome with random genes on the `grid`, of `individual_class`: `Genome` or a subclass."""
    genes = np.empty(grid.length)
    kernels.draw_all(genes, grid.choices, grid.terminals, random.getrandbits(63))
    genes[grid.first_constant :] = list(map(grid.draw_constant, range(grid.length - grid.first_constant)))
    return individual_class(genes, grid)
