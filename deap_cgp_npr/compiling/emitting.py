"""Shorter ways from a function to LLVM's instructions, for its commonest statements.

Numba's give the same machine code in the end, after writing several times as much for LLVM to remove.
"""

import functools
import operator
from typing import Any

from numba.core import cgutils, types
from numba.core.compiler import Compiler
from numba.core.compiler_machinery import register_pass
from numba.core.lowering import Lower
from numba.core.typed_passes import NativeLowering
from numba.np.arrayobj import load_item, store_item

_SCALARS = (types.Integer, types.Float, types.Boolean)


@functools.cache
def _resolved(typing: Any, function: Any, operands: tuple[Any, ...]) -> tuple[Any, Any]:
    kind = typing.resolve_value_type(function)
    return kind, kind.get_call_type(typing, operands, {})


class _Emitter(Lower):
    def _element(self, array: Any, index: Any) -> Any:
        """Return a pointer to the element, or None unless the index is of just one."""
        kind, index_kind, builder = self.typeof(array.name), self.typeof(index.name), self.builder
        is_tuple = isinstance(index_kind, types.BaseTuple)
        kinds = list(index_kind) if is_tuple else [index_kind]
        if not (type(kind) is types.Array and isinstance(kind.dtype, _SCALARS) and len(kinds) == kind.ndim):
            return None
        if self.context.enable_boundscheck or not all(isinstance(each, types.Integer) for each in kinds):
            return None
        model, fields = self.context.data_model_manager[kind], self.loadvar(array.name)
        given = self.loadvar(index.name)
        shape, strides = (
            cgutils.unpack_tuple(builder, model.get(builder, fields, name)) for name in ("shape", "strides")
        )
        places = []
        for axis, each in enumerate(kinds):
            place = builder.extract_value(given, axis) if is_tuple else given
            place = self.context.cast(builder, place, each, types.intp)
            if each.signed:
                place = builder.select(
                    cgutils.is_neg_int(builder, place), builder.add(place, shape[axis]), place
                )
            places.append(place)
        data = model.get(builder, fields, "data")
        return cgutils.get_item_pointer2(self.context, builder, data, shape, strides, kind.layout, places)

    def lower_getitem(self, result: Any, expression: Any, array: Any, index: Any, signature: Any) -> Any:
        if (pointer := self._element(array, index)) is None:
            return super().lower_getitem(result, expression, array, index, signature)
        kind = self.typeof(array.name)
        return self.context.cast(
            self.builder, load_item(self.context, self.builder, kind, pointer), kind.dtype, result
        )

    def lower_setitem(self, array: Any, index: Any, value: Any, signature: Any) -> Any:
        if (pointer := self._element(array, index)) is None:
            return super().lower_setitem(array, index, value, signature)
        kind = self.typeof(array.name)
        stored = self.context.cast(
            self.builder, self._cast_var(value, signature.args[2]), signature.args[2], kind.dtype
        )
        return store_item(self.context, self.builder, kind, stored, pointer)

    def lower_binop(self, result: Any, expression: Any, function: Any) -> Any:
        """Numba would find the operation's type all over again. It has its own ways for constant powers."""
        signature = self.fndesc.calltypes[expression]
        if function is operator.mul and signature.args == (types.complex128,) * 2:
            return self._complex_product(
                *map(self._cast_var, (expression.lhs, expression.rhs), signature.args)
            )
        if function in (operator.pow, operator.ipow) or not all(
            isinstance(each, _SCALARS) for each in signature.args
        ):
            return super().lower_binop(result, expression, function)
        operands = list(map(self._cast_var, (expression.lhs, expression.rhs), signature.args))
        emit = self.context.get_function(*_resolved(self.context.typing_context, function, signature.args))
        return self.context.cast(self.builder, emit(self.builder, operands), signature.return_type, result)

    def _complex_product(self, left: Any, right: Any) -> Any:
        """Numba would compile a function for it."""
        builder, times = self.builder, self.builder.fmul
        (a, b), (c, d) = (cgutils.unpack_tuple(builder, each, 2) for each in (left, right))
        parts = builder.fsub(times(a, c), times(b, d)), builder.fadd(times(a, d), times(b, c))
        return cgutils.make_anonymous_struct(builder, parts, left.type)

    def delvar(self, name: str) -> None:
        """Only a variable that holds a reference needs clearing."""
        if (
            self.context.enable_nrt
            and self.context.data_model_manager[self.typeof(name)].contains_nrt_meminfo()
        ):
            super().delvar(name)


@register_pass(mutates_CFG=True, analysis_only=False)
class _Emitting(NativeLowering):
    _name = "cgp_npr_emitting"
    lowering_class = _Emitter


def _is_plain(kind: Any) -> bool:
    return (
        all(map(_is_plain, kind))
        if isinstance(kind, types.BaseTuple)
        else isinstance(kind, (types.Number, types.Boolean, types.Array))
    )


class _Remembering:
    """A typing context that finds an operator's type once for each kind of operands."""

    def __init__(self, context: Any) -> None:
        self._context = context
        self._operator = functools.cache(
            lambda function, operands: context.resolve_function_type(function, operands, {})
        )

    def __getattr__(self, name: str) -> Any:
        return getattr(self._context, name)

    def resolve_function_type(self, function: Any, operands: Any, keywords: Any) -> Any:
        key = getattr(function, "typing_key", function)
        if getattr(key, "__module__", "") == "_operator" and all(map(_is_plain, operands)):
            return self._operator(function, tuple(operands))
        return self._context.resolve_function_type(function, operands, keywords)

    def resolve_setitem(self, *operands: Any) -> Any:
        if all(map(_is_plain, operands)):
            return self._operator(operator.setitem, operands)
        return self._context.resolve_setitem(*operands)


_remembering = functools.cache(_Remembering)


class PartCompiler(Compiler):
    def define_pipelines(self) -> list[Any]:
        self.state.typingctx = _remembering(self.state.typingctx)
        (pipeline,) = super().define_pipelines()
        pipeline.passes = [
            (_Emitting if step is NativeLowering else step, about) for step, about in pipeline.passes
        ]
        pipeline.finalize()
        return [pipeline]
