"""Sums over vectors, in an order that no processor changes."""

from typing import Any

from llvmlite import ir
from numba.core import cgutils

from ..compiling.memory import store_lanes
from ..compiling.symbols import FLOAT64, INT32, SCALAR_TYPES, Symbol


def lane_sum(total: Symbol) -> Symbol:
    """Return the sum of a vector's lanes, by halves."""
    builder, value, lane = total.trace.builder, total.value, SCALAR_TYPES[INT32]
    while (half := value.type.count // 2) > 0:
        masks = (ir.VectorType(lane, half)(list(range(first, first + half))) for first in (0, half))
        value = builder.fadd(*(builder.shuffle_vector(value, value, mask) for mask in masks))
    return Symbol(total.trace, builder.extract_element(value, lane(0)), total.dtype)


def running_sum(like: Symbol) -> Any:
    """Return a pointer to a vector of zeros, which the compiler keeps in registers."""
    zeros = like.trace.constant(0, FLOAT64).spread()
    pointer = cgutils.alloca_once(like.trace.builder, zeros.value.type)
    store_lanes(pointer, zeros)
    return pointer
