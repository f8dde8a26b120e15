"""What each primitive of a set means: the way to call it, and its formula if it has one.

Scripts call `gp.compile`'s function on each row, or once on whole columns. Most primitives show which
they were written for, and the others follow the rest of their set.
"""

import functools
import inspect
from annotationlib import Format
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np

from ..errors import InputError
from ..language.builtin import Builtin
from ..language.language import Language, Opaque, Operation
from ..language.tensor import NeedsGrid
from . import probes
from .calling import as_array
from .columns import FLOAT64
from .formula import Formula
from .operand import BOOL, EITHER, FLOAT, INT
from .paths import Traced, trace
from .probes import CallStyle

Kinds = frozenset[int]
FLOATS: Kinds = frozenset([FLOAT])
# The types that a table's columns had.
DataTypes = frozenset[np.dtype[Any]]
OF_FLOATS: DataTypes = frozenset([FLOAT64])


@dataclass(frozen=True)
class Meaning:
    """How to call a primitive, any `formula` for it, and the kinds of result that this `gives`."""

    style: CallStyle
    formula: Formula | None = None
    gives: Kinds = FLOATS


def kind_of(declared: object) -> int | None:
    """Return the kind of a Python type: EITHER if it says nothing, and None if it is no number."""
    if not isinstance(declared, type) or declared is object:
        return EITHER
    if issubclass(declared, bool | np.bool_):
        return BOOL
    return INT if issubclass(declared, Integral) else FLOAT if issubclass(declared, Real) else None


def is_users(operation: Operation) -> bool:
    return not isinstance(operation.function, Builtin | Opaque | NeedsGrid)


def _argument_kinds(operation: Operation, occurring: Kinds) -> list[int]:
    """Return the kind to trace each argument as. A type that is no number may still label numbers."""
    usual = BOOL if occurring == {BOOL} else EITHER if occurring & {INT, EITHER} else FLOAT
    declared = map(kind_of, operation.argument_types)
    stated = {BOOL: BOOL, INT: INT, FLOAT: max(usual, EITHER)}
    return [usual if kind is None else stated.get(kind, usual) for kind in declared]


def _takes_numbers(operation: Operation) -> bool:
    return not any(kind in (str, bytes, list, tuple, dict, set) for kind in operation.argument_types)


def _check_arity(operation: Operation) -> None:
    try:
        inspect.signature(operation.function, annotation_format=Format.STRING).bind(*range(operation.arity))
    except ValueError:
        pass
    except TypeError as error:
        name, arity = operation.name, operation.arity
        raise InputError(f"the primitive {name!r} cannot take {arity} argument(s): {error}") from None


def _leave_other_kinds_to_python(operation: Operation, traced: Traced, occurring: Kinds, whole: bool) -> None:
    """Mark the formula unsure where the function gives another value for an int or a bool than a float."""
    graph, kinds = traced.graph, traced.kinds
    for kind, fits in ((INT, graph.whole), (BOOL, graph.zero_or_one)):
        open_types = (EITHER, None) if kind == BOOL else (EITHER, FLOAT, None)
        places = [place for place, each in enumerate(operation.argument_types) if kind_of(each) in open_types]
        if not places or occurring == {BOOL} or not occurring & ({BOOL} if kind == BOOL else {INT, EITHER}):
            continue
        for group in dict.fromkeys([*((place,) for place in places), tuple(places)]):
            tried = [kind if place in group else each for place, each in enumerate(kinds)]
            columns = probes.sample(tried, (0.5, -1.7, 0.0, 2.6))
            if probes.agrees(operation, traced.formula(), columns, whole) is False:
                traced.doubt(graph.all(*(fits(graph.argument(place)) for place in group)))


def _leave_wrapping_to_python(traced: Traced, narrow: DataTypes) -> None:
    """Mark the formula unsure where NumPy's integers would wrap, or would give a sine with few digits."""
    graph, limits = traced.graph, [np.iinfo(each) for each in (*narrow, np.int64)]
    low, high = float(max(each.min for each in limits)), float(min(each.max for each in limits) + 1)
    for operands, result in graph.on_integers:
        if result is None:
            differs = graph.constant(any(each.bits < 32 for each in limits))
        else:
            steps = (*operands, result) if narrow else (result,)
            below = [graph(np.less, each, low) for each in steps]
            differs = graph.any(*below, *(graph(np.greater_equal, each, high) for each in steps))
        traced.doubt(graph.all(differs, *map(graph.whole, operands)))


def _traced(operation: Operation, style: CallStyle, occurring: Kinds, narrow: DataTypes) -> Meaning | None:
    kinds, whole = _argument_kinds(operation, occurring), style is CallStyle.COLUMNS
    for columns in (whole, not whole):
        traced = trace(operation.function, kinds, columns)
        if traced is None or not probes.is_mostly_sure(formula := traced.formula(), kinds):
            continue
        if probes.agrees(operation, formula, probes.sample(kinds, probes.values_to_try(formula)), whole):
            _leave_other_kinds_to_python(operation, traced, occurring, whole)
            _leave_wrapping_to_python(traced, narrow if whole else frozenset())
            return Meaning(style, traced.formula(), traced.outcome.kinds)
    return None


def _call_styles(operations: Sequence[Operation], occurring: Kinds, narrow: DataTypes) -> list[CallStyle]:
    has_bools = BOOL in occurring
    found = [probes.call_style_of(each, _argument_kinds(each, FLOATS), has_bools) for each in operations]
    told = [style for style, each in zip(found, operations, strict=True) if _takes_numbers(each)]
    has_rows, has_columns = CallStyle.ROWS in found, CallStyle.COLUMNS in told or CallStyle.WHOLE in told
    for place, operation in enumerate(operations):
        if found[place] in (CallStyle.WHOLE, CallStyle.REDUCING) and not _takes_numbers(operation):
            found[place] = CallStyle.UNKNOWN
        elif found[place] is CallStyle.REDUCING:
            kinds = _argument_kinds(operation, FLOATS)
            by_rows = has_rows or (not has_columns and probes.is_for_rows(operation, kinds))
            found[place] = CallStyle.ROWS if by_rows else CallStyle.WHOLE
    by_columns = not has_rows and (has_columns or CallStyle.WHOLE in found or bool(narrow))
    return [CallStyle.COLUMNS if by_columns and each is CallStyle.EITHER else each for each in found]


def _meaning(operation: Operation, style: CallStyle, occurring: Kinds, narrow: DataTypes) -> Meaning:
    traced = functools.partial(_traced, operation, occurring=occurring, narrow=narrow)
    if style is CallStyle.EITHER:
        found = traced(CallStyle.ROWS) or traced(CallStyle.COLUMNS)
        # With no formula, columns are much the faster way, but only rows keep every digit of an int.
        has_ints = not {INT, EITHER}.isdisjoint(kinds := _argument_kinds(operation, occurring))
        by_rows = has_ints and trace(operation.function, kinds, columns=False)
        return found or Meaning(CallStyle.ROWS if by_rows else CallStyle.COLUMNS)
    return (style in (CallStyle.ROWS, CallStyle.COLUMNS) and traced(style)) or Meaning(style)


@functools.lru_cache(maxsize=64)
def meanings_of(language: Language, data: DataTypes = OF_FLOATS) -> tuple[Meaning, ...]:
    """Return each operation's meaning, by opcode, for data whose columns are of those types."""
    users = list(filter(is_users, language.operations))
    occurring = frozenset({"b": BOOL, "f": FLOAT}.get(each.kind, INT) for each in data) or FLOATS
    narrow = frozenset(each for each in data if each.kind in "iu" and each != np.int64)
    if any(isinstance(each, bool | np.bool_) for each in language.typed_constants.values()):
        occurring |= {BOOL}
    if occurring == {BOOL} and any(kind_of(type(each)) != BOOL for each in language.typed_constants.values()):
        occurring |= {INT}
    if len(users) < language.functions:
        occurring |= FLOATS
    for operation in users:
        _check_arity(operation)
    with np.errstate(all="ignore"):
        while True:
            styles = _call_styles(users, occurring, narrow)
            found = [_meaning(*each, occurring, narrow) for each in zip(users, styles, strict=True)]
            # What one primitive gives, another may get.
            given = occurring.union(*(each.gives for each in found))
            if given == occurring or (given - occurring == FLOATS and occurring != {BOOL}):
                break
            occurring = given
    remaining = iter(found)
    built_in = Meaning(CallStyle.COLUMNS)
    return tuple(next(remaining) if is_users(each) else built_in for each in language.operations)


def reads_other_rows(operation: Operation, meaning: Meaning) -> bool:
    """Say whether its value on a row may depend on the other rows, or on their order."""
    if isinstance(operation.function, Opaque):
        return isinstance(as_array(operation.function.value), np.ndarray)
    return meaning.style in (CallStyle.WHOLE, CallStyle.UNKNOWN)


def needs_whole_columns(language: Language, data: DataTypes = OF_FLOATS) -> bool:
    return any(map(reads_other_rows, language.operations, meanings_of(language, data), strict=True))


@functools.lru_cache(maxsize=64)
def formulas_of(language: Language) -> tuple[Formula | None, ...]:
    """Return each operation's formula for floats, the built-in ones' too; None where it has none."""

    def formula(operation: Operation, meaning: Meaning) -> Formula | None:
        if not isinstance(operation.function, Builtin):
            return meaning.formula
        traced = trace(operation.function.definition, [FLOAT] * operation.arity, columns=True)
        return traced.formula() if traced else None

    return tuple(map(formula, language.operations, meanings_of(language), strict=True))
