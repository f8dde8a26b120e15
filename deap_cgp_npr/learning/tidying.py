"""Making an exact formula read as a person would write it: 0.5 for 0.49999999999999994, and no + 1e-17."""

import numpy as np

from ..fitting.normal import Work
from ..programs.program import CONSTANT, constant_value, write_constant
from .task import Candidate, Task

_MOST_DIGITS = 8


def _rounder(value: float) -> list[float]:
    """Return 0, and the shortest decimal that is this number but for rounding."""
    near = (float(f"{value:.{digits}g}") for digits in range(1, _MOST_DIGITS + 1))
    return [0.0, *[each for each in near if abs(each - value) <= 1e-10 * abs(value)][:1]]


@np.errstate(all="ignore")
def with_round_numbers(task: Task, work: Work, exact: Candidate) -> Candidate:
    """Round each number that can be rounded with the formula still exact."""
    rows, table, mix = task.judged, exact.table.copy(), exact.mix.copy()
    tidy, weights = exact._replace(table=table, mix=mix), rows.goals[1] ** 2
    constants = np.flatnonzero(table[:, 0] == CONSTANT).tolist()

    def write(place: int, value: float) -> None:
        if place < len(constants):
            write_constant(table[constants[place]], value)
        else:
            mix[0, place - len(constants)] = value

    def loss() -> float:
        errors = np.where(weights > 0, task.values(work, tidy, rows) - rows.goals[0], 0)
        return float(np.average(errors**2, weights=weights))

    for place, old in enumerate([*(constant_value(table[row]) for row in constants), *mix[0].tolist()]):
        for value in _rounder(old):
            write(place, value)
            if loss() <= exact.loss + task.floor:
                break
        else:
            write(place, old)
    return tidy._replace(loss=loss())
