"""Evaluating batches of Programs over one data set, on whichever back end suits the batch."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..compiling.target import CPU, Target
from ..language.language import Language
from ..programs.program import Program, as_table, table_width
from ..programs.schedule import schedule
from .choice import check_backend, use_cuda
from .chunks import CHUNK, PARTIAL_SUMS, Loss
from .cpu import CpuData, aligned
from .instructions import instructions_of, python_only
from .python import run_in_python

_SECONDS_PER_NODE = 5e-11


class Evaluator:
    """Runs programs over `(rows, inputs)` points, in the points' float type.

    With a loss and `(rows, outputs)` wanted values, it sums the loss and keeps no outputs.
    """

    def __init__(
        self,
        language: Language,
        points: NDArray[Any],
        backend: str,
        loss: Loss | None = None,
        wanted: NDArray[Any] | None = None,
    ) -> None:
        check_backend(backend)
        self.language, self.backend, self.loss = language, backend, loss
        self.rows, inputs = points.shape
        columns = max(1, inputs + (0 if wanted is None else wanted.shape[1]))
        # An odd number of blocks keeps the columns from sharing sets of the processor's cache.
        padded = (-(-self.rows // PARTIAL_SUMS) | 1) * PARTIAL_SUMS
        self.data = aligned(columns * padded, np.empty(0, points.dtype)).reshape(columns, padded)
        self.data[:, self.rows :] = np.nan
        self.inputs, self.wanted = self.data[:inputs, : self.rows], self.data[inputs:, : self.rows]
        self.inputs[:] = points.T
        if wanted is not None:
            self.wanted[:] = wanted.T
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
            data = holder(instructions_of(self.language, target), self.loss, self.data, self.rows)
            self._devices[on_card] = data, python_only(self.language, target)
        return self._devices[on_card]

    def run(self, programs: Sequence[Program], outputs: int) -> NDArray[Any]:
        """Return `(programs, outputs, rows)` values or, with a loss, `(programs, outputs)` sums."""
        nodes = sum(map(len, programs)) // (4 * table_width(self.language))
        seconds = nodes * self.rows * _SECONDS_PER_NODE
        device, slow_opcodes = self._device(use_cuda(self.backend, self.language, seconds))
        if self.loss is None:
            shape = (len(programs), outputs, self.data.shape[1])
            results = aligned(int(np.prod(shape)), self.data[0]).reshape(shape)
        else:
            results = np.empty((len(programs), outputs, -(-self.rows // CHUNK)))
        # The interpreter skips what it has no instruction for; Python redoes those programs below.
        if programs and self.rows:
            device.run(schedule(programs, self.language, 2 * outputs, self.data.dtype), results, seconds)
        if self.loss is None:
            results = results[:, :, : self.rows]
        else:
            # Unlike `sum`, `accumulate` adds in a fixed order.
            results = np.add.accumulate(results, axis=2)[:, :, -1]
        for index, program in enumerate(programs if slow_opcodes else ()):
            if np.isin(as_table(program, self.language)[:, 0], slow_opcodes).any():
                results[index] = self._run_in_python(program, outputs)
        return results

    def _run_in_python(self, program: Program, outputs: int) -> NDArray[Any]:
        with np.errstate(all="ignore"):
            values = run_in_python(program, self.language, self.inputs.T, outputs)
            if self.loss is None:
                return values
            return self.loss(values, self.wanted).sum(axis=1, dtype=np.float64)
