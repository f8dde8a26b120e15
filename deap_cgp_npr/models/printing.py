"""Formulas as infix text and as LaTeX, each followed by the definitions of its protected functions."""

from collections.abc import Sequence
from typing import Any

import sympy
from sympy.printing.latex import LatexPrinter
from sympy.printing.precedence import PRECEDENCE, precedence
from sympy.printing.str import StrPrinter

from ..errors import InputError, check_whole
from ..individuals.reading import Pset, Readable, read, tree_sizes
from ..programs.program import as_table
from .algebra import NumericFunction, is_finiteness
from .names import infix_name, latex_names, latex_text, quoted
from .protected import Protected
from .rounding import digits_for
from .symbolic import expressions

_MOST_NODES = 100_000


class _Formulas:
    """An individual's expressions, with what both printers need to know about them."""

    def __init__(self, individual: Readable, pset: Pset, digits: int | None, guards: bool | None) -> None:
        if digits is not None:
            check_whole("digits", digits, 1, 17)
        reading = read(individual, pset)
        sizes = tree_sizes(as_table(reading.program, reading.language).tolist(), reading.language)
        if max(sizes) > _MOST_NODES:
            raise InputError(f"written out, this has more than {_MOST_NODES:,} nodes; use formulas()")
        self.columns, self.names = reading.columns, reading.outputs
        self.outputs = sympy.Tuple(*expressions(reading, guards))
        self.functions = {type(each).__name__: type(each) for each in self.outputs.atoms(sympy.Function)}
        self.protected = [each for _, each in sorted(self.functions.items()) if issubclass(each, Protected)]
        self._digits = {} if digits is None else digits_for(reading, self.outputs, digits)

    def number(self, number: sympy.Float) -> str:
        digits = self._digits.get(abs(float(number)))
        return repr(float(number)) if digits is None else f"{float(number):.{digits}g}"

    def lines(self, printer: Any, names: Sequence[str]) -> list[str]:
        lines = list(map(printer.doprint, self.outputs))
        return lines if len(lines) == 1 else [f"{a} = {b}" for a, b in zip(names, lines, strict=True)]

    def definitions(self, printer: Any) -> list[str]:
        return [
            f"{printer.doprint(each(*each.variables))} = {printer.doprint(each.definition)}"
            for each in self.protected
        ]


class _Infix(StrPrinter):
    def __init__(self, formulas: _Formulas) -> None:
        super().__init__()
        self.formulas = formulas

    def _print_Float(self, number: sympy.Float) -> str:
        return self.formulas.number(number)

    def _print_Symbol(self, symbol: sympy.Symbol) -> str:
        return infix_name(symbol.name, self.formulas.functions)

    def _print_UnevaluatedExpr(self, held: sympy.UnevaluatedExpr) -> str:
        return str(self._print(held.args[0]))


class _Definition(_Infix):
    """Writes cases and their tests as Python does."""

    def _print_Piecewise(self, cases: sympy.Piecewise) -> str:
        *firsts, (last, _) = cases.args
        text = "".join(f"{self._print(a)} if {self._print(test)} else " for a, test in firsts)
        return f"{text}{self._print(last)}" if self._print_level == 1 else f"({text}{self._print(last)})"

    def _print_Mod(self, rest: sympy.Mod) -> str:
        text = str(self.stringify(rest.args, " % ", PRECEDENCE["Mul"]))
        return text if self._print_level == 1 else f"({text})"

    def _print_Relational(self, test: sympy.Rel) -> str:
        if is_finiteness(test.lhs):
            return f"{'not ' * (test.rel_op == '==')}{self._print(test.lhs)}"
        return f"{self._print(test.lhs)} {test.rel_op} {self._print(test.rhs)}"

    def _print_And(self, tests: sympy.And) -> str:
        return str(self.stringify(tests.args, " and ", precedence(tests)))

    def _print_Or(self, tests: sympy.Or) -> str:
        return str(self.stringify(tests.args, " or ", precedence(tests)))

    def _print_Not(self, test: sympy.Not) -> str:
        return f"(not ({self._print(test.args[0])}))"


class _Latex(LatexPrinter):
    def __init__(self, formulas: _Formulas) -> None:
        super().__init__()
        constants = {"e": (sympy.exp, sympy.E), r"\pi": (sympy.pi,)}
        taken = [letter for letter, kinds in constants.items() if formulas.outputs.has(*kinds)]
        self.formulas, self.names = formulas, latex_names([*formulas.columns, *formulas.names], taken)

    def _print_Float(self, number: sympy.Float) -> str:
        mantissa, _, exponent = self.formulas.number(number).partition("e")
        return rf"{mantissa} \cdot 10^{{{int(exponent)}}}" if exponent else mantissa

    def _print_Symbol(self, symbol: sympy.Symbol, style: str = "plain") -> str:
        return self.names.get(symbol.name) or str(sympy.latex(symbol))

    def parenthesize(self, item: sympy.Basic, level: int, is_neg: bool = False, strict: bool = False) -> str:
        text = str(super().parenthesize(item, level, is_neg, strict))
        is_base = level == PRECEDENCE["Pow"]
        return rf"\left({text}\right)" if is_base and item.is_Float and r"\cdot" in text else text

    def _print_Function(self, call: sympy.Function, exp: str | None = None) -> str:
        if not isinstance(call, NumericFunction):
            return str(super()._print_Function(call, exp))
        name, arguments = type(call).__name__, list(map(self._print, call.args))
        if name == "safe_div" and len(arguments) == 2:
            text = r"{{\frac{{{}}}{{{}}}}}_{{*}}".format(*arguments)
        else:
            text = rf"{latex_text(name)}\left({', '.join(arguments)}\right)"
        return text if exp is None else rf"\left({text}\right)^{{{exp}}}"


def to_infix(
    individual: Readable, pset: Pset = None, *, digits: int | None = None, guards: bool | None = None
) -> str:
    """Return the simplified formula as text such as `2.5*x**2 + sin(y)`, or a line for each output.

    A comment at the end defines any function such as `safe_div`. `digits` rounds the constants, but leaves
    more to those whose rounding would spoil the values. `pset` and `guards` are as for `to_sympy`.
    """
    formulas = _Formulas(individual, pset, digits, guards)
    text = "\n".join(formulas.lines(_Infix(formulas), list(map(quoted, formulas.names))))
    definitions = "; ".join(formulas.definitions(_Definition(formulas)))
    return f"{text}  # {definitions}" if definitions else text


def to_latex(
    individual: Readable, pset: Pset = None, *, digits: int | None = None, guards: bool | None = None
) -> str:
    """Return what `to_infix` does for the same `pset`, `digits` and `guards`, as LaTeX for math mode."""
    formulas = _Formulas(individual, pset, digits, guards)
    printer = _Latex(formulas)
    text = " \\\\\n".join(formulas.lines(printer, [printer.names[each] for each in formulas.names]))
    definitions = r", \quad ".join(formulas.definitions(printer))
    return rf"{text} \quad \text{{where }} {definitions}" if definitions else text
