"""Formulas as infix text and as LaTeX. A column's name stays text in both."""

import re
from collections.abc import Callable

import sympy
from sympy.printing.latex import LatexPrinter, greek_letters_set
from sympy.printing.str import StrPrinter

from ..errors import InputError, check_whole
from ..individuals.reading import Pset, Readable, read, tree_sizes
from ..programs.program import as_table
from .symbolic import expressions

_MOST_NODES = 100_000
_ESCAPES = {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"}
_ESCAPES |= {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"} | {
    c: "\\" + c for c in "#$%&_{}"
}


def _digits(number: sympy.Float, digits: int | None) -> str:
    return repr(float(number)) if digits is None else f"{float(number):.{digits}g}"


def _quoted(name: str) -> str:
    """As pandas writes a column in an expression."""
    return name if name.isidentifier() else f"`{name.replace('`', '``')}`"


def _latex_name(name: str) -> str:
    if re.fullmatch(r"[A-Za-z](_?[0-9]+)?", name) or name.lower() in greek_letters_set:
        return str(sympy.latex(sympy.Symbol(name)))
    return r"\text{" + "".join(_ESCAPES.get(each, each) for each in " ".join(name.split())) + "}"


class _Infix(StrPrinter):
    digits: int | None = None

    def _print_Float(self, number: sympy.Float) -> str:
        return _digits(number, self.digits)

    def _print_Symbol(self, symbol: sympy.Symbol) -> str:
        return _quoted(symbol.name)

    def _print_UnevaluatedExpr(self, held: sympy.UnevaluatedExpr) -> str:
        return str(self._print(held.args[0]))


class _Latex(LatexPrinter):
    digits: int | None = None

    def _print_Float(self, number: sympy.Float) -> str:
        mantissa, _, exponent = _digits(number, self.digits).partition("e")
        return rf"{mantissa} \cdot 10^{{{int(exponent)}}}" if exponent else mantissa

    def _print_Symbol(self, symbol: sympy.Symbol, style: str = "plain") -> str:
        return _latex_name(symbol.name)


def _lines(
    individual: Readable,
    pset: Pset,
    guards: bool | None,
    digits: int | None,
    printer: _Infix | _Latex,
    name: Callable[[str], str],
) -> list[str]:
    if digits is not None:
        check_whole("digits", digits, 1, 17)
    reading, printer.digits = read(individual, pset), digits
    if max(tree_sizes(as_table(reading.program, reading.language).tolist(), reading.language)) > _MOST_NODES:
        raise InputError(f"written out, this has more than {_MOST_NODES:,} nodes; use formulas()")
    lines = list(map(printer.doprint, expressions(reading, guards)))
    return (
        lines
        if len(lines) == 1
        else [f"{name(a)} = {b}" for a, b in zip(reading.outputs, lines, strict=True)]
    )


def to_infix(
    individual: Readable, pset: Pset = None, *, digits: int | None = None, guards: bool | None = None
) -> str:
    """Return the simplified formula as text such as `2.5*x**2 + sin(y)`, or a line for each output.

    `digits` rounds the constants, which otherwise keep every digit.
    `pset` and `guards` are as for `to_sympy`.
    """
    return "\n".join(_lines(individual, pset, guards, digits, _Infix(), _quoted))


def to_latex(
    individual: Readable, pset: Pset = None, *, digits: int | None = None, guards: bool | None = None
) -> str:
    """Return what `to_infix` does for the same `pset`, `digits` and `guards`, as LaTeX for math mode."""
    return " \\\\\n".join(_lines(individual, pset, guards, digits, _Latex(), _latex_name))
