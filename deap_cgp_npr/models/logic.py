"""The gates of a circuit as SymPy's logic, from their truth tables."""

import functools
import itertools
from collections.abc import Callable
from typing import Any

import numpy as np
import sympy

from ..language.language import Language
from ..primitives.formula import Formula, run_on_arrays
from ..primitives.meaning import formulas_of

_MOST_ARGUMENTS = 6


def _on_all(formula: Formula, values: tuple[float, ...]) -> Any:
    """Return the formula's results for every choice of its arguments among the values."""
    rows = np.array(list(itertools.product(values, repeat=formula.arity)))
    found, raised, _ = run_on_arrays(formula, list(rows.T))
    return np.where(raised, np.nan, found)


def _gate(formula: Formula) -> Callable[..., Any]:
    variables = sympy.symbols(f"a:{formula.arity}")
    ones = np.flatnonzero(_on_all(formula, (0.0, 1.0))).tolist()
    form = sympy.SOPform(variables, ones)
    usual = [kind(*variables) for kind in (sympy.And, sympy.Or, sympy.Xor)]
    usual += [~each for each in usual]
    form = next((each for each in usual if not sympy.satisfiable(each ^ form)), form)
    return lambda *arguments: form.xreplace(dict(zip(variables, arguments, strict=True)))


@functools.lru_cache(maxsize=64)
def gates_of(language: Language) -> list[Callable[..., Any]] | None:
    """Return each operation's logic if the set is one for circuits.

    All must give bits for bits. So do `mul` and `max`, so one must also take any number but 0 for true.
    """
    formulas = [each for each in formulas_of(language) if each and 0 < each.arity <= _MOST_ARGUMENTS]
    tables = [_on_all(each, (0.0, 1.0, 1.0, 1.0)) for each in formulas]
    if len(formulas) < len(language.operations) or not all(np.isin(each, (0, 1)).all() for each in tables):
        return None
    on_numbers = (_on_all(each, (0.0, 1.0, 2.0, -0.5)) for each in formulas)
    return list(map(_gate, formulas)) if any(map(np.array_equal, tables, on_numbers, strict=False)) else None
