"""Fitting an individual's constants, and writing them back into its genes or nodes."""

import copy
import math
from collections.abc import Sequence
from numbers import Real
from typing import Any

import numpy as np
from deap import gp
from numpy.typing import NDArray

from ..cgp.genome import Genome
from ..errors import InputError, check_whole
from ..evolution.variation import set_result
from ..fitting.fitter import fit_table
from ..individuals.lowering import Evolvable, lower_bare, not_an_individual
from ..language.language import Language
from ..primitives.meaning import formulas_of
from ..programs.program import CONSTANT, Floats, as_table, constant_value
from .problem import Problem
from .regression import Regression

_STEP = 2.0**-17
# Constants take these values while they are lowered, which keeps equal ones apart and names their rows.
_FIRST_TAG, _TAG_STEP = 2.0**1000 * math.pi, 2.0**960


def _may_change(node: gp.Primitive | gp.Terminal, language: Language) -> bool:
    value = getattr(node, "value", None)
    if not isinstance(value, Real) or isinstance(value, bool):
        return False
    is_free = isinstance(type(node), gp.MetaEphemeral) or node.name not in language.constants
    takes_floats = not isinstance(node.ret, type) or issubclass(float, node.ret)
    return is_free and (takes_floats or node.ret is type(value) is not int)


def _places(individual: Evolvable, language: Language) -> list[int]:
    """Return where the constants that may change are. A set's own terminals stay, as do typed integers."""
    if isinstance(individual, Genome):
        first = individual.grid.first_constant
        return (first + np.flatnonzero(individual.active_genes()[first:])).tolist()
    return [place for place, node in enumerate(individual) if _may_change(node, language)]


def _write(individual: Evolvable, places: list[int], values: Sequence[float] | NDArray[Any]) -> Any:
    for place, value in zip(places, map(float, values), strict=True):
        if isinstance(individual, Genome):
            individual.genes[place] = value
            continue
        # Clones share their nodes, and calling an ephemeral's class would draw a new value.
        old = individual[place]
        value = type(old.value)(value) if isinstance(old.value, float) else value
        if isinstance(type(old), gp.MetaEphemeral):
            new = object.__new__(type(old))
            new.value = value
        else:
            new = gp.Terminal(value, False, old.ret)
        individual[place] = new
    return individual


def _with(individual: Evolvable, places: list[int], values: Sequence[float] | NDArray[Any]) -> Any:
    clone = copy.copy(individual) if isinstance(individual, Genome) else copy.deepcopy(individual)
    return _write(clone, places, values)


def _by_derivatives(
    individual: Evolvable, problem: Problem, places: list[int], start: Floats, steps: int
) -> Any:
    """Return the fitted values, or None if the problem or a primitive in use has no formula."""
    if not isinstance(problem, Regression) or type(problem).score is not Regression.score:
        return None
    language, cases, tags = problem.language, problem.cases(), _FIRST_TAG + _TAG_STEP * np.arange(len(places))
    table = as_table(lower_bare([_with(individual, places, tags)], language)[0], language).copy()
    rows, formulas = table.tolist(), formulas_of(language)
    if any(row[0] >= 0 and formulas[row[0]] is None for row in rows) or not cases.objective.has_slopes:
        return None
    row_of = {constant_value(row): number for number, row in enumerate(rows) if row[0] == CONSTANT}
    reached = [place for place, tag in enumerate(tags.tolist()) if tag in row_of]
    free, found = [row_of[tags[place]] for place in reached], start.copy()
    table[free, 1:3] = start[reached, None].view(np.int32)
    columns = len(cases.wanted)
    mix = np.zeros((columns, 1 + problem.outputs // columns)) if problem.is_scaled else None
    data = cases.rowwise.to_fit(problem.is_scaled)
    fit_table(language, cases.objective.smooth, data, table, free, mix, steps)
    found[reached] = table[free, 1:3].copy().view(np.float64)[:, 0]
    return found


def _by_differences(
    individual: Evolvable, problem: Problem, places: list[int], start: Floats, steps: int
) -> Any:
    """Lower the first objective by a quasi-Newton search, which needs only fitnesses."""
    from scipy.optimize import minimize

    sign, units = -math.copysign(1, problem.weights[0]), np.where(start == 0, 1, abs(start))
    first = abs(problem(individual)[0]) or 1.0

    def cost_and_slopes(point: NDArray[Any]) -> tuple[float, NDArray[Any]]:
        moves = np.diag(_STEP * np.maximum(abs(point), 1e-3))
        points = point, *(point + moves), *(point - moves)
        batch = [_with(individual, places, each * units) for each in points]
        costs = sign * np.array([each[0] for each in problem.map(problem, batch)]) / first
        above, below = costs[1:].reshape(2, -1)
        return costs[0], np.nan_to_num((above - below) / (2 * moves.diagonal()), posinf=0, neginf=0)

    with np.errstate(all="ignore"):
        options = {"maxiter": steps * len(places), "gtol": 1e-12}
        return minimize(cost_and_slopes, start / units, jac=True, method="BFGS", options=options).x * units


def fit_constants[T](individual: T, problem: Problem, steps: int = 30) -> tuple[T]:
    """Fit the constants of a genome or a tree to `problem`, in place, and give it its new fitness.

    A `Regression` takes up to `steps` Levenberg-Marquardt steps on its loss, together with any scaling
    or mix. Any other problem, and any primitive or loss that runs in Python, goes by differences. The
    constants stay as they were unless the first objective improves.
    """
    check_whole("steps", steps, 1)
    if not isinstance(problem, Problem):
        raise InputError(f"problem is a {type(problem).__name__}; give a Regression or another Problem")
    subject: Any = individual
    if not isinstance(subject, Genome | gp.PrimitiveTree):
        raise not_an_individual(subject)
    result, places = problem(subject), _places(subject, problem.language)
    if places and math.isfinite(result[0]):
        is_genome = isinstance(subject, Genome)
        start = np.array([subject[place] if is_genome else subject[place].value for place in places], float)
        found = _by_derivatives(subject, problem, places, start, steps)
        found = _by_differences(subject, problem, places, start, steps) if found is None else found
        trial = _with(subject, places, found)
        if np.isfinite(found).all() and problem.weights[0] * (problem(trial)[0] - result[0]) > 0:
            result = problem(_write(subject, places, found))
    if len(getattr(getattr(subject, "fitness", None), "weights", ())) == len(result):
        set_result(subject, result)
    return (individual,)
