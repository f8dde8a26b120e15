"""Lowering any individual, graph or tree."""

from typing import Any

from deap import gp

from ..errors import InputError
from ..language.language import Language
from ..programs.program import Program
from ..programs.trees import lower_tree
from .genome import Genome

INDIVIDUALS = (Genome, gp.PrimitiveTree)


def lower(individual: Any, language: Language, outputs: int | None = None) -> Program:
    """Return the individual's Program, checking its primitive set and, if given, its outputs."""
    if not isinstance(individual, INDIVIDUALS):
        raise InputError(
            f"the individual is a {type(individual).__name__}; give a Genome or a gp.PrimitiveTree"
        )
    if outputs is not None and output_count(individual) != outputs:
        raise InputError(
            f"the individual has {output_count(individual)} output(s) where {outputs} are needed; "
            f"use genomes on a Grid with outputs={outputs}"
        )
    if not isinstance(individual, Genome):
        return lower_tree(individual, language)
    if individual.grid.language.vocabulary != language.vocabulary:
        raise InputError(
            "the genome was made from another primitive set; give its Grid and the problem the same set, "
            "and add all primitives before making either"
        )
    return individual.program()


def output_count(individual: Any) -> int:
    return individual.grid.outputs if isinstance(individual, Genome) else 1
