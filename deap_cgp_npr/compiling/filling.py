"""Making a filled array in a kernel. Each new form of `np.zeros` or `np.full` takes 70 ms to compile."""

from typing import Any

from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numba.np.arrayobj import _empty_nd_impl, _parse_shape, store_item


@intrinsic
def filled(typing_context: Any, shape: Any, value: Any, dtype: Any) -> Any:
    """As `np.full`."""
    kind = types.Array(dtype.dtype, len(shape) if isinstance(shape, types.BaseTuple) else 1, "C")

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        sizes = _parse_shape(context, builder, signature.args[0], values[0])
        array = _empty_nd_impl(context, builder, kind, sizes)
        element = context.cast(builder, values[1], signature.args[1], kind.dtype)
        data = array.data
        with cgutils.for_range(builder, array.nitems) as loop:
            store_item(context, builder, kind, element, builder.gep(data, [loop.index]))
        return array._getvalue()

    return kind(shape, value, dtype), generate
