"""Values that record NumPy arithmetic as machine instructions.

A branch-free NumPy function called on `Symbol`s leaves its instructions in a Numba kernel: 16-lane
vectors on the CPU, scalars on CUDA. Literals take the type of the other operand and nothing is
fused or reordered, so both targets give the same bits.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core.cgutils import for_range, get_or_insert_function
from numpy.typing import DTypeLike

BOOL, INT32, INT64 = np.dtype(bool), np.dtype(np.int32), np.dtype(np.int64)
FLOAT32, FLOAT64 = np.dtype(np.float32), np.dtype(np.float64)
SCALAR_TYPES = {
    BOOL: ir.IntType(1),
    INT32: ir.IntType(32),
    INT64: ir.IntType(64),
    FLOAT32: ir.FloatType(),
    FLOAT64: ir.DoubleType(),
}

# NumPy's functions, by what they do to Symbols. `elementary` adds its own.
FUNCTIONS: dict[Any, Callable[..., Any]] = {}

# The float32 and float64 names. CUDA would fuse a plain product with the sum that follows it.
_LIBDEVICE = {
    "fmul": ("__nv_fmul_rn", "__nv_dmul_rn"),
    "fdiv": ("__nv_fdiv_rn", "__nv_ddiv_rn"),
    "fma": ("__nv_fmaf_rn", "__nv_fma_rn"),
    "frem": ("__nv_fmodf", "__nv_fmod"),
    "sqrt": ("__nv_fsqrt_rn", "__nv_dsqrt_rn"),
    "fabs": ("__nv_fabsf", "__nv_fabs"),
    "floor": ("__nv_floorf", "__nv_floor"),
    "rint": ("__nv_rintf", "__nv_rint"),
}


@dataclass(frozen=True)
class Trace:
    """Where instructions go, and how many lanes a vector has there."""

    builder: ir.IRBuilder
    width: int
    cuda: bool

    def constant(self, value: float, dtype: np.dtype[Any]) -> Symbol:
        return Symbol(self, SCALAR_TYPES[dtype](dtype.type(value).item()), dtype)

    def call(self, name: str, result: ir.Type, *values: ir.Value) -> ir.Value:
        """Emit a call of the external function of that name, which returns the type `result`."""
        signature = ir.FunctionType(result, [value.type for value in values])
        return self.builder.call(get_or_insert_function(self.builder.module, signature, name), values)


class Symbol(np.lib.mixins.NDArrayOperatorsMixin):
    """A scalar or a vector of lanes inside a kernel."""

    def __init__(self, trace: Trace, value: ir.Value, dtype: np.dtype[Any]) -> None:
        self.trace, self.value, self.dtype = trace, value, dtype

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *arguments: object, **_: object) -> Any:
        return FUNCTIONS[ufunc](*arguments)

    def __array_function__(self, function: object, _: object, arguments: Iterable[object], __: object) -> Any:
        return FUNCTIONS[function](*arguments)

    def __bool__(self) -> bool:
        raise TypeError("lanes cannot branch; use np.where")

    @property
    def is_vector(self) -> bool:
        return isinstance(self.value.type, ir.VectorType)

    def spread(self) -> Symbol:
        """Return the value in every lane."""
        if self.is_vector or self.trace.width == 1:
            return self
        builder, width, int32 = self.trace.builder, self.trace.width, SCALAR_TYPES[INT32]
        empty = ir.VectorType(self.value.type, width)(ir.Undefined)
        first = builder.insert_element(empty, self.value, int32(0))
        everywhere = ir.VectorType(int32, width)(None)
        return Symbol(self.trace, builder.shuffle_vector(first, empty, everywhere), self.dtype)

    def astype(self, dtype: DTypeLike) -> Symbol:
        """Convert. A float must be within the range of the integer that it becomes."""
        dtype = np.dtype(dtype)
        if dtype == self.dtype:
            return self
        wider = dtype.itemsize > self.dtype.itemsize
        instruction = {
            "bi": "zext",
            "bf": "uitofp",
            "if": "sitofp",
            "fi": "fptosi",
            "ii": "sext" if wider else "trunc",
            "ff": "fpext" if wider else "fptrunc",
        }[self.dtype.kind + dtype.kind]
        return self._cast(instruction, dtype)

    def view(self, dtype: DTypeLike) -> Symbol:
        return self._cast("bitcast", np.dtype(dtype))

    def _cast(self, instruction: str, dtype: np.dtype[Any]) -> Symbol:
        result = SCALAR_TYPES[dtype]
        if self.is_vector:
            result = ir.VectorType(result, self.trace.width)
        return Symbol(self.trace, getattr(self.trace.builder, instruction)(self.value, result), dtype)


def _alike(*operands: Symbol | float) -> list[Symbol]:
    """Return the operands as Symbols of one type and one shape."""
    symbols = [operand for operand in operands if isinstance(operand, Symbol)]
    trace, dtype = symbols[0].trace, symbols[0].dtype
    if any(symbol.dtype != dtype for symbol in symbols):
        raise TypeError("operands differ in type; convert one with astype")
    typed = [each if isinstance(each, Symbol) else trace.constant(each, dtype) for each in operands]
    return [each.spread() for each in typed] if any(s.is_vector for s in symbols) else typed


def _instruction(for_floats: str, for_integers: str = "") -> Callable[..., Symbol]:
    def emit(*operands: Symbol | float) -> Symbol:
        first, *_ = symbols = _alike(*operands)
        trace, values = first.trace, [symbol.value for symbol in symbols]
        name = for_floats if first.dtype.kind == "f" else for_integers
        if trace.cuda and name in _LIBDEVICE:
            value = trace.call(_LIBDEVICE[name][first.dtype == FLOAT64], first.value.type, *values)
        elif name in ("fma", "sqrt", "fabs", "floor", "rint"):
            shape = f"v{trace.width}" if first.is_vector else ""
            suffix = f"{shape}f{8 * first.dtype.itemsize}"
            value = trace.call(f"llvm.{name}.{suffix}", first.value.type, *values)
        else:
            value = getattr(trace.builder, name)(*values)
        return Symbol(trace, value, first.dtype)

    return emit


def _comparison(sign: str) -> Callable[..., Symbol]:
    def emit(*operands: Symbol | float) -> Symbol:
        a, b = _alike(*operands)
        builder = a.trace.builder
        for_floats = builder.fcmp_unordered if sign == "!=" else builder.fcmp_ordered
        compare = for_floats if a.dtype.kind == "f" else builder.icmp_signed
        return Symbol(a.trace, compare(sign, a.value, b.value), BOOL)

    return emit


def where(condition: Symbol, chosen: Symbol | float, otherwise: Symbol | float) -> Symbol:
    """As `np.where`. At least one of the two values must be a Symbol."""
    a, b = _alike(chosen, otherwise)
    if condition.is_vector:
        a, b = a.spread(), b.spread()
    return Symbol(a.trace, a.trace.builder.select(condition.value, a.value, b.value), a.dtype)


def _absolute(a: Symbol) -> Symbol:
    return _instruction("fabs")(a) if a.dtype.kind == "f" else where(a < 0, -a, a)


fma, slow_remainder = _instruction("fma"), _instruction("frem")

FUNCTIONS |= {
    np.add: _instruction("fadd", "add"),
    np.subtract: _instruction("fsub", "sub"),
    np.multiply: _instruction("fmul", "mul"),
    np.divide: _instruction("fdiv"),
    np.sqrt: _instruction("sqrt"),
    np.floor: _instruction("floor"),
    np.rint: _instruction("rint"),
    np.bitwise_and: _instruction("", "and_"),
    np.bitwise_or: _instruction("", "or_"),
    np.bitwise_xor: _instruction("", "xor"),
    np.left_shift: _instruction("", "shl"),
    np.right_shift: _instruction("", "ashr"),
    np.less: _comparison("<"),
    np.less_equal: _comparison("<="),
    np.greater: _comparison(">"),
    np.greater_equal: _comparison(">="),
    np.equal: _comparison("=="),
    np.not_equal: _comparison("!="),
    np.where: where,
    np.absolute: _absolute,
    np.negative: lambda a: -0.0 - a,
    np.square: lambda a: a * a,
    np.invert: lambda a: a ^ -1,
    np.isnan: lambda a: a != a,
    np.minimum: lambda a, b: where((a < b) | np.isnan(a), a, b),
    np.maximum: lambda a, b: where((a > b) | np.isnan(a), a, b),
}


def clamp(a: Any, low: Any, high: Any) -> Any:
    """Limit `a` to low..high, with NaN as `low`. Takes arrays as well as Symbols."""
    a = np.where(a > low, a, low)
    return np.where(a < high, a, high)


def loop(stop: Symbol, start: Symbol | None = None) -> Iterator[Symbol]:
    """Yield once; what the caller then emits is the body of a loop."""
    with for_range(stop.trace.builder, stop.value, None if start is None else start.value) as counter:
        yield Symbol(stop.trace, counter.index, stop.dtype)


def opaque(integer: Symbol) -> Symbol:
    """Hide a constant from the optimiser, which feels free to swap one NaN for another."""
    trace, kind, bits = integer.trace, integer.value.type, 8 * integer.dtype.itemsize
    register = "l" if bits == 64 else "r"
    code, places = (f"mov.b{bits} $0, $1;", f"={register},{register}") if trace.cuda else ("", "=r,0")
    value = trace.builder.asm(ir.FunctionType(kind, [kind]), code, places, [integer.value], side_effect=False)
    value.attributes.add("readnone")
    return Symbol(trace, value, integer.dtype)


def any_nan(a: Symbol, b: Symbol) -> Symbol:
    """Return where either is NaN, in one instruction."""
    a, b = _alike(a, b)
    return Symbol(a.trace, a.trace.builder.fcmp_unordered("uno", a.value, b.value), BOOL)


def lane_bits(mask: Symbol) -> Symbol:
    """Return an integer with one bit for each lane where `mask` holds."""
    builder = mask.trace.builder
    bits = builder.bitcast(mask.spread().value, ir.IntType(mask.trace.width))
    return Symbol(mask.trace, builder.zext(bits, SCALAR_TYPES[INT32]), INT32)


def rarely(mask: Symbol, compute: Callable[[], Symbol], usual: Symbol) -> Symbol:
    """Return `np.where(mask, compute(), usual)`, skipping `compute` when no lane needs it."""
    builder = mask.trace.builder
    needed = lane_bits(mask) != 0
    before = builder.block
    with builder.if_then(needed.value, likely=False):
        patched = where(mask, compute(), usual)
        after = builder.block
    merged = builder.phi(usual.value.type)
    merged.add_incoming(usual.value, before)
    merged.add_incoming(patched.value, after)
    return Symbol(mask.trace, merged, usual.dtype)
