"""Launching CUDA kernels, and the card's memory that is kept from one batch to the next."""

import functools
import itertools
import math
import threading
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..compiling.cuda import CUDA, SIMULATED, InPlace, cuda, cuda_kernel
from ..programs.program import Ints

# Every card gives a block 48 KB; kernels keep 2 KB of that for their own arrays.
SHARED_BYTES = 46 * 1024
_SPILL_BYTES = 256 * 1024 * 1024
# The less shared memory a block takes, the more run at once. So programs that need less than these
# get a launch of their own, if there are enough jobs to fill a card several times.
_SMALLER_BLOCKS, _JOBS_FOR_A_LAUNCH = (12 * 1024, 24 * 1024), 10_000


class _Kept(threading.local):
    """Allocating costs more than a small batch does. Each thread has its own buffers, by name."""

    def __init__(self) -> None:
        self.buffers: dict[str, Any] = {}
        self.views: dict[str, Any] = {}
        self.on_host: dict[str, NDArray[np.uint8]] = {}
        self.parcels: dict[str, _Parcel] = {}


_kept = _Kept()


def free_kept_memory() -> None:
    _kept.buffers, _kept.views, _kept.on_host, _kept.parcels = {}, {}, {}, {}


def kept(name: str, shape: tuple[int, ...], dtype: Any, order: Any = "C") -> Any:
    """Return an unfilled array on the card, which is good until this thread asks for that name again."""
    view, dtype = _kept.views.get(name), np.dtype(dtype)
    if view is not None and view.shape == shape and view.dtype == dtype:
        return view
    size = math.prod(shape) * dtype.itemsize
    if SIMULATED:
        return cuda.device_array(shape, dtype, order=order)
    if name not in _kept.buffers or _kept.buffers[name].size < size:
        # The old one goes first, to make room.
        view = _kept.views[name] = None
        _kept.buffers.pop(name, None)
        _kept.buffers[name] = cuda.device_array(size + size // 8 + 256, np.uint8)
    strides = [
        math.prod(shape[axis + 1 :] if order == "C" else shape[:axis]) * dtype.itemsize
        for axis in range(len(shape))
    ]
    view = _kept.views[name] = cuda.devicearray.DeviceNDArray(
        shape, tuple(strides), dtype, gpu_data=_kept.buffers[name].gpu_data
    )
    return view


def kept_on_host(name: str, shape: tuple[int, ...], dtype: Any) -> NDArray[Any]:
    """As `kept`, for filling and then sending. The system takes longer to provide fresh pages than that."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    if len(_kept.on_host.get(name, ())) <= size:
        _kept.on_host[name] = np.empty(size + size // 8 + 256, np.uint8)
    return _kept.on_host[name][:size].view(dtype).reshape(shape)


def _with_spare_rows(table: NDArray[Any]) -> tuple[int, ...]:
    """Return a shape that holds the table, so that one view serves batches of about one size."""
    step = 1 << max(6, len(table).bit_length() - 3)
    return ((len(table) // step + 1) * step, *table.shape[1:])


def send(name: str, table: NDArray[Any], transposed: bool = False) -> Any:
    """Copy to a `kept` array, which has spare rows."""
    shape = _with_spare_rows(table)
    array = kept(name, shape[::-1], table.dtype, "F") if transposed else kept(name, shape, table.dtype)
    if SIMULATED:
        (array._ary.T if transposed else array._ary)[: len(table)] = table
    elif table.size:
        cuda.driver.host_to_device(array, np.ascontiguousarray(table).reshape(-1), table.nbytes)
    return array


class _Parcel:
    """Arrays that lie one after another, on the host and on the card."""

    def __init__(self, name: str, forms: list[tuple[tuple[int, ...], np.dtype[Any]]]) -> None:
        ends = list(itertools.accumulate(math.prod(shape) * dtype.itemsize for shape, dtype in forms))
        self.forms, self.whole = forms, kept(name, (ends[-1],), np.uint8)
        self.content, self.on_host, self.on_card = kept_on_host(name, (ends[-1],), np.uint8), [], []
        for (shape, dtype), (start, end) in zip(forms, itertools.pairwise([0, *ends]), strict=True):
            self.on_host.append(part := self.content[start:end].view(dtype).reshape(shape))
            memory = self.whole.gpu_data.view(start, end)
            self.on_card.append(cuda.devicearray.DeviceNDArray(shape, part.strides, dtype, gpu_data=memory))


def send_together(name: str, *tables: NDArray[Any]) -> list[Any]:
    """As `send` for each, in one copy. A small copy takes a card as long as a launch does."""
    if SIMULATED:
        return [send(f"{name} {number}", table) for number, table in enumerate(tables)]
    forms = [(_with_spare_rows(table), table.dtype) for table in tables]
    if (parcel := _kept.parcels.get(name)) is None or parcel.forms != forms:
        parcel = _kept.parcels[name] = _Parcel(name, forms)
    for part, table in zip(parcel.on_host, tables, strict=True):
        part[: len(table)] = table
    cuda.driver.host_to_device(parcel.whole, parcel.content, parcel.content.nbytes)
    return parcel.on_card


def fetch(array: Any) -> NDArray[Any]:
    """As `copy_to_host`, without the checks that take most of its time."""
    if SIMULATED:
        return array.copy_to_host()
    result = np.empty(array.shape, array.dtype)
    cuda.driver.device_to_host(result.reshape(-1), array, result.nbytes)
    return result


@functools.lru_cache(maxsize=256)
def _configured(kernel: Any, blocks: int, shared_bytes: int) -> Any:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", message=".*Grid size")
        return kernel[blocks, CUDA.threads, 0, shared_bytes]


def _kind(argument: Any) -> Any:
    return (
        tuple(map(_kind, argument))
        if isinstance(argument, tuple)
        else getattr(argument, "_numba_type_", type(argument))
    )


def _in_place(argument: Any) -> Any:
    if isinstance(argument, tuple):
        return tuple(map(_in_place, argument))
    return InPlace(argument) if hasattr(argument, "gpu_data") else argument


_compiled: dict[Any, Any] = {}


def launch(kernel: Any, blocks: int, shared_bytes: int, *arguments: Any) -> None:
    if SIMULATED:
        _configured.__wrapped__(kernel, blocks, shared_bytes)(*arguments)
        return
    # Numba would find the arguments' types anew, which takes a third of a small batch's time.
    key, setup = (kernel, _kind(arguments)), _configured(kernel, blocks, shared_bytes)
    if (compiled := _compiled.get(key)) is None:
        compiled = _compiled[key] = kernel.compile(tuple(map(kernel.typeof_pyval, arguments)))
    compiled.launch(_in_place(arguments), setup.griddim, setup.blockdim, setup.stream, setup.sharedmem)


def launch_interpreter(
    kernel_for: Callable[[bool], Any],
    jobs: int,
    registers: Ints,
    tile: int,
    dtype: np.dtype[Any],
    *arguments: Any,
) -> None:
    """Launch `kernel_for(spilled)(spill, (jobs, fewest, most), *arguments)`.

    Its blocks stride over the jobs.
    A launch runs the programs whose `registers` number from `fewest` to `most`. Registers that do not
    fit in shared memory are spilled to the card's main memory.
    """
    each, needs = tile * dtype.itemsize, sorted(set(registers.tolist()))
    for limit in (*_SMALLER_BLOCKS[: 2 * (jobs >= _JOBS_FOR_A_LAUNCH)], SHARED_BYTES, math.inf):
        if served := [count for count in needs if count * each <= limit]:
            needs, size, spilled = needs[len(served) :], served[-1] * each, limit > SHARED_BYTES
            blocks = min(jobs, max(1, _SPILL_BYTES // size) if spilled else 2**30)
            spill = kept("spill", (blocks, served[-1] * tile) if spilled else (1, 1), dtype)
            launch(
                kernel_for(spilled),
                blocks,
                0 if spilled else size,
                spill,
                (jobs, served[0], served[-1]),
                *arguments,
            )


@cuda_kernel
def clear_kernel(table: Any) -> None:
    for column in range(cuda.threadIdx.x, table.shape[1], cuda.blockDim.x):
        table[cuda.blockIdx.x, column] = 0


def kept_zeros(name: str, shape: tuple[int, int], dtype: Any) -> Any:
    table = kept(name, shape, dtype)
    launch(clear_kernel, shape[0], 0, table)
    return table


@cuda_kernel
def _number_threads(numbers: Any) -> None:
    numbers[cuda.threadIdx.x] = cuda.threadIdx.x


def try_card() -> None:
    """Raise unless a kernel can be compiled, launched and read back."""
    numbers = cuda.device_array(CUDA.threads, np.int32)
    launch(_number_threads, 1, 0, numbers)
    fetch(numbers)
