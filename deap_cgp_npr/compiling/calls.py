"""Calls out of a CPU kernel: to another kernel by its address, and to Python.

A kernel that names the kernels it calls is compiled again, with all of them, for each combination.
By address, each is compiled once.
"""

from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.base import BaseContext
from numba.core.typing import Signature
from numba.extending import intrinsic, overload

from .dispatchers import Kernel, jit_options

# What an intrinsic gives Numba: its signature, and the function that emits its instructions.
Intrinsic = tuple["Signature", Callable[..., ir.Value]]


def signature_of(*arguments: object) -> tuple[types.Type, ...]:
    return tuple(map(numba.typeof, arguments))


def address_of(kernel: Any, signature: tuple[types.Type, ...]) -> int:
    """Return what `call_kernel` takes. It must be given arguments of just these types."""
    kernel.compile(signature)
    compiled = kernel.overloads[signature]
    assert compiled.signature.return_type == types.none
    return int(compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name))


@intrinsic
def call_kernel(_: object, address: types.Integer, arguments: types.BaseTuple) -> Intrinsic:
    """Call a kernel that returns nothing, with a tuple of arguments."""
    kinds = [types.unliteral(each) for each in arguments]

    def generate(context: BaseContext, builder: ir.IRBuilder, _: object, values: list[ir.Value]) -> ir.Value:
        convention = context.call_conv
        function = builder.inttoptr(values[0], convention.get_function_type(types.none, kinds).as_pointer())
        given = cgutils.unpack_tuple(builder, values[1])
        status, _ = convention.call_function(builder, function, types.none, kinds, given)
        with cgutils.if_unlikely(builder, status.is_error):
            convention.return_status_propagate(builder, status)
        return context.get_dummy_value()

    return types.none(types.intp, arguments), generate


@intrinsic
def call_python(_: object, identity: types.Integer, number: types.Integer) -> Intrinsic:
    """Return `function(number)`, a float, given `id(function)`. The caller keeps the function alive.

    What it raises, `KeyboardInterrupt` included, ends the kernel, which `ctypes` would not do.
    """

    def generate(context: BaseContext, builder: ir.IRBuilder, _: object, values: list[ir.Value]) -> ir.Value:
        python = context.get_python_api(builder)
        lock = python.gil_ensure()
        argument = python.long_from_ssize_t(values[1])
        result = python.call_function_objargs(builder.inttoptr(values[0], python.pyobj), [argument])
        python.decref(argument)
        with cgutils.if_unlikely(builder, cgutils.is_null(builder, result)):
            python.gil_release(lock)
            context.call_conv.return_exc(builder)
        value = python.float_as_double(result)
        python.decref(result)
        python.gil_release(lock)
        return value

    return types.float64(types.intp, types.intp), generate


def in_python(function: Callable[..., Any]) -> Callable[[Kernel], Kernel]:
    """Make the decorated function one that only kernels run. Python's calls go to `function` instead."""

    def register(for_kernels: Kernel) -> Kernel:
        overload(function, jit_options=jit_options(allocates=False), strict=False)(lambda *_: for_kernels)
        return function

    return register
