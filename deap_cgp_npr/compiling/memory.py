"""Arrays inside a traced function."""

import collections
import copy
from typing import Any

import numpy as np
from llvmlite import ir

from .symbols import INT32, INT64, SCALAR_TYPES, Symbol, Trace


def row_numbers(names: str, first: int = 0) -> Any:
    """Return a table's rows by name, and their end as `ROWS`, in a form that kernels can read.

    `NAME*3` is the first of three rows.
    """
    numbers = {}
    for name, _, count in (each.partition("*") for each in names.split()):
        numbers[name], first = first, first + int(count or 1)
    make: Any = collections.namedtuple
    return make("rows", [*numbers, "ROWS"])(*numbers.values(), first)


class Lanes:
    """An index that stands for consecutive elements, one for each lane, beginning at `start`."""

    def __init__(self, start: Symbol | int) -> None:
        self.start = start


class EveryOther(Lanes):
    """As `Lanes`, for reading the elements `start`, `start + 2`, and so on."""


def lane_numbers(start: Symbol) -> Symbol:
    """Return start, start + 1, … across the lanes."""
    trace = start.trace
    if trace.width == 1:
        return start
    steps = ir.VectorType(SCALAR_TYPES[INT32], trace.width)(list(range(trace.width)))
    return start + Symbol(trace, steps, INT32)


def _as_lanes(trace: Trace, pointer: ir.Value, dtype: np.dtype[Any]) -> ir.Value:
    if trace.width == 1:
        return pointer
    return trace.builder.bitcast(pointer, ir.VectorType(SCALAR_TYPES[dtype], trace.width).as_pointer())


def load_lanes(trace: Trace, pointer: ir.Value, dtype: np.dtype[Any]) -> Symbol:
    """Return the elements from `pointer` on, one in each lane."""
    value = trace.builder.load(_as_lanes(trace, pointer, dtype), align=dtype.itemsize)
    return Symbol(trace, value, dtype)


def store_lanes(pointer: ir.Value, symbol: Symbol) -> None:
    """Write the lanes to the elements from `pointer` on."""
    trace, dtype = symbol.trace, symbol.dtype
    value = symbol.spread().value
    if isinstance(value, ir.SelectInstr) and symbol.is_vector and dtype.kind == "f":
        # LLVM would make a masked store of one that may keep the old value, and AMD's are very slow.
        value = trace.call(f"llvm.arithmetic.fence.v{trace.width}f{8 * dtype.itemsize}", value.type, value)
    trace.builder.store(value, _as_lanes(trace, pointer, dtype), align=dtype.itemsize)


class Memory:
    """A contiguous array. Its last index may be a scalar, `Lanes`, or a vector of positions."""

    def __init__(self, trace: Trace, array: Any, dtype: np.dtype[Any], ndim: int, layout: str) -> None:
        self.trace, self.data, self.dtype = trace, array.data, dtype
        self.order = 1 if layout == "C" else -1
        self.shape = [trace.builder.extract_value(array.shape, axis) for axis in range(ndim)]

    def size(self, axis: int) -> Symbol:
        return Symbol(self.trace, self.shape[axis], INT64)

    def view(self, dtype: np.dtype[Any]) -> Memory:
        """Return a flat array's memory as another type."""
        other = copy.copy(self)
        other.data, other.dtype = (
            self.trace.builder.bitcast(self.data, SCALAR_TYPES[dtype].as_pointer()),
            dtype,
        )
        return other

    def pointer(self, *indices: Symbol | int) -> ir.Value:
        builder, offset = self.trace.builder, SCALAR_TYPES[INT64](0)
        for size, index in list(zip(self.shape, indices, strict=True))[:: self.order]:
            symbol = index if isinstance(index, Symbol) else self.trace.constant(index, INT64)
            offset = builder.add(builder.mul(offset, size), symbol.astype(INT64).value)
        return builder.gep(self.data, [offset], inbounds=True)

    def __getitem__(self, index: Any) -> Any:
        *outer, last = index if isinstance(index, tuple) else (index,)
        if isinstance(last, EveryOther) and (width := self.trace.width) > 1:
            halves = (self[*outer, Lanes(last.start + first)].value for first in (0, width))
            evens = ir.VectorType(SCALAR_TYPES[INT32], width)(list(range(0, 2 * width, 2)))
            return Symbol(self.trace, self.trace.builder.shuffle_vector(*halves, evens), self.dtype)
        if isinstance(last, Lanes):
            return load_lanes(self.trace, self.pointer(*outer, last.start), self.dtype)
        if isinstance(last, Symbol) and last.is_vector:
            return self._gather(self.pointer(*outer, 0), last)
        return Symbol(self.trace, self.trace.builder.load(self.pointer(*outer, last)), self.dtype)

    def __setitem__(self, index: Any, value: Symbol) -> None:
        *outer, last = index if isinstance(index, tuple) else (index,)
        if value.dtype != self.dtype:
            raise TypeError(f"cannot store {value.dtype} in an array of {self.dtype}")
        if isinstance(last, Lanes):
            store_lanes(self.pointer(*outer, last.start), value)
        else:
            self.trace.builder.store(value.value, self.pointer(*outer, last))

    def _gather(self, row: ir.Value, positions: Symbol) -> Symbol:
        builder = self.trace.builder
        result = ir.VectorType(SCALAR_TYPES[self.dtype], self.trace.width)(ir.Undefined)
        for lane in map(SCALAR_TYPES[INT32], range(self.trace.width)):
            element = builder.gep(row, [builder.extract_element(positions.value, lane)])
            result = builder.insert_element(result, builder.load(element), lane)
        return Symbol(self.trace, result, self.dtype)
