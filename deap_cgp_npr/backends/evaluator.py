"""Evaluating batches of Programs over one data set, on whichever back end suits the batch."""

import functools
import itertools
import math
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ..language.language import Language
from ..primitives.columns import FLOAT64, Columns, Table
from ..primitives.meaning import DataTypes
from ..programs.merge import merge
from ..programs.program import REGISTER, Programs, as_table, table_width
from .choice import Cost, check_backend, on_best_backend
from .chunks import CHUNK, PARTIAL_SUMS, Data, Loss
from .cpu import CpuData, aligned
from .gates import are_bits, gates_of
from .instructions import instructions_of, is_unsure, may_be_unsure
from .packed import PackedData
from .python import PythonData

_SECONDS_PER_NODE, _SECONDS_PER_BYTE = 5e-11, 2e-10
# Programs that run in Python are merged into groups whose outputs have about this many values.
_VALUES_IN_A_GROUP = 2**23
# Their losses are summed in pieces that stay in the processor's cache.
_PIECE = 2 * CHUNK


def _padded(columns: Columns, shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    rows = math.prod(shape)
    # An odd number of blocks keeps the columns from sharing sets of the processor's cache.
    length = (-(-rows // PARTIAL_SUMS) | 1) * PARTIAL_SUMS
    table = aligned(max(1, len(columns)) * length, np.empty(0, dtype)).reshape(-1, length)
    table[:, rows:] = np.nan
    for row, values in zip(table, columns, strict=False):
        row[:rows].reshape(shape)[...] = values
    return table


def _fits_float32(column: NDArray[Any]) -> bool:
    with np.errstate(over="ignore"):
        return column.dtype.itemsize <= 2 or bool((column.astype(np.float32, copy=False) == column).all())


class Evaluator:
    """Runs programs over points of that `shape`, given an array for each input that spreads to it.

    With a loss and an array of wanted values for each output, it sums the loss and keeps no outputs.
    `table` is what the inputs are the columns of, if they are users' data.
    """

    def __init__(
        self,
        language: Language,
        inputs: Columns,
        shape: tuple[int, ...],
        dtype: DTypeLike,
        backend: str,
        loss: Loss | None = None,
        wanted: Columns = (),
        table: Table | None = None,
    ) -> None:
        check_backend(backend)
        self.language, self.backend, self.loss = language, backend, loss
        self.shape, self.rows = shape, math.prod(shape)
        columns = _padded(inputs, shape, dtype)
        is_narrow = dtype == np.float32 and all(map(_fits_float32, wanted))
        goals = _padded(wanted, shape, np.float32 if is_narrow else np.float64) if wanted else columns
        self.inputs, self.wanted = columns[: len(inputs), : self.rows], goals[: len(wanted), : self.rows]
        self._data = Data(columns, goals, self.rows)
        self.table = (table or Table(self.inputs, (FLOAT64,) * len(inputs)))._replace(columns=self.inputs)
        self._instructions = instructions_of(language, DataTypes(self.table.dtypes))
        lacking = [each is None for each in self._instructions]
        self._lacks_instruction = np.array(lacking + [False] * -REGISTER)
        # The names of the primitives that have no instruction.
        self.in_python = [each.name for each in itertools.compress(language.operations, lacking)]
        self._may_be_unsure = may_be_unsure(self._instructions)
        self._devices: dict[bool, Any] = {}
        if self.in_python and self.rows:
            self._python.check_primitives()

    @classmethod
    def of_table(
        cls, language: Language, table: Table, backend: str, loss: Loss | None = None, wanted: Columns = ()
    ) -> Evaluator:
        columns = table.columns
        return cls(language, list(columns), columns.shape[1:], columns.dtype, backend, loss, wanted, table)

    def _device(self, on_card: bool) -> Any:
        if on_card not in self._devices:
            holder: Any = CpuData
            if on_card:
                from .cuda import CudaData as holder
            self._devices[on_card] = holder(self.language, self._instructions, self.loss, self._data)
        return self._devices[on_card]

    @property
    def on_cpu(self) -> CpuData:
        return self._device(False)

    @functools.cached_property
    def packed(self) -> PackedData | None:
        """The data packed into bits, if it is a truth table, all primitives are gates and the loss counts."""
        if self.backend == "cuda" or not self.wanted.size or self._cost_of_a_wrong_bit(1.0) != 1:
            return None
        if not all(map(are_bits, (*self.wanted, *self.inputs))):
            return None
        gates = gates_of(self.language, DataTypes(self.table.dtypes), self.inputs.dtype)
        return None if gates is None else PackedData(self.language, gates, self.inputs, self.wanted)

    @np.errstate(all="ignore")
    def _cost_of_a_wrong_bit(self, scale: float) -> float | None:
        """Return the loss of a wrong bit, if that is the same both ways and a right bit's is 0."""
        if self.loss is None:
            return None
        losses = self.loss(np.array([0.0, 1, 0, 1]), np.array([0.0, 1, 1, 0]), np.full(4, scale))
        return float(losses[2]) if losses[0] == losses[1] == 0 and losses[2] == losses[3] else None

    @functools.cached_property
    def _python(self) -> PythonData:
        whole = self.table.whole
        inputs, shape = (self.inputs, self.shape) if whole is None else (whole, whole.shape[1:])
        columns = [column.reshape(shape) for column in inputs]
        return PythonData(self.language, columns, self.table.dtypes, shape, self.inputs.dtype)

    def _needs_python(self, programs: Programs) -> NDArray[np.bool_]:
        joined = as_table(b"".join(programs), self.language)
        # The kinds of row that are no operation are negative, and find the last entries.
        found, row_bytes = self._lacks_instruction[joined[:, 0]], joined.strides[0]
        starts = np.cumsum([0, *map(len, programs)])[:-1] // row_bytes
        return np.logical_or.reduceat(found, starts)

    def _compiled(
        self, programs: Programs, outputs: int, length: int, dtype: DTypeLike, scale: float
    ) -> NDArray[Any]:
        nodes = sum(map(len, programs)) // (4 * table_width(self.language))
        seconds = nodes * self.rows * _SECONDS_PER_NODE
        size = len(programs) * outputs * length * np.dtype(dtype).itemsize
        cost = Cost(seconds, serial=size * _SECONDS_PER_BYTE)

        def work(part: Programs, on_card: bool) -> NDArray[Any]:
            return self._device(on_card).results(part, outputs, length, dtype, scale, seconds)

        parts = on_best_backend(self.backend, self._instructions, cost, programs, work)
        return parts[0] if len(parts) == 1 else np.concatenate(parts)

    def _results(
        self, programs: Programs, outputs: int, length: int, dtype: DTypeLike, scale: float = 1.0
    ) -> NDArray[Any]:
        if not (programs and self.rows):
            return np.empty((len(programs), outputs, length), dtype)
        slow: Any = self._needs_python(programs) if self.in_python else None
        if slow is None or not slow.any():
            results = self._compiled(programs, outputs, length, dtype, scale)
        else:
            results = np.zeros((len(programs), outputs, length), dtype)
            if fast := [each for each, is_slow in zip(programs, slow, strict=True) if not is_slow]:
                results[~slow] = self._compiled(fast, outputs, length, dtype, scale)
        if self._may_be_unsure:
            values = results[:, :, : self.rows]
            marked = values < 0 if self.loss or values.dtype.kind == "i" else is_unsure(values)
            unsure = marked.any(axis=(1, 2))
            slow = unsure if slow is None else slow | unsure
        if slow is not None:
            self._run_in_python(programs, np.flatnonzero(slow).tolist(), results, scale)
        return results

    def _run_in_python(
        self, programs: Programs, places: list[int], results: NDArray[Any], scale: float
    ) -> None:
        outputs = results.shape[1]

        def deliver(group: list[int], number: int, values: NDArray[Any]) -> None:
            row = results[group[number // outputs], number % outputs]
            values = values if self.table.places is None else values[self.table.places]
            if self.loss is None:
                row[: self.rows] = values
                return
            wanted, row[:] = self.wanted[number % outputs % len(self.wanted)], 0
            for at in range(0, self.rows, _PIECE):
                piece = slice(at, at + _PIECE)
                row[0] += self.loss(np.asarray(values[piece], float), wanted[piece], scale).sum()
            # As in the kernel, an infinite value must not pass for a sum that overflowed.
            if math.isinf(row[0]) and not np.isfinite(values).all():
                row[0] = math.nan

        size = max(1, _VALUES_IN_A_GROUP // (self._python.rows * outputs))
        for first in range(0, len(places), size):
            group = places[first : first + size]
            merged = merge([programs[place] for place in group], self.language)
            self._python.run(merged, functools.partial(deliver, group))

    def values(self, programs: Programs, outputs: int) -> NDArray[Any]:
        """Return `(programs, outputs, rows)` values."""
        return self.padded_values(programs, outputs)[:, :, : self.rows]

    def padded_values(self, programs: Programs, outputs: int) -> NDArray[Any]:
        """Return `(programs, outputs, rows)` values, padded with meaningless rows to whole vectors."""
        columns = self._data.columns
        return self._results(programs, outputs, columns.shape[1], columns.dtype)

    def sums(self, programs: Programs, outputs: int, scale: float = 1.0) -> NDArray[np.float64]:
        """Return `(programs, outputs)` sums of the loss, which is given `scale`."""
        cost = self._cost_of_a_wrong_bit(scale) if self.packed and scale != 1 else 1.0
        if not (programs and self.packed) or cost is None:
            return self._unpacked_sums(programs, outputs, scale)
        sums = self.packed.wrong_bits(programs, outputs)
        others = np.flatnonzero(sums[:, 0] < 0).tolist() if sums.min() < 0 else []
        if cost != 1:
            sums[sums > 0] *= cost
        if others:
            sums[others] = self._unpacked_sums([programs[each] for each in others], outputs, scale)
        return sums

    def _unpacked_sums(self, programs: Programs, outputs: int, scale: float) -> NDArray[np.float64]:
        sums = self._results(programs, outputs, -(-self.rows // CHUNK), np.float64, scale)
        if sums.shape[2] == 1:
            return sums[:, :, 0]
        # Unlike `sum`, `accumulate` adds in a fixed order.
        with np.errstate(over="ignore"):
            return np.add.accumulate(sums, axis=2)[:, :, -1]

    def pictures(self, programs: Programs, on_card: bool = False) -> Any:
        """Return `uint8 (programs, *shape, 3)`, from programs whose output is a packed pixel."""
        if on_card and not (self._needs_python(programs).any() or self._may_be_unsure):
            return self._device(True).pictures(programs).reshape(len(programs), *self.shape, 3)
        packed = self._results(programs, 1, self._data.columns.shape[1], np.int32)[:, 0, : self.rows]
        pictures = packed[..., None].view(np.uint8)[..., :3].reshape(len(programs), *self.shape, 3)
        return self._device(True).upload(pictures) if on_card else pictures
