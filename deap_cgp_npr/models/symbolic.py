"""Programs as SymPy expressions, from the same traced formulas that kernels run."""

import functools
from typing import Any

import sympy

from ..fitting.python import call_primitive
from ..individuals.reading import Pset, Readable, Reading, read
from ..language import tensor
from ..language.builtin import Builtin
from ..language.language import Language
from ..primitives.meaning import formulas_of
from ..programs.program import CONSTANT, INPUT, OUTPUT, argument_rows, as_table, constant_value
from .algebra import as_number, is_constant, is_finiteness, opaque, written_out
from .logic import gates_of
from .names import is_free
from .protected import protected

# A ready-made primitive with more operations than this, such as `burn`, reads better by its name.
_MOST_OPERATIONS = 6
# SymPy takes factors out of powers, and one further from 1 than this may overflow where the power did not.
_LARGEST_FACTOR = 1e100
_BITS = {sympy.false: sympy.S.Zero, sympy.true: sympy.S.One}
# These two are built from cases, but SymPy has a word for each.
_SIGN, _MODULO = Builtin(tensor.sign), Builtin(tensor.modulo)
# SymPy simplifies cases into divisions by 0, and remainders as if all numbers were whole.
_NOT_PLAIN = (sympy.AccumBounds, sympy.Piecewise, sympy.Mod, sympy.zoo, sympy.nan, sympy.oo, -sympy.oo)


@functools.lru_cache(maxsize=1024)
def _by_name(language: Language, opcode: int) -> Any:
    """Return the primitive as a SymPy function, under a name that nothing else has."""
    operation, formula = language.operations[opcode], formulas_of(language)[opcode]
    variables = sympy.symbols(f"a:{operation.arity}" if operation.arity > 4 else "a:d")[: operation.arity]
    definition = written_out(formula, variables, guards=True) if formula else None
    definition = sympy.Mod(*variables) if operation.function == _MODULO else definition
    name = operation.name
    if not is_free(name):
        name = f"safe_{name}" if definition is not None and definition.has(sympy.Piecewise) else f"{name}_"
        while name in language.opcodes:
            name += "_"
    if definition is None:
        return opaque(name, functools.partial(call_primitive, language, opcode))
    return protected(name, variables, definition)


def _turns(part: sympy.Expr) -> int:
    """Return how often a nest of `Min` and `Max` changes from one to the other."""
    inner = [each for each in part.args if isinstance(each, sympy.Min | sympy.Max)]
    return max((_turns(each) + (each.func != part.func) for each in inner), default=0)


def _is_plain(result: sympy.Expr) -> bool:
    """Whether SymPy will keep its values, when it reads it back or substitutes in it."""
    factor = abs(result.as_coeff_Mul()[0])
    return (
        not result.has(*_NOT_PLAIN)
        and (factor.is_zero or 1 / _LARGEST_FACTOR < factor < _LARGEST_FACTOR)
        # SymPy takes Max(0, Min(1, Max(2, x) …)) for 0.
        and all(_turns(each) < 2 for each in result.atoms(sympy.Min, sympy.Max))
    )


def _applied(language: Language, opcode: int, arguments: list[sympy.Expr], guards: bool) -> sympy.Expr:
    """Return the primitive's algebra where that is plain, and otherwise a call, which SymPy leaves alone."""
    function, formula = language.operations[opcode].function, formulas_of(language)[opcode]
    if formula and all(map(is_constant, arguments)):
        return written_out(formula, arguments, guards)
    named = _by_name(language, opcode)
    if function == _SIGN:
        return sympy.sign(*arguments, evaluate=False)
    if not formula:
        # Others may need a grid or a whole column, even for constants.
        return named(*arguments, evaluate=isinstance(function, Builtin))
    is_long = isinstance(function, Builtin) and named.operations > _MOST_OPERATIONS
    # Algebra would take 0/x for finite.
    if is_long or (guards and named.definition.find(is_finiteness)):
        return named(*arguments)
    result = written_out(formula, arguments, guards)
    return result if _is_plain(result) else named(*arguments)


def expressions(reading: Reading, guards: bool | None) -> list[sympy.Expr]:
    """Return an expression for each output."""
    language, guards = reading.language, reading.guards if guards is None else guards
    rows = as_table(reading.program, language).tolist()
    has_only_bits = all(constant_value(row) in (0, 1) for row in rows if row[0] == CONSTANT)
    gates = gates_of(language) if has_only_bits else None
    values: list[sympy.Expr] = []
    outputs: list[sympy.Expr] = []
    for row in rows:
        arguments = [values[each] for each in argument_rows(row, language)]
        if row[0] == OUTPUT:
            outputs += [_BITS.get(each, each) for each in arguments]
        elif row[0] == INPUT:
            values.append(sympy.Symbol(reading.columns[row[1]]))
        elif row[0] == CONSTANT:
            values.append(as_number(bool(constant_value(row)) if gates else constant_value(row)))
        else:
            values.append(
                gates[row[0]](*arguments) if gates else _applied(language, row[0], arguments, guards)
            )
    return outputs


def to_sympy(
    individual: Readable, pset: Pset = None, *, guards: bool | None = None
) -> sympy.Expr | list[sympy.Expr]:
    """Return a SymPy expression with the individual's values, or a list of them for several outputs.

    A tree needs its `pset`. The symbols are plain `Symbol`s named after the inputs, and a circuit becomes
    logic. A primitive with a special case, such as 1 / 0 = 1, stays a function, such as `safe_div`, which
    `sympy.expand_func` turns into a `Piecewise`. `guards=False` leaves out the cases for 0. That is the
    default for the models of `find_formulas` and the estimators, which reach none on their training rows.
    """
    found = expressions(read(individual, pset), guards)
    return found[0] if len(found) == 1 else found
