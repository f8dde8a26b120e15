"""One primitive's traced formula as SymPy algebra, step by step."""

import functools
import math
import operator
from collections.abc import Callable, Sequence
from typing import Any, ClassVar

import numpy as np
import sympy

from ..primitives.formula import ARGUMENT, Formula, apply_step

# SymPy takes a constant out of an exponent, where a larger one could overflow.
_LARGE_EXPONENT = 30


def as_number(value: float | np.bool_) -> sympy.Expr:
    if isinstance(value, bool | np.bool_):
        return sympy.true if value else sympy.false
    if not math.isfinite(value):
        return sympy.sympify(float(value))
    if value % 1 == 0 and abs(value) < 1e6:
        return sympy.Integer(int(value))
    if value == math.pi:
        return sympy.pi
    # Either holds the float's own bits, so x - 0.1 is 0 at 0.1. SymPy writes as many digits as it is told.
    return sympy.Float(float(value), 15 if float(f"{value:.15g}") == value else 17)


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
    np.fmod: lambda a, b: sympy.sign(a) * sympy.Mod(_absolute(a), _absolute(b), evaluate=False),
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
    np.signbit: lambda a: sympy.Lt(a, 0, evaluate=False),
}
# What these say of a finite number.
FINITENESS = {np.isfinite: sympy.true, np.isnan: sympy.false, np.isinf: sympy.false}


def is_finiteness(part: sympy.Basic) -> bool:
    return any(type(part).__name__ == each.__name__ for each in FINITENESS)


def for_arrays(variables: Sequence[sympy.Symbol], expression: sympy.Expr) -> Any:
    return sympy.lambdify(variables, expression, ["scipy", "numpy"])


class NumericFunction(sympy.Function):
    """A function that has values but no algebra. It computes in floats, as the individual does."""

    compute: ClassVar[Callable[..., Any]]
    # A call on numbers that is still here, such as a colour, has no one value.
    is_number = False

    @classmethod
    def eval(cls, *arguments: sympy.Expr) -> sympy.Expr | None:
        if not all(each.is_number for each in arguments):
            return None
        values = np.array(list(map(complex, arguments)))
        return as_number(cls._imp_(*np.where(values.imag == 0, values.real, np.nan)))

    @classmethod
    @np.errstate(all="ignore")
    def _imp_(cls, *values: Any) -> Any:
        arrays = np.broadcast_arrays(*(np.asarray(each, float) for each in values))
        found = np.asarray(cls.compute(*arrays), float)
        return found if found.ndim else float(found)


def opaque(name: str, function: Callable[..., Any]) -> Any:
    return type(name, (NumericFunction,), {"compute": staticmethod(function)})


def _where(test: sympy.Expr, chosen: sympy.Expr, otherwise: sympy.Expr) -> sympy.Expr:
    if chosen == otherwise or test in (sympy.true, sympy.false):
        return otherwise if test == sympy.false else chosen
    if isinstance(test, sympy.Lt | sympy.Le | sympy.Gt | sympy.Ge) and {chosen, otherwise} == {*test.args}:
        return _extreme(sympy.Max if chosen == test.gts else sympy.Min)(chosen, otherwise)
    # Made directly, since SymPy would spread any cases inside the test into every combination of them.
    pair = sympy.functions.elementary.piecewise.ExprCondPair
    cases = (sympy.Tuple.__new__(pair, *each) for each in ((chosen, test), (otherwise, sympy.true)))
    return sympy.Basic.__new__(sympy.Piecewise, *cases)


def is_constant(each: sympy.Expr) -> bool:
    return bool(each.is_Number) or each in (sympy.pi, sympy.true, sympy.false)


@functools.cache
def _opaque_step(function: Any) -> Any:
    """Made once, since `lambdify` refuses two functions of one name."""
    return opaque(function.__name__, lambda *values: apply_step(function, list(values)))


def _step(function: Any, arguments: list[sympy.Expr]) -> sympy.Expr:
    if function is np.where:
        return _where(*arguments)
    if all(map(is_constant, arguments)):
        values = [np.array(bool(each) if each.is_Boolean else float(each)) for each in arguments]
        return as_number(apply_step(function, values)[()])
    result = (_RULES.get(function) or _opaque_step(function))(*arguments)
    return sympy.Ne(result, 0, evaluate=False) if function in FINITENESS else result


@np.errstate(all="ignore")
def written_out(formula: Formula, arguments: Sequence[sympy.Expr], guards: bool) -> sympy.Expr:
    """Return the formula's value for those arguments; without `guards`, as if none were 0 or overflowed."""
    values: list[sympy.Expr] = []
    skipped = {} if guards else formula.guards()
    for number, (function, *inputs) in enumerate(formula.steps):
        if not callable(function):
            values.append(
                arguments[inputs[0]] if function == ARGUMENT else as_number(formula.constant(number))
            )
        elif number in skipped and not is_constant(values[inputs[0]]):
            values.append(values[inputs[skipped[number][1]]])
        elif function in FINITENESS and not guards and not is_constant(values[inputs[0]]):
            values.append(FINITENESS[function])
        else:
            values.append(_step(function, [values[each] for each in inputs]))
    return values[formula.value]
