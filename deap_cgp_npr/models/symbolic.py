"""Programs as SymPy expressions, from the same traced formulas that kernels run."""

import functools
import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
import sympy
from sympy.utilities.lambdify import implemented_function

from ..fitting.python import call_primitive
from ..individuals.reading import Pset, Readable, Reading, read
from ..primitives.formula import ARGUMENT, Formula, apply_step
from ..primitives.meaning import formulas_of
from ..programs.program import CONSTANT, INPUT, OUTPUT, argument_rows, as_table, constant_value

# SymPy takes a constant out of an exponent, where a larger one could overflow.
_LARGE_EXPONENT = 30


def _number(value: float | np.bool_) -> sympy.Expr:
    if isinstance(value, bool | np.bool_):
        return sympy.true if value else sympy.false
    if not math.isfinite(value):
        return sympy.sympify(float(value))
    return (
        sympy.Integer(int(value))
        if value % 1 == 0 and abs(value) < 1e6
        else sympy.Float(repr(float(value)), 17)
    )


def _is_never_negative(a: sympy.Expr) -> bool:
    if a.is_Pow:
        return bool(a.exp.is_even) or _is_never_negative(a.base)
    if a.is_Add or a.is_Mul:
        return all(map(_is_never_negative, a.args))
    return bool(a.is_nonnegative) if a.is_Number else isinstance(a, sympy.exp | sympy.Abs)


def _absolute(a: sympy.Expr) -> sympy.Expr:
    """SymPy's own takes its symbols for complex, and brings in their real parts."""
    factor, rest = a.as_coeff_Mul()
    return abs(factor) * (rest if _is_never_negative(rest) else sympy.Abs(rest, evaluate=False))


def _exp(a: sympy.Expr) -> sympy.Expr:
    offset = a.as_coeff_Add()[0]
    return sympy.exp(sympy.UnevaluatedExpr(a) if offset.is_finite and abs(offset) > _LARGE_EXPONENT else a)


def _unevaluated(kind: type[sympy.Basic]) -> Callable[..., sympy.Expr]:
    return lambda *arguments: kind(*arguments, evaluate=False)


def _extreme(kind: type[sympy.Basic]) -> Callable[..., sympy.Expr]:
    return lambda a, b: a if a == b else sympy.nan if sympy.nan in (a, b) else kind(a, b, evaluate=False)


def _trunc(a: sympy.Expr) -> sympy.Expr:
    return sympy.sign(a) * sympy.floor(_absolute(a))


_SAME_NAME = "sin cos tan sinh cosh tanh log sqrt sign floor".split()  # noqa: SIM905
_RULES: dict[Any, Callable[..., sympy.Expr]] = {
    **{getattr(np, name): getattr(sympy, name) for name in _SAME_NAME},
    **{getattr(np, f"arc{name}"): getattr(sympy, f"a{name}") for name in (*_SAME_NAME[:6], "tan2")},
    **{getattr(math, name): getattr(sympy, name) for name in ("erf", "erfc", "gamma")},
    np.add: operator.add,
    np.subtract: operator.sub,
    np.multiply: operator.mul,
    np.divide: operator.truediv,
    np.power: operator.pow,
    np.negative: operator.neg,
    np.remainder: _unevaluated(sympy.Mod),
    np.absolute: _absolute,
    np.exp: _exp,
    np.ceil: sympy.ceiling,
    np.trunc: _trunc,
    np.square: lambda a: a**2,
    np.cbrt: lambda a: sympy.sign(a) * sympy.cbrt(_absolute(a)),
    np.exp2: lambda a: 2**a,
    np.expm1: lambda a: _exp(a) - 1,
    np.log1p: lambda a: sympy.log(1 + a),
    np.log2: lambda a: sympy.log(a, 2),
    np.log10: lambda a: sympy.log(a, 10),
    np.hypot: lambda a, b: sympy.sqrt(a**2 + b**2),
    np.floor_divide: lambda a, b: sympy.floor(a / b),
    np.fmod: lambda a, b: a - b * _trunc(a / b),
    **dict.fromkeys((np.minimum, np.fmin), _extreme(sympy.Min)),
    **dict.fromkeys((np.maximum, np.fmax), _extreme(sympy.Max)),
    np.less: _unevaluated(sympy.Lt),
    np.less_equal: _unevaluated(sympy.Le),
    np.greater: _unevaluated(sympy.Gt),
    np.greater_equal: _unevaluated(sympy.Ge),
    np.equal: _unevaluated(sympy.Eq),
    np.not_equal: _unevaluated(sympy.Ne),
    np.bitwise_and: sympy.And,
    np.bitwise_or: sympy.Or,
    np.bitwise_xor: sympy.Xor,
    np.invert: sympy.Not,
    # Algebra knows no overflow.
    np.isfinite: lambda a: sympy.true,
    **dict.fromkeys((np.isnan, np.isinf), lambda a: sympy.false),
}


def _where(test: sympy.Expr, chosen: sympy.Expr, otherwise: sympy.Expr) -> sympy.Expr:
    if chosen == otherwise or test in (sympy.true, sympy.false):
        return otherwise if test == sympy.false else chosen
    # Made directly, since SymPy would spread any cases inside the test into every combination of them.
    pair = sympy.functions.elementary.piecewise.ExprCondPair
    cases = (sympy.Tuple.__new__(pair, *each) for each in ((chosen, test), (otherwise, sympy.true)))
    return sympy.Basic.__new__(sympy.Piecewise, *cases)


def _is_constant(each: sympy.Expr) -> bool:
    return bool(each.is_Number) or each in (sympy.true, sympy.false)


def _step(function: Any, arguments: list[sympy.Expr]) -> sympy.Expr:
    if function is np.where:
        return _where(*arguments)
    if all(map(_is_constant, arguments)):
        values = [np.array(float(each) if each.is_Number else bool(each)) for each in arguments]
        return _number(apply_step(function, values)[()])
    rule = _RULES.get(function) or implemented_function(
        function.__name__, lambda *v: apply_step(function, list(v))
    )
    result = rule(*arguments)
    return sympy.nan if result.has(sympy.zoo) else result


def _through(formula: Formula, arguments: list[sympy.Expr], guards: bool) -> sympy.Expr:
    values: list[sympy.Expr] = []
    skipped = {} if guards else formula.guards()
    for number, (function, *inputs) in enumerate(formula.steps):
        if not callable(function):
            values.append(arguments[inputs[0]] if function == ARGUMENT else _number(formula.constant(number)))
        elif number in skipped and not _is_constant(values[inputs[0]]):
            values.append(values[inputs[skipped[number][1]]])
        else:
            values.append(_step(function, [values[each] for each in inputs]))
    return values[formula.value]


@np.errstate(all="ignore")
def expressions(reading: Reading, guards: bool | None) -> list[sympy.Expr]:
    """Return an expression for each output."""
    language = reading.language
    values: list[sympy.Expr] = []
    outputs: list[sympy.Expr] = []
    formulas, guards = formulas_of(language), reading.guards if guards is None else guards
    for row in as_table(reading.program, language).tolist():
        arguments = [values[each] for each in argument_rows(row, language)]
        if row[0] == OUTPUT:
            outputs += arguments
        elif row[0] in (INPUT, CONSTANT):
            values.append(
                sympy.Symbol(reading.columns[row[1]]) if row[0] == INPUT else _number(constant_value(row))
            )
        elif formula := formulas[row[0]]:
            values.append(_through(formula, arguments, guards))
        else:
            operation = language.operations[row[0]]
            values.append(
                implemented_function(operation.name, functools.partial(call_primitive, language, row[0]))(
                    *arguments
                )
            )
    return outputs


def to_sympy(
    individual: Readable, pset: Pset = None, *, guards: bool | None = None
) -> sympy.Expr | list[sympy.Expr]:
    """Return a SymPy expression with the individual's values, or a list of them for several outputs.

    A tree needs its `pset`. The symbols are plain `Symbol`s named after the inputs. A protected
    primitive's special case, such as 1 / 0 = 1, becomes a `Piecewise`; `guards=False` leaves those out.
    That is the default for the models of `find_formulas` and the estimators, which reach no such case
    on their training rows.
    """
    found = expressions(read(individual, pset), guards)
    return found[0] if len(found) == 1 else found
