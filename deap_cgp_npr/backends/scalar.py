"""Compiling users' own functions, one point at a time, with Numba."""

import inspect
import re
import types
from typing import Any

import numba
import numpy as np

from ..compiling.cache import Kernel, digest
from ..compiling.target import CPU, Target

_inlined = numba.njit(error_model="numpy", forceinline=True, no_cpython_wrapper=True, no_cfunc_wrapper=True)


def _with_helpers(value: Any, jit: Kernel, callers: tuple[Any, ...] = ()) -> Any:
    """Return a Python function as a Numba one, and likewise the functions that it calls."""
    value = getattr(value, "py_func", value)
    if not inspect.isfunction(value) or value in callers or value.__module__.split(".")[0] == "numpy":
        return value
    if value.__code__.co_exceptiontable:
        # Numba accepts some `try` blocks, but its maths gives NaN where Python's raises.
        raise TypeError(f"{value.__name__} handles exceptions")
    outer, callers = inspect.getclosurevars(value), (*callers, value)
    variables = {name: _with_helpers(each, jit, callers) for name, each in outer.globals.items()}
    cells = tuple(types.CellType(_with_helpers(each, jit, callers)) for each in outer.nonlocals.values())
    copy = types.FunctionType(value.__code__, value.__globals__ | variables, None, value.__defaults__, cells)
    return jit(copy)


def compile_scalar(function: Any, kinds: tuple[type, ...], dtype: np.dtype[Any], target: Target) -> Any:
    """Return Numba's compile result for a function that takes its arguments as one tuple."""
    names = {bool: "boolean", int: "int64", float: dtype.name}
    signature = (target.types.Tuple([getattr(target.types, names[kind]) for kind in kinds]),)
    on_card = target.name == "cuda"
    jit = target.function if on_card else _inlined
    converted = _with_helpers(function, jit)
    caller: Any = jit(lambda arguments: converted(*arguments))
    (caller.compile_device if on_card else caller.compile)(signature)
    return caller.overloads[signature]


def machine_code_key(function: Any, kinds: tuple[type, ...], target: Target) -> str | None:
    """Return a hash of the compiled function, or None if it does not compile to a number.

    Hashing the result catches every edit: to the function, its helpers, or a global that it reads.
    """
    try:
        result = compile_scalar(function, kinds, np.dtype(np.float64), CPU)
        if target.name == "cuda":
            compile_scalar(function, kinds, np.dtype(np.float64), target)
    except Exception:  # Numba refuses code with errors of many classes.
        return None
    numeric = (numba.types.Float, numba.types.Integer, numba.types.Boolean)
    if not isinstance(result.signature.return_type, numeric) or result.library.has_dynamic_globals:
        return None
    # Symbols hold serial numbers and addresses, which differ from one process to the next.
    order: dict[str, int] = {}
    symbols = r"_ZN[\w.$]+|\.const\.pickle[\w.]+|\$\d+"
    llvm = result.library.get_llvm_str()
    return digest(re.sub(symbols, lambda name: str(order.setdefault(name[0], len(order))), llvm))
