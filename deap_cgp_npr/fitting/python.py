"""The fitting interpreter's way out to Python, for primitives that have no formula."""

import ctypes
import functools
import threading
from collections import defaultdict
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..backends.python import PythonData
from ..compiling.target import CPU
from ..language.language import Language
from ..primitives.columns import FLOAT64
from ..primitives.derivatives import by_differences
from ..primitives.meaning import formulas_of, meanings_of, reads_other_rows
from ..programs.program import CONSTANT, INPUT, OUTPUT, Program, table_width
from ..programs.schedule import IN_INPUTS, IN_UNIFORMS
from .machine import PRIMITIVES, STRIDE, Machine, backwards

# A primitive's opcode and its arguments' expressions; or INPUT and a column; or CONSTANT and a value.
Expression = tuple[Any, ...]

_Pointer = ctypes.CFUNCTYPE(None, *(ctypes.c_void_p,) * 4, *(ctypes.c_int32,) * 6)
_VALUES_KEPT = 2**24
_this_thread = threading.local()


def call_primitive(language: Language, opcode: int, *arguments: ArrayLike) -> Any:
    """Return one primitive's values on arrays or numbers, whichever way it was written for."""
    columns = np.broadcast_arrays(*(np.atleast_1d(np.asarray(each, float)) for each in arguments))
    count = len(columns)
    rows = np.zeros((count + 2, table_width(language)), np.int32)
    rows[:count, 0], rows[:count, 1] = INPUT, range(count)
    arity = language.arities[opcode]
    rows[count, : 1 + arity], rows[-1, :2] = [opcode, *range(arity)], [OUTPUT, count]
    data = PythonData(language, columns, [FLOAT64] * count, columns[0].shape if columns else (1,), float)
    return data.values(Program(rows.tobytes()))[0].reshape(np.broadcast_shapes(*map(np.shape, arguments)))[()]


def _view(address: int, count: int, kind: Any = ctypes.c_double) -> Any:
    return np.frombuffer((kind * count).from_address(address), kind)


class _Interpreter:
    """Runs the primitives with no formula, and passes on the rest to compiled code.

    Kernels run a few rows at a time, in any order. So for a primitive that reads other rows, this notes the
    expression that each register holds, computes it on the `whole` columns, and picks those rows from it.
    """

    def __init__(self, language: Language, compiled: Machine, whole: NDArray[Any] | None) -> None:
        self.language, self.whole, self.compiled = language, whole, _Pointer(compiled.address)
        self.formulas, self.width = formulas_of(language), table_width(language)
        self.is_whole = list(map(reads_other_rows, language.operations, meanings_of(language), strict=True))
        self.held: dict[int, dict[int, Expression]] = defaultdict(dict)
        if whole is not None:
            self.on_all_rows = functools.lru_cache(8 + _VALUES_KEPT // whole.shape[1])(self._on_all_rows)

    def _on_all_rows(self, expression: Expression) -> Any:
        assert self.whole is not None
        kind, *parts = expression
        if kind < 0:
            return self.whole[parts[0]] if kind == INPUT else np.full(self.whole.shape[1], parts[0])
        # Any column gives the number of rows to a terminal that is an array.
        return call_primitive(self.language, kind, *map(self.on_all_rows, parts or [(CONSTANT, 0.0)]))

    @np.errstate(all="ignore")
    def run(self, code: int, registers: int, inputs: int, uniforms: int, *sizes: int) -> None:
        first, last, width, length, at, steps = sizes
        held, lanes = self.held[registers], steps * CPU.width

        def operand(word: int) -> Any:
            if word & 3 == IN_UNIFORMS:
                return np.full(lanes, _view(uniforms + 8 * (word >> 2), 1))
            start = inputs + 8 * ((word >> 2) * length + at)
            return _view(start if word & 3 == IN_INPUTS else registers + 2 * word * STRIDE, lanes)

        def expression(word: int) -> Expression:
            if word & 3 == IN_UNIFORMS:
                return CONSTANT, operand(word)[0]
            return (INPUT, word >> 2) if word & 3 == IN_INPUTS else held[word]

        rows = _view(code, last * width, ctypes.c_int32).reshape(last, width).tolist()
        for number, (word, destination, *words) in enumerate(rows[first:], first):
            opcode, part = divmod(word - PRIMITIVES, self.width)
            if opcode < 0:
                continue
            words = words[: self.language.arities[opcode] + 3 * bool(part)]
            if self.whole is not None and not part:
                held[destination] = opcode, *map(expression, words)
            if self.formulas[opcode] is not None:
                continue
            self.compiled(code, registers, inputs, uniforms, first, number, *sizes[2:])
            first, function = number + 1, functools.partial(call_primitive, self.language, opcode)
            values = list(map(operand, words))
            if self.whole is not None and self.is_whole[opcode]:
                # The input after the last holds each row's place. No derivative passes through to other rows.
                places = operand(4 * len(self.whole) + IN_INPUTS).astype(int)
                operand(destination)[:] = values[0] if part else self.on_all_rows(held[destination])[places]
            elif part:
                slope = functools.partial(by_differences, function, part - 1)
                operand(destination)[:] = backwards(slope, *values[:2], *values[3:])
            else:
                operand(destination)[:] = function(*values)
        self.compiled(code, registers, inputs, uniforms, first, last, *sizes[2:])

    def run_or_keep_error(self, *arguments: int) -> None:
        try:
            if not hasattr(_this_thread, "error"):
                self.run(*arguments)
        except BaseException as error:
            _this_thread.error = error


def with_python(language: Language, compiled: Machine, whole: NDArray[Any] | None) -> Machine:
    """Return a machine that has every primitive. `whole` is None, or all the rows as `(inputs, rows)`."""
    if None not in formulas_of(language):
        return compiled
    code = _Pointer(_Interpreter(language, compiled, whole).run_or_keep_error)
    return Machine(ctypes.c_void_p.from_buffer(code).value or 0, (code, compiled))


def raise_kept_error() -> None:
    """Call this after a kernel that may have run Python: `ctypes` cannot pass on Ctrl-C or an error."""
    if hasattr(_this_thread, "error"):
        raise vars(_this_thread).pop("error")
