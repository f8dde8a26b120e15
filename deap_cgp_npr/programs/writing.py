"""Writing a table in Python, a node at a time."""

from collections.abc import Sequence

import numpy as np

from ..language.language import Language
from .program import CONSTANT, OUTPUT, Ints, canonical, table_width


class Writer:
    """Builds a Program table node by node, from nothing or from a `table`, whose `outputs` it notes."""

    def __init__(self, language: Language, table: Ints | None = None) -> None:
        rows: list[list[int]] = [] if table is None else table.tolist()
        self.language, self.rows = language, [row for row in rows if row[0] != OUTPUT]
        self.outputs = [row[1] for row in rows if row[0] == OUTPUT]

    def node(self, *row: int) -> int:
        """Add a kind of node with its arguments, and return its number."""
        self.rows.append([*row, *[0] * (table_width(self.language) - len(row))])
        return len(self.rows) - 1

    def constant(self, value: float) -> int:
        return self.node(CONSTANT, *np.array([value], float).view(np.int32).tolist())

    def table(self, outputs: Sequence[int]) -> Ints:
        """Return the Program table for those nodes."""
        return canonical(np.array(self.rows, np.int32), np.array(outputs, np.int32), self.language.arities)
