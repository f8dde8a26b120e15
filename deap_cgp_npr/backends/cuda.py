"""Programs over a data set, on a card. A block runs one program, so no threads diverge."""

import functools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..compiling.cache import named
from ..compiling.cuda import CUDA, cuda, cuda_kernel
from ..programs.schedule import Code
from .card import launch_interpreter
from .chunks import CHUNK, Loss, chunk_functions, chunk_key
from .instructions import Instructions


@functools.cache
def chunk_kernel(instructions: Instructions, loss: Loss | None, dtype: np.dtype[Any], spilled: bool) -> Any:
    run, finish = chunk_functions(instructions, loss, CUDA)
    real = getattr(CUDA.types, dtype.name)

    def run_jobs(
        spill: Any, jobs: int, code: Any, starts: Any, constants: Any, data: Any, rows: int, results: Any
    ) -> None:
        registers = spill[cuda.blockIdx.x] if spilled else cuda.shared.array(0, real)
        for job in range(cuda.blockIdx.x, jobs, cuda.gridDim.x):
            chunk, program = divmod(job, len(results))
            run(program, chunk, cuda.threadIdx.x, registers, code, starts, constants, data, rows, results)
            cuda.syncthreads()
            if cuda.threadIdx.x == 0:
                finish(program, chunk, registers, results)
            cuda.syncthreads()

    return cuda_kernel(named(run_jobs, f"{chunk_key(instructions, loss, dtype)} {spilled}"))


class CudaData:
    """A data set that stays on the card, and the kernel that runs code over it."""

    def __init__(self, instructions: Instructions, loss: Loss | None, data: NDArray[Any], rows: int) -> None:
        self.kernel_for = functools.partial(chunk_kernel, instructions, loss, data.dtype)
        self.data, self.rows = cuda.to_device(data), rows

    def run(self, code: Code, results: NDArray[Any], seconds: float) -> None:
        jobs = len(results) * -(-self.rows // CHUNK)
        on_card = cuda.device_array(results.shape, results.dtype)
        arrays = map(cuda.to_device, (code.instructions, code.starts, code.constants))
        launch_interpreter(
            self.kernel_for, jobs, code.registers, self.data.dtype, *arrays, self.data, self.rows, on_card
        )
        on_card.copy_to_host(results)
