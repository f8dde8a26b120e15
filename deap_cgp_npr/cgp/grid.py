"""The shape of a CGP genome."""

import functools
import random
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from deap import gp

from ..errors import InputError, check_number, check_whole
from ..language.language import Language, Opaque, impure_terminal
from ..language.snapshot import fingerprint
from ..programs.mixing import sum_and_product
from ..programs.program import CONSTANT, INPUT, Ints, table_width
from .genes import Fields, GridLayout

MAX_NODES = 1_000_000
_GENES_PER_EPHEMERAL = 4
_MADE_ON_DEMAND = ("choices", "terminal_rows", "layout")


def numbered_outputs(count: int) -> tuple[str, ...]:
    return tuple(f"out{index}" for index in range(count))


class Grid:
    """`columns` × `rows` nodes, each reading terminals or nodes up to `levels_back` columns before it.

    `pset` has the functions and terminals, and `outputs` is a number or a list of names.

    `constants` genes hold numbers that evolve: they are drawn from the set's ephemerals in turn (four genes
    for each by default), or, if it has none, evenly from `constant_range`. In the tensor language, each of
    `colors` further terminals is a colour made of three more such genes. With `scaled`, each output is
    `add(offset, mul(gain, node))`, with two more such genes of its own, so that a small step in them is a
    small change in it.

    The genes are: for each node, a function and one address for each argument of the widest function; an
    address for each output; the constants; any offsets and gains, in pairs. Addresses count the inputs, the
    set's fixed constants, the colours, the evolving constants, and then the nodes, column by column.
    """

    def __init__(
        self,
        pset: gp.PrimitiveSetTyped,
        outputs: int | Sequence[str] = 1,
        columns: int = 100,
        rows: int = 1,
        levels_back: int | None = None,
        constants: int | None = None,
        constant_range: tuple[float, float] = (-1.0, 1.0),
        colors: int = 0,
        scaled: bool = False,
    ) -> None:
        self.language = language = Language.of(pset)
        _check_set(language)
        if not isinstance(outputs, list | tuple) or not outputs:
            check_whole("outputs", outputs, 1, MAX_NODES)
        check_whole("columns", columns, 1, MAX_NODES)
        check_whole("rows", rows, 1, MAX_NODES // columns)
        if levels_back is not None:
            check_whole("levels_back", levels_back, 1)
        if constants is None:
            constants = _GENES_PER_EPHEMERAL * len(language.ephemerals)
        check_whole("constants", constants, 0, MAX_NODES)
        check_whole("colors", colors, 0, MAX_NODES if "scalar" in language.opcodes else 0)
        constants += 3 * colors
        check_number("the start of constant_range", constant_range[0], -np.inf)
        check_number("the end of constant_range", constant_range[1], constant_range[0])
        if not (language.inputs or language.constants or constants):
            for each in language.operations:
                if isinstance(each.function, Opaque) and callable(each.function.value):
                    raise impure_terminal(each.name)
            raise InputError("the grid has no terminals; give the primitive set an input or a constant")

        self.output_names = tuple(outputs) if isinstance(outputs, Sequence) else numbered_outputs(outputs)
        self.outputs = len(self.output_names)
        self.columns, self.rows, self.nodes = columns, rows, columns * rows
        self.levels_back = min(columns, levels_back or columns)
        self.constants, self.constant_range, self.colors = constants, tuple(constant_range), colors
        self.terminals = len(language.inputs) + len(language.constants) + colors + constants
        self.node_genes = 1 + int(language.arities[: language.functions].max())
        self.first_output = self.nodes * self.node_genes
        self.first_constant = self.first_output + self.outputs
        self.first_offset, self.scaled = self.first_constant + constants, bool(scaled)
        self.length = self.first_offset + 2 * self.outputs * self.scaled
        # The opcodes that scale an output, or -1.
        self.scaling = sum_and_product(language) if scaled else (-1, -1)
        # Grids with the same signature can exchange genes.
        shape = self.outputs, columns, rows, self.levels_back, constants, colors, self.scaled
        self.signature = (language.vocabulary, *shape)

    @property
    def pset(self) -> gp.PrimitiveSetTyped:
        return self.language.pset

    @functools.cached_property
    def choices(self) -> Ints:
        """For each gene but the constants: its number of values, and the nodes too far back for it."""
        column = np.arange(self.nodes) // self.rows
        skipped = np.maximum(column - self.levels_back, 0) * self.rows
        nodes = np.empty((self.nodes, self.node_genes, 2), np.int32)
        nodes[:, 0] = self.language.functions, 0
        nodes[:, 1:, 0] = (self.terminals + column * self.rows - skipped)[:, None]
        nodes[:, 1:, 1] = skipped[:, None]
        outputs = np.tile(np.array([self.terminals + self.nodes, 0], np.int32), (self.outputs, 1))
        return np.concatenate([nodes.reshape(-1, 2), outputs])

    @functools.cached_property
    def terminal_rows(self) -> Ints:
        """The Program rows of the inputs, the fixed constants and the colours."""
        inputs, values = len(self.language.inputs), list(self.language.constants.values())
        rows = np.zeros((inputs + len(values), table_width(self.language)), np.int32)
        rows[:inputs, 0], rows[:inputs, 1] = INPUT, np.arange(inputs)
        rows[inputs:, 0], rows[inputs:, 1:3] = CONSTANT, np.array(values).view(np.int32).reshape(-1, 2)
        colors = np.zeros((self.colors, rows.shape[1]), np.int32)
        for color in range(self.colors):
            first = self.terminals - 3 * (color + 1)
            colors[color, :4] = self.language.opcodes["scalar"], first, first + 1, first + 2
        return np.concatenate([rows, colors])

    @functools.cached_property
    def layout(self) -> Fields:
        """The fields of its `GridLayout`, which is what kernels take."""
        own: dict[str, Any] = {"arities": self.language.arities, "scaled": int(self.scaled)}
        own["add"], own["multiply"] = self.scaling
        return tuple(own[name] if name in own else getattr(self, name) for name in GridLayout._fields)

    def names_for(self, outputs: int) -> tuple[str, ...]:
        """Return the outputs' names, or numbered ones for the fewer that a mix leaves."""
        return self.output_names if outputs == self.outputs else numbered_outputs(outputs)

    def draw_constant(self, index: int) -> float:
        """Return a random value for the constant gene with that index among the constants."""
        draws: list[Callable[[], float]] = self.language.ephemerals
        is_ephemeral = draws and index < self.constants
        return float(draws[index % len(draws)]() if is_ephemeral else random.uniform(*self.constant_range))

    def is_like(self, other: Grid) -> bool:
        """Say whether genomes vary and print on the other grid just as on this one."""

        def traits(grid: Grid) -> tuple[object, ...]:
            drawn = fingerprint(grid.language.ephemerals)
            return grid.signature, grid.output_names, grid.constant_range, drawn

        return other is self or traits(other) == traits(self)

    def __deepcopy__(self, memo: dict[int, Any]) -> Grid:
        return self

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in _MADE_ON_DEMAND}

    def __repr__(self) -> str:
        names = "outputs", "columns", "rows", "levels_back", "constants"
        return f"Grid({self.pset.name!r}, {', '.join(f'{name}={getattr(self, name)}' for name in names)})"


def _check_set(language: Language) -> None:
    pset = language.pset
    if len({pset.ret, *pset.primitives, *pset.terminals}) > 1:
        raise InputError(f"the set {pset.name!r} has several types; use it with trees, or give it one type")
    if not language.functions:
        raise InputError(f"the set {pset.name!r} has no functions; add a primitive")
