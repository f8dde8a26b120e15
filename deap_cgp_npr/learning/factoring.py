"""Taking constant factors outwards, where they merge: 1e-40 (1e40 x + 3e40 y) becomes x + 3 y.

Fitting lets such constants drift apart, and no mutation can then drop one without the other.
"""

import math

from ..fitting.normal import Rows, Work
from ..programs.program import CONSTANT, Ints, argument_rows, constant_value
from ..programs.writing import Writer
from .task import Candidate, Task

# A node's value is a number times another node's, or with None the number alone.
Factored = tuple[float, int | None]


def _whole(task: Task, writer: Writer, part: Factored) -> int:
    factor, node = part
    if node is None:
        return writer.constant(factor)
    return node if factor == 1 else writer.node(task.multiply, writer.constant(factor), node)


def _factored(task: Task, writer: Writer, row: list[int], parts: list[Factored]) -> Factored:
    kind, known = row[0], task.known
    if kind < 0:
        return (constant_value(row), None) if kind == CONSTANT else (1.0, writer.node(*row))
    if len(parts) == 2 and all(factor for factor, _ in parts):
        (first, a), (second, b) = parts
        if kind == task.multiply:
            return first * second, a if b is None else b if a is None else writer.node(kind, a, b)
        if kind == known.get("div"):
            return first / second, a if b is None else writer.node(kind, _whole(task, writer, (1.0, a)), b)
        if kind in (task.add, known.get("sub")):
            common = second if a is None or (b is not None and second == 1) else first
            return common, writer.node(
                kind, *(_whole(task, writer, (factor / common, node)) for factor, node in parts)
            )
    elif len(parts) == 1 and (a := parts[0][1]) is not None:
        factor = parts[0][0]
        if kind == known.get("square"):
            return factor * factor, writer.node(kind, a)
        if kind == known.get("sqrt") and factor > 0:
            return math.sqrt(factor), writer.node(kind, a)
    return 1.0, writer.node(kind, *(_whole(task, writer, each) for each in parts))


def _without_factors(task: Task, table: Ints) -> Ints:
    """Return terms that are these but for a gain each, with as few constants or fewer."""
    given, writer = Writer(task.language, table), Writer(task.language)
    parts: list[Factored] = []
    for row in given.rows:
        parts.append(
            _factored(task, writer, row, [parts[each] for each in argument_rows(row, task.language)])
        )
    return writer.table([_whole(task, writer, (1.0, parts[each][1])) for each in given.outputs])


def leaner(task: Task, work: Work, candidate: Candidate, rows: Rows) -> Candidate:
    """Return it with its factors taken out, unless a primitive's protection makes that fit worse."""
    table = _without_factors(task, candidate.table)
    if task.size_of(table) > candidate.size:
        return candidate
    found = task.fitted(work, table, rows, 0)
    return found if found.loss <= 1.001 * candidate.loss + task.floor else candidate
