"""Evaluating batches of Programs over one data set, on whichever back end suits the batch."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..compiling.target import CPU, Target
from ..language.language import Language
from ..programs.program import Program, as_table, table_width
from .choice import check_backend, use_cuda
from .chunks import CHUNK, PARTIAL_SUMS, Data, Loss
from .cpu import CpuData, aligned
from .instructions import instructions_of, python_only
from .python import run_in_python

_SECONDS_PER_NODE = 5e-11


class Evaluator:
    """Runs programs over points of that `shape`, given an array for each input that spreads to it.

    With a loss and an array of wanted values for each output, it sums the loss and keeps no outputs.
    """

    def __init__(
        self,
        language: Language,
        inputs: Sequence[NDArray[Any]],
        shape: tuple[int, ...],
        dtype: Any,
        backend: str,
        loss: Loss | None = None,
        wanted: Sequence[NDArray[Any]] = (),
    ) -> None:
        check_backend(backend)
        self.language, self.backend, self.loss = language, backend, loss
        self.shape, self.rows = shape, math.prod(shape)
        count = max(1, len(inputs) + len(wanted))
        # An odd number of blocks keeps the columns from sharing sets of the processor's cache.
        padded = (-(-self.rows // PARTIAL_SUMS) | 1) * PARTIAL_SUMS
        columns = aligned(count * padded, np.empty(0, dtype)).reshape(count, padded)
        columns[:, self.rows :] = np.nan
        for column, values in zip(columns, [*inputs, *wanted], strict=False):
            column[: self.rows].reshape(shape)[...] = values
        self.inputs, self.wanted = columns[: len(inputs), : self.rows], columns[len(inputs) :, : self.rows]
        self._data = Data(columns, self.rows, len(inputs))
        self._devices: dict[bool, tuple[Any, list[int]]] = {}
        # Now, so that users' functions are compiled with the values that their globals have now.
        self._device(backend == "cuda")

    def _device(self, on_card: bool) -> tuple[Any, list[int]]:
        """Return the data where it is to be run, and the opcodes that cannot run there."""
        if on_card not in self._devices:
            holder: Any = CpuData
            target: Target = CPU
            if on_card:
                from .cuda import CUDA, CudaData

                holder, target = CudaData, CUDA
            data = holder(self.language, instructions_of(self.language, target), self.loss, self._data)
            self._devices[on_card] = data, python_only(self.language, target)
        return self._devices[on_card]

    def _results(self, programs: Sequence[Program], outputs: int, length: int, dtype: Any) -> NDArray[Any]:
        nodes = sum(map(len, programs)) // (4 * table_width(self.language))
        seconds = nodes * self.rows * _SECONDS_PER_NODE
        device, slow_opcodes = self._device(use_cuda(self.backend, self.language, seconds))
        if not (programs and self.rows):
            return np.empty((len(programs), outputs, length), dtype)
        # The interpreter skips what it has no instruction for; Python redoes those programs below.
        results = device.results(programs, outputs, length, dtype, seconds)
        if slow_opcodes and self._uses(b"".join(programs), slow_opcodes):
            for index, program in enumerate(programs):
                if self._uses(program, slow_opcodes):
                    self._run_in_python(program, results[index])
        return results

    def _uses(self, program: bytes, opcodes: list[int]) -> bool:
        return bool(np.equal.outer(opcodes, as_table(program, self.language)[:, 0]).any())

    def _run_in_python(self, program: Program, results: NDArray[Any]) -> None:
        with np.errstate(all="ignore"):
            values = run_in_python(program, self.language, self.inputs.T, len(results))
            if self.loss is None:
                results[:, : self.rows] = values
            else:
                results[:, 0], results[:, 1:] = (
                    self.loss(values, self.wanted).sum(axis=1, dtype=np.float64),
                    0,
                )

    def run(self, programs: Sequence[Program], outputs: int) -> NDArray[Any]:
        """Return `(programs, outputs, rows)` values or, with a loss, `(programs, outputs)` sums."""
        columns = self._data.columns
        if self.loss is None:
            return self._results(programs, outputs, columns.shape[1], columns.dtype)[:, :, : self.rows]
        sums = self._results(programs, outputs, -(-self.rows // CHUNK), np.float64)
        # Unlike `sum`, `accumulate` adds in a fixed order.
        return np.add.accumulate(sums, axis=2)[:, :, -1]

    def pictures(self, programs: Sequence[Program], on_card: bool = False) -> Any:
        """Return `uint8 (programs, *shape, 3)`, from programs whose output is a packed pixel."""
        if on_card:
            return self._device(True)[0].pictures(programs).reshape(len(programs), *self.shape, 3)
        packed = self._results(programs, 1, self._data.columns.shape[1], np.int32)[:, 0, : self.rows]
        return packed[..., None].view(np.uint8)[..., :3].reshape(len(programs), *self.shape, 3)
