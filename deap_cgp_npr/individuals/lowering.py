"""Lowering any individual, graph or tree."""

import itertools
from collections.abc import Sequence
from typing import Any

from deap import gp

from ..cgp.genome import Genome
from ..errors import InputError
from ..language.language import Language
from ..programs.mixing import MIX, as_fitted
from ..programs.program import Program, as_table, count_outputs, is_sound, table_width
from ..programs.trees import lower_trees

INDIVIDUALS = (Genome, gp.PrimitiveTree)
type Evolvable = Genome | gp.PrimitiveTree
type Lowerable = Evolvable | bytes


def not_an_individual(value: object, choices: str = "a Genome or a gp.PrimitiveTree") -> InputError:
    return InputError(f"the individual is a {type(value).__name__}; give {choices}")


def lower_all(individuals: Sequence[Any], language: Language, outputs: int | None = None) -> list[Program]:
    """Return the individuals' Programs, checking their primitive set and, if given, their outputs.

    One that a problem has scaled or mixed gives that fitted model.
    """
    if any(map(hasattr, individuals, itertools.repeat(MIX))):
        bare = lower_bare(individuals, language)
        individuals = list(map(as_fitted, individuals, bare, itertools.repeat(language)))
    return lower_bare(individuals, language, outputs)


def lower_bare(individuals: Sequence[Any], language: Language, outputs: int | None = None) -> list[Program]:
    """Return the Programs of the genes or nodes alone, without any fitted mix; checked as in `lower_all`."""
    trees = []
    for individual in individuals:
        if isinstance(individual, gp.PrimitiveTree):
            trees.append(individual)
        elif isinstance(individual, bytes):
            _check_program(individual, language)
        elif not isinstance(individual, Genome):
            raise not_an_individual(individual)
        elif individual.grid.language.vocabulary != language.vocabulary:
            raise InputError(
                "the genome was made from another primitive set; give its Grid and the problem the same "
                "set, and add all primitives before making either"
            )
        if outputs is not None and (count := _bare_outputs(individual, language)) != outputs:
            advice = f"use genomes on a Grid with outputs={outputs}"
            raise InputError(f"the individual has {count} output(s) where {outputs} are needed; {advice}")
    lowered = iter(lower_trees(trees, language) if trees else ())
    programs = (each.program() if isinstance(each, Genome) else each for each in individuals)
    return [Program(each) if isinstance(each, bytes) else next(lowered) for each in programs]


def _check_program(program: bytes, language: Language) -> None:
    """Refuse bytes that are not a valid Program of this language, since kernels do not check."""
    is_table = program and len(program) % (4 * table_width(language)) == 0
    if not (is_table and is_sound(as_table(program, language), language.arities, len(language.inputs))):
        raise InputError("the program was made from another primitive set; pass the problem's pset")


def lower(individual: Lowerable, language: Language, outputs: int | None = None) -> Program:
    return lower_all([individual], language, outputs)[0]


def _bare_outputs(individual: Lowerable, language: Language) -> int:
    if isinstance(individual, bytes):
        return count_outputs(individual, language)
    return individual.grid.outputs if isinstance(individual, Genome) else 1
