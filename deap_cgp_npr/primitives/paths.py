"""Tracing a function down every path through its branches, and merging what each gives."""

import dis
from collections.abc import Callable, Sequence
from numbers import Number
from typing import Any, NamedTuple

import numpy as np

from .arithmetic import Complex
from .formula import Formula, Graph, Untraceable
from .operand import BOOL, EITHER, INT, Operand, Path
from .standins import Tracer

_MOST_PATHS = 300


class Outcome(NamedTuple):
    """What some paths give: steps for the `value` (None if all raise) and two masks, and its `kinds`."""

    value: int | None
    raised: int
    unsure: int
    kinds: frozenset[int]


def _is_deliberate(error: Exception) -> bool:
    """Say whether the function raised this itself, rather than tripping over an Operand."""
    last: Any = error.__traceback__
    while last.tb_next:
        last = last.tb_next
    instruction = dis.opname[last.tb_frame.f_code.co_code[last.tb_lasti]]
    return last.tb_frame.f_builtins is Tracer.builtins and instruction == "RAISE_VARARGS"


class Traced:
    """The graph of a `function` of arguments of those `kinds`, traced on one row or on whole `columns`."""

    def __init__(self, function: Callable[..., Any], kinds: Sequence[int], columns: bool) -> None:
        self.graph, self.kinds, self.columns = Graph(), kinds, columns
        self._function, self._paths = Tracer().primitive(function), 0
        self.outcome = self._explore([])

    def _arguments(self, path: Path) -> list[Operand]:
        graph, arguments = self.graph, []
        for place, kind in enumerate(self.kinds):
            step = graph.argument(place)
            # A set's types are not enforced, so Python takes over where a value is not of its type.
            if kind <= INT:
                path.doubt(graph.no(graph.zero_or_one(step) if kind == BOOL else graph.whole(step)))
            arguments.append(Operand(path, graph(np.not_equal, step, 0.0) if kind == BOOL else step, kind))
            arguments[-1].numpy, arguments[-1].rounded = self.columns, kind in (INT, EITHER)
        return arguments

    def _follow(self, path: Path) -> Outcome:
        graph = self.graph
        try:
            with np.errstate(all="ignore"):
                result = self._function(*self._arguments(path))
        except Exception as error:
            if error is not path.error and not _is_deliberate(error):
                path.refuse()
            result = None
        if type(result) is np.ndarray and result.dtype == object and result.ndim == 0:
            result = result[()]
        if path.refused:
            raise Untraceable
        if result is None or type(result) in (Complex, complex):
            return Outcome(None, graph.true, path.unsure, frozenset())
        operand = path.lift(result)
        if operand.selection is not None:
            path.refuse()
        # An int too large for a float cannot be a result.
        overflowed = graph(np.isinf, operand.step) if operand.kind == INT and operand.rounded else graph.false
        is_constant = type(result) is not Operand and isinstance(result, Number) and operand.kind != BOOL
        kinds = frozenset([] if is_constant else [operand.kind])
        return Outcome(operand.number, overflowed, path.unsure, kinds)

    def _explore(self, script: list[bool]) -> Outcome:
        self._paths += 1
        if self._paths > _MOST_PATHS:
            raise Untraceable
        graph, path = self.graph, Path(self.graph, script, self.columns)
        outcome = self._follow(path)
        masks, turns = list(path.decisions), list(path.decisions.values())
        for turn in reversed(range(len(script), len(masks))):
            mask, other = masks[turn], self._explore([*turns[:turn], True])
            if outcome.value is None or other.value is None:
                value = outcome.value if other.value is None else other.value
            else:
                value = graph.where(mask, other.value, outcome.value)
            raised = graph.either(mask, other.raised, outcome.raised)
            unsure = graph.either(mask, other.unsure, outcome.unsure)
            outcome = Outcome(value, raised, unsure, outcome.kinds | other.kinds)
        return outcome

    def doubt(self, mask: int) -> None:
        self.outcome = self.outcome._replace(unsure=self.graph.any(self.outcome.unsure, mask))

    def formula(self) -> Formula:
        graph, (value, raised, unsure, _) = self.graph, self.outcome
        if graph.needs_every_digit:
            unsure = graph.any(unsure, *graph.overflows)
        value = graph.constant(np.nan) if value is None else value
        return graph.formula(len(self.kinds), value, raised, unsure)


def trace(function: Callable[..., Any], kinds: Sequence[int], columns: bool) -> Traced | None:
    try:
        return Traced(function, kinds, columns)
    except Untraceable, RecursionError:
        return None
