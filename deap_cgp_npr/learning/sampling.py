"""Fewer rows that stand for all of a table, and new rows that are like its own."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ..fitting.normal import Floats

# A neighbour's values lie about this share of a column's ranks from its row's.
_JITTER = 0.04


class Sampler:
    """Draws rows with an unusual y more often, and weighs them less, so that no rare class is missed."""

    def __init__(self, wanted: Floats, weights: Floats) -> None:
        distances = abs(wanted - np.average(wanted, weights=weights))
        self._weights, self._boosts = weights, 1 + distances / (np.average(distances, weights=weights) or 1)
        self._ends = np.cumsum(weights * self._boosts)

    def draw(
        self, random: np.random.Generator, count: int, kept: Sequence[int] = ()
    ) -> tuple[NDArray[np.int64], Floats]:
        """Return that many rows' numbers, or all, in a random order, and their weights in the sample.

        The rows that are `kept` come last, and each stands only for itself.
        """
        if count >= len(self._ends):
            picks = random.permutation(len(self._ends))
            return picks, self._weights[picks]
        last = np.array(kept[: count // 2], np.int64)
        drawn = count - len(last)
        # One from each stretch of the table, so that few come twice.
        stretch = self._ends[-1] / drawn
        picks = np.searchsorted(
            self._ends[:-1], (random.permutation(drawn) + random.random(drawn)) * stretch, "right"
        )
        return np.append(picks, last), np.append(1 / self._boosts[picks], self._weights[last] / stretch)


def extreme_rows(columns: NDArray[np.floating]) -> list[int]:
    """Return the rows that hold the least and greatest value of each of `(columns, rows)`."""
    return sorted({int(row) for each in columns for row in (each.argmin(), each.argmax())})


def neighbors(columns: Floats, count: int, random: np.random.Generator) -> Floats:
    """Return `(columns, count)` values near the rows' own, which fill gaps and go a little beyond them."""
    rows, order = columns.shape[1], np.argsort(columns, axis=1, kind="stable")
    ranks, values, edge = np.empty_like(order), np.take_along_axis(columns, order, 1), min(2, rows - 1)
    np.put_along_axis(ranks, order, np.arange(rows), 1)
    # A new row lies beyond the extremes about as far as they lie beyond the values next to them.
    values = np.column_stack(
        [2 * values[:, 0] - values[:, edge], values, 2 * values[:, -1] - values[:, -1 - edge]]
    )
    moved = (
        1 + ranks[:, np.arange(count) % rows] + random.normal(0, 1 + _JITTER * rows, (len(columns), count))
    )
    places = np.clip(rows + 1 - abs(rows + 1 - abs(moved)), 0, rows + 0.999)
    below, above = (np.take_along_axis(values, places.astype(int) + step, 1) for step in (0, 1))
    return np.asarray(below + places % 1 * (above - below))


def nearest_rows(columns: Floats) -> NDArray[np.intp]:
    """Return the nearest other row to each of `(columns, rows)`, going by the ranks in each column."""
    ranks = columns.argsort(axis=1, kind="stable").argsort(axis=1).astype(np.float32)
    distances = sum(np.square(each[:, None] - each) for each in ranks)
    return np.asarray((distances + np.diag(np.full(columns.shape[1], np.inf))).argmin(axis=1))
