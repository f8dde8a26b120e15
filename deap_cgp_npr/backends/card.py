"""Launching CUDA kernels that keep the interpreter's registers in shared memory."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from ..compiling.cuda import CUDA, cuda, cuda_kernel

# Every card gives a block 48 KB; kernels keep 2 KB of that for their own arrays.
SHARED_BYTES = 46 * 1024
_SPILL_BYTES = 256 * 1024 * 1024


def launch(kernel: Any, blocks: int, shared_bytes: int, *arguments: Any) -> None:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", message=".*Grid size")
        kernel[blocks, CUDA.threads, 0, shared_bytes](*arguments)


def launch_interpreter(
    kernel_for: Callable[[bool], Any], jobs: int, registers: int, dtype: np.dtype[Any], *arguments: Any
) -> None:
    """Launch `kernel_for(spilled)(spill, jobs, *arguments)`, whose blocks stride over the jobs.

    Registers that do not fit in shared memory are spilled to the card's main memory.
    """
    size = registers * CUDA.tile * dtype.itemsize
    spilled = size > SHARED_BYTES
    blocks = min(jobs, max(1, _SPILL_BYTES // size) if spilled else 2**30)
    spill = cuda.device_array((blocks, registers * CUDA.tile) if spilled else (1, 1), dtype)
    launch(kernel_for(spilled), blocks, 0 if spilled else size, spill, jobs, *arguments)


@cuda_kernel
def _number_threads(numbers: Any) -> None:
    numbers[cuda.threadIdx.x] = cuda.threadIdx.x


def try_card() -> None:
    """Raise unless a kernel can be compiled, launched and read back."""
    numbers = cuda.device_array(CUDA.threads, np.int32)
    launch(_number_threads, 1, 0, numbers)
    numbers.copy_to_host()
