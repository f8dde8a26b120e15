"""A grid of points, and programs' values and pictures on it."""

import functools
import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from deap import gp
from numpy.typing import NDArray

from ..backends.chunks import Loss
from ..backends.evaluator import Evaluator
from ..errors import InputError, check_number, check_whole
from ..imaging.files import Pixels
from ..individuals.lowering import lower_all
from ..language.language import Language
from ..language.tensor import HELPERS, coordinate, level
from ..primitives.columns import Columns
from ..primitives.meaning import meanings_of
from ..primitives.probes import CallStyle
from ..programs.program import Program, Programs, as_table
from .rewrite import PIXELS, VALUES, rewrite

MAX_POINTS = 2**28
# How much a graph's nested warps may multiply its code. A tree never comes near this.
_GROWTH, _SPARE_NODES = 16, 100_000
_BATCH_POINTS = 2**24
Shape = Sequence[int]


class Domain:
    """Points that run evenly over `limits` on each axis of `shape`, both ends included.

    As in a picture, the first input runs along axis 1 and the second along axis 0.
    """

    def __init__(
        self, language: Language, shape: Shape, limits: Sequence[float], backend: str, most: int = MAX_POINTS
    ) -> None:
        if "scalar" not in language.opcodes:
            raise InputError("a grid needs the tensor language; begin with primitive_set('tensor')")
        if not isinstance(shape, tuple | list) or len(shape) != len(language.inputs):
            inputs = list(language.inputs)
            raise InputError(f"shape is {shape!r}; give a number of points for each of {inputs}")
        for points in shape:
            check_whole("an axis's number of points", points, 1)
        check_whole("the grid's number of points", math.prod(shape), 1, most)
        for operation, meaning in zip(language.operations, meanings_of(language), strict=True):
            if meaning.style is CallStyle.WHOLE and "warp" in language.opcodes:
                raise InputError(
                    f"the primitive {operation.name!r} needs the whole grid, and warp computes its image "
                    "point by point; leave warp out of the set with only="
                )
        start, end = limits
        check_number("the start of limits", start, -math.inf)
        check_number("the end of limits", end, math.nextafter(start, math.inf))
        self.language, self.shape, self.limits, self.backend = language, tuple(shape), (start, end), backend
        self._inputs = [1, 0, *range(2, len(shape))] if len(shape) > 1 else [0]
        span, lasts = end - start, [points - 1 for points in shape]
        rows = [(start, last / span, last, span / max(last, 1)) for last in lasts]
        self._axes = np.column_stack([self._inputs, rows])
        low, high = language.pset.output_range
        self._shades = np.array([low, 255 / (high - low)])
        self._opcodes = np.array([language.opcodes.get(name, -1) for name in (*HELPERS, "warp")], np.int32)

    def evaluator(
        self, loss: Loss | None = None, wanted: Columns = (), at: int | None = None, rows: slice = slice(None)
    ) -> Evaluator:
        """Return an evaluator over some `rows` of the grid and, with `at`, one index of its last axis."""
        indices = list(np.indices(self.shape, np.float32, sparse=True))
        indices[0] = indices[0][rows]
        if at is not None:
            indices[-1] = indices[-1][..., at : at + 1]
        spacings, starts = self._axes[:, [4, 1]].T.astype(np.float32)
        axes = list(map(coordinate, indices, spacings, starts, strict=False))
        shape = np.broadcast_shapes(*(axis.shape for axis in axes))
        inputs = [axes[axis] for axis in self._inputs]
        return Evaluator(self.language, inputs, shape, np.float32, self.backend, loss, wanted)

    @functools.cached_property
    def _plain(self) -> Evaluator:
        return self.evaluator()

    def pointwise(self, program: Program, channels: int, form: int) -> Program | None:
        """Return the program without colours and warps, or None if nested warps make it too long."""
        table = as_table(program, self.language)
        colors_and_warps = self._opcodes[[0, -1]]
        if (channels, form) == (1, VALUES) and not np.isin(table[:, 0], colors_and_warps, kind="table").any():
            return program
        tables = self.language.arities, self._opcodes, self._axes, self._shades
        table = rewrite(table, tables, channels, form, _GROWTH * len(table) + _SPARE_NODES)
        return Program(table.tobytes()) if len(table) else None

    def all_pointwise(self, programs: Programs, channels: int, form: int) -> list[Program]:
        rewritten = [self.pointwise(program, channels, form) for program in programs]
        if None in rewritten:
            raise InputError("nested warps of shared nodes make a graph too long to run; use fewer nodes")
        return rewritten  # type: ignore[return-value]

    def values(self, programs: Programs, channels: int) -> NDArray[np.float32]:
        """Return `(programs, *shape, channels)` values."""
        results = self._plain.values(self.all_pointwise(programs, channels, VALUES), channels)
        return np.moveaxis(results, 1, 2).reshape(len(programs), *self.shape, channels)

    def levels(self, values: NDArray[Any]) -> Pixels:
        """Return an array of values as the 8-bit levels that a program's would become."""
        return level(values.astype(np.float32), *self._shades.astype(np.float32)).astype(np.uint8)

    def batches(self, packing: Programs, on_card: bool = False) -> Iterator[Any]:
        """Yield pictures, `uint8 (some programs, *shape, 3)`, from programs in the form PIXELS."""
        step = max(1, _BATCH_POINTS // math.prod(self.shape))
        for first in range(0, len(packing), step):
            yield self._plain.pictures(packing[first : first + step], on_card)


def evaluate_grid(
    individuals: Iterable[Any],
    pset: gp.PrimitiveSet,
    shape: Sequence[int],
    limits: Sequence[float] = (-1, 1),
    channels: int = 1,
    backend: str = "auto",
) -> NDArray[np.float32]:
    """Return the raw values of the `individuals`, as `(individuals, *shape, channels)`.

    They are trees or genomes of the tensor language `pset`. `shape` has the number of points for each input,
    which run evenly over `limits`. With one of the three `channels`, a colour gives its first value.
    `backend` is `"auto"`, `"cpu"` or `"cuda"`.
    """
    check_whole("channels", channels, 1, 3)
    domain = Domain(Language.of(pset), shape, limits, backend)
    return domain.values(lower_all(list(individuals), domain.language, 1), channels)


def draw(
    individuals: Iterable[Any],
    pset: gp.PrimitiveSet,
    shape: Sequence[int],
    limits: Sequence[float] = (-1, 1),
    backend: str = "auto",
) -> Pixels:
    """Return the pictures of the `individuals`, as `uint8 (individuals, *shape, 3)`.

    They are trees or genomes of the tensor language `pset`. `shape` has the number of points for each input,
    which run evenly over `limits`. `backend` is `"auto"`, `"cpu"` or `"cuda"`.
    """
    domain = Domain(Language.of(pset), shape, limits, backend)
    programs = lower_all(list(individuals), domain.language, 1)
    return domain.evaluator().pictures(domain.all_pointwise(programs, 3, PIXELS))
