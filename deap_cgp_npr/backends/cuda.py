"""Programs over a data set, on a card. A block runs one program, so no threads diverge."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..compiling.cache import named
from ..compiling.cuda import CUDA, cuda, cuda_kernel
from ..language.language import Language
from ..programs.program import Program
from ..programs.schedule import Code, schedule
from .card import fetch, kept, launch, launch_interpreter, send_together
from .chunks import CHUNK, Data, Loss, chunk_functions, loss_key
from .instructions import Instructions, may_be_unsure
from .interpreter import interpreter


@functools.cache
def chunk_kernel(instructions: Instructions, loss: Loss | None, dtype: np.dtype[Any], spilled: bool) -> Any:
    run_code = interpreter(instructions, CUDA)

    @CUDA.function
    def execute(code: Code, program: int, registers: Any, inputs: Any, steps: int) -> None:
        first, last = code.starts[program], code.starts[program + 1]
        run_code(first, last, code.instructions, registers, inputs, (code.constants, 0), steps)

    run, finish = chunk_functions(execute, may_be_unsure(instructions), loss, CUDA)
    real = getattr(CUDA.types, dtype.name)

    def run_jobs(spill: Any, share: Any, code: Code, data: Data, scale: float, results: Any) -> None:
        jobs, fewest, most = share
        registers = spill[cuda.blockIdx.x] if spilled else cuda.shared.array(0, real)
        for job in range(cuda.blockIdx.x, jobs, cuda.gridDim.x):
            chunk, program = divmod(job, len(results))
            if not fewest <= code.starts[len(results) + 1 + program] <= most:
                continue
            run(program, chunk, cuda.threadIdx.x, registers, code, data, scale, results)
            cuda.syncthreads()
            if cuda.threadIdx.x == 0:
                finish(program, chunk, registers, data.rows, results)
            cuda.syncthreads()

    return cuda_kernel(named(run_jobs, f"{instructions} {loss_key(loss)} {dtype} {spilled}"))


@cuda_kernel
def unpack_kernel(packed: Any, pictures: Any) -> None:
    point, picture = divmod(np.int64(cuda.grid(1)), len(pictures))
    if point < pictures.shape[1]:
        for channel in range(3):
            pictures[picture, point, channel] = packed[picture, 0, point] >> 8 * channel & 255


class CudaData:
    """A data set that stays on the card, and the kernel that runs code over it."""

    def __init__(self, language: Language, instructions: Instructions, loss: Loss | None, data: Data) -> None:
        self.kernel_for = functools.partial(chunk_kernel, instructions, loss, data.columns.dtype)
        # A thread reads all its points of the last tile.
        columns = cuda.to_device(np.pad(data.columns, ((0, 0), (0, -data.columns.shape[1] % CUDA.tile))))
        self.length = data.columns.shape[1]
        wanted = columns if data.wanted is data.columns else cuda.to_device(data.wanted)
        self.language, self.data = language, Data(columns, wanted, data.rows)

    def _launch(
        self, programs: Sequence[Program], outputs: int, length: int, dtype: Any, scale: float = 1.0
    ) -> Any:
        real = self.data.columns.dtype
        code = schedule(programs, self.language, 2 * outputs, real, for_card=True)
        results = kept("results", (len(programs), outputs, length), dtype)
        jobs = len(programs) * -(-self.data.rows // CHUNK)
        # The counts of registers follow the starts, since each array adds to the cost of a launch.
        unused: Any = 0
        both = np.concatenate([code.starts, code.registers])
        instructions, both, constants = send_together("code", code.instructions, both, code.constants)
        launch_interpreter(
            self.kernel_for,
            jobs,
            code.registers,
            CUDA.tile,
            real,
            Code(instructions, both, constants, unused),
            self.data,
            scale,
            results,
        )
        return results

    def results(
        self, programs: Sequence[Program], outputs: int, length: int, dtype: Any, scale: float, seconds: float
    ) -> NDArray[Any]:
        return fetch(self._launch(programs, outputs, length, dtype, scale))

    def upload(self, array: NDArray[Any]) -> Any:
        return cuda.to_device(np.ascontiguousarray(array))

    def pictures(self, programs: Sequence[Program]) -> Any:
        """Return `uint8 (programs, rows, 3)` on the card."""
        packed = self._launch(programs, 1, self.length, np.int32)
        pictures = cuda.device_array((len(programs), self.data.rows, 3), np.uint8)
        launch(unpack_kernel, -(-len(programs) * self.data.rows // CUDA.threads), 0, packed, pictures)
        # Other libraries do not wait for Numba's stream.
        cuda.synchronize()
        return pictures
