"""A primitive that stays a function in SymPy, and carries its definition."""

import functools
from typing import Any, ClassVar

import sympy

from .algebra import NumericFunction, for_arrays

_on_arrays = functools.cache(for_arrays)


class Protected(NumericFunction):
    """Works with `subs`, `evalf`, `diff`, `lambdify`, `expand_func` and `pickle`."""

    variables: ClassVar[tuple[sympy.Symbol, ...]]
    definition: ClassVar[sympy.Expr]
    operations: ClassVar[int]
    is_extended_real = True

    @classmethod
    def compute(cls, *arrays: Any) -> Any:
        return _on_arrays(cls.variables, cls.definition)(*arrays)

    def _eval_expand_func(self, **hints: Any) -> sympy.Expr:
        return self.definition.xreplace(dict(zip(self.variables, self.args, strict=True)))

    def fdiff(self, argindex: int = 1) -> sympy.Expr:
        real = {each: sympy.Dummy(real=True) for each in self.variables}
        slope = self.definition.xreplace(real).diff(real[self.variables[argindex - 1]])
        return slope.xreplace(dict(zip(real.values(), self.args, strict=True)))

    def __reduce_ex__(self, protocol: object) -> tuple[Any, ...]:
        return _call, (type(self).__name__, self.variables, self.definition, self.args)


@functools.cache
def protected(name: str, variables: tuple[sympy.Symbol, ...], definition: sympy.Expr) -> type[Protected]:
    parts = {"variables": variables, "definition": definition, "operations": sympy.count_ops(definition)}
    return type(name, (Protected,), parts | {"nargs": len(variables)})


def _call(name: str, variables: tuple[sympy.Symbol, ...], definition: sympy.Expr, arguments: Any) -> Any:
    return protected(name, variables, definition)(*arguments)
