"""Reading Python's objects, given their `id`, from a kernel that holds the GIL."""

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.base import BaseContext
from numba.extending import intrinsic

from .calls import Intrinsic


@intrinsic
def list_item(_: object, items: types.Integer, index: types.Integer) -> Intrinsic:
    """Return the `id` of a list's item. The index must be in range."""

    def generate(context: BaseContext, builder: ir.IRBuilder, _: object, values: list[ir.Value]) -> ir.Value:
        python = context.get_python_api(builder)
        item = python.list_getitem(builder.inttoptr(values[0], python.pyobj), values[1])
        return builder.ptrtoint(item, cgutils.intp_t)

    return types.intp(types.intp, types.intp), generate


@intrinsic
def number_attribute(
    _: object, owner: types.Integer, name: types.Integer, kinds: types.BaseTuple
) -> Intrinsic:
    """Return the attribute as a float if its type is just one of those, and otherwise NaN."""

    def generate(context: BaseContext, builder: ir.IRBuilder, _: object, values: list[ir.Value]) -> ir.Value:
        python = context.get_python_api(builder)
        owner, name, *kinds = (
            builder.inttoptr(each, python.pyobj)
            for each in (*values[:2], *cgutils.unpack_tuple(builder, values[2]))
        )
        nan = python.double(float("nan"))
        number, value = cgutils.alloca_once_value(builder, nan), python.object_getattr(owner, name)
        with builder.if_then(cgutils.is_not_null(builder, value), likely=True):
            for kind in kinds:
                with builder.if_then(builder.icmp_unsigned("==", python.get_type(value), kind)):
                    builder.store(python.float_as_double(value), number)
            python.decref(value)
        # There may be no such attribute, or no float so large.
        with cgutils.if_unlikely(builder, python.c_api_error()):
            python.err_clear()
            builder.store(nan, number)
        return builder.load(number)

    return types.float64(types.intp, types.intp, kinds), generate
