"""Fitting from Python: tables as the kernels read them, and scratch of the right size."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..backends.cpu import aligned
from ..compiling.cache import plain_kernel
from ..language.language import Language
from ..primitives.formula import Formula
from ..programs.program import CONSTANT, INPUT, OUTPUT, Floats, Ints
from .machine import TILE, execute, machine_for
from .marquardt import fit, settle
from .normal import FIXED, WIDTH, Rows, Work, emit_nodes, new_work, node_value

TOLERANCE, _ROUGH = 1e-9, 1e-4
# None is the squared error.
_Loss = Formula | None


def padded(columns: Sequence[NDArray[Any]] | NDArray[Any], rows: int) -> Floats:
    """Return the columns as rows of float64, with zeros up to a whole number of vectors."""
    length = -(-rows // WIDTH) * WIDTH
    table = aligned(max(1, len(columns)) * length, np.empty(0)).reshape(-1, length)
    table[:, rows:] = 0
    table[: len(columns), :rows] = columns
    return table


def goals_of(wanted: NDArray[Any], weights: NDArray[Any] | None) -> Floats:
    """Return `Rows.goals` for y as `(columns, rows)`, and the rows' weights or None."""
    rows = wanted.shape[1]
    return padded([*wanted, np.ones(rows) if weights is None else np.sqrt(weights)], rows)


def work_for(language: Language | None, loss: _Loss, table: Ints, groups: int, mixed: bool) -> Work:
    """Return scratch for that table, whose outputs predict `groups` columns."""
    unknowns = sum(kind in (CONSTANT, OUTPUT) for kind in table[:, 0].tolist()) + groups
    arities = language.arities if language else np.zeros(1, np.int32)
    machine = machine_for(language, loss)
    return new_work(machine, arities, table.shape[1], len(table), unknowns, mixed, loss is None)


def fit_table(
    language: Language, loss: _Loss, rows: Rows, table: Ints, free: list[int], mix: Floats | None, steps: int
) -> None:
    """Fit the constants in the `free` rows of the table, and any mix with them, in place."""
    groups = len(rows.goals) - 1
    work = work_for(language, loss, table, groups, mix is not None)
    work.nodes[:, FIXED] = True
    work.nodes[free, FIXED] = False
    fit(work, rows, table, np.tile([0.0, 1.0], (groups, 1)) if mix is None else mix, steps, TOLERANCE)


@plain_kernel
def predict(work: Work, rows: Rows, table: Ints, mix: Floats, values: Floats) -> None:
    """Fill `values`, which is as long as the padded rows, with the one mix of all the table's outputs."""
    count = len(table) - mix.shape[1] + 1
    size = emit_nodes(work, table, 0, count)
    for at in range(0, len(values), TILE):
        lanes = min(TILE, len(values) - at)
        steps = lanes // WIDTH
        execute(work.machine, work.code, work.registers, rows.inputs, work.uniforms, 0, size, at, steps)
        for lane in range(lanes):
            values[at + lane] = mix[0, 0]
            for term in range(1, mix.shape[1]):
                node = np.int64(table[count + term - 1, 1])
                values[at + lane] += mix[0, term] * node_value(work, rows, node, at, lane)


@plain_kernel
def _fit_each(
    work: Work, values: Floats, goals: Floats, table: Ints, mixes: Floats, tolerance: float
) -> None:
    for program in range(len(values)):
        if settle(work, Rows(values[program], goals), table, mixes[program], tolerance) == np.inf:
            for column in range(mixes.shape[1]):
                for term in range(mixes.shape[2]):
                    mixes[program, column, term] = np.nan


def fit_mixes(loss: Formula | None, values: Floats, goals: Floats, mixes: Floats) -> None:
    """Fill `(programs, columns, 1 + terms)` with offsets and gains, for padded `(programs, outputs, rows)`.

    They are NaN for a program whose loss is not finite.
    """
    outputs = values.shape[1]
    table = np.zeros((2 * outputs, 3), np.int32)
    table[:outputs, 0], table[outputs:, 0], table[:, 1] = INPUT, OUTPUT, [*range(outputs)] * 2
    mixes[:] = 0
    # Least squares is a sound start for any other loss, which may be flat far from its best.
    for each in dict.fromkeys((None, loss)):
        work = work_for(None, each, table, len(goals) - 1, mixed=True)
        _fit_each(work, values, goals, table, mixes, _ROUGH if each else TOLERANCE)
