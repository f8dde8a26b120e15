"""The interpreter: one switch for each instruction, and then a loop over a tile of points."""

import functools
import math
from collections.abc import Iterator
from typing import Any

from numba.core import cgutils

from ..compiling.cache import Kernel
from ..compiling.memory import Memory, load_lanes, store_lanes
from ..compiling.symbols import INT32, INT64, Symbol, where
from ..compiling.target import Target
from ..programs.schedule import IN_INPUTS, IN_STEADY_REGISTER, IN_UNIFORMS
from .instructions import Instruction, Instructions
from .scalar import compile_scalar

_COPY = Instruction("copy", 1, lambda a: a)


class _Emitter:
    """Writes the interpreter into a kernel. The arguments are those of `interpreter`'s result."""

    def __init__(
        self,
        target: Target,
        code: Memory,
        registers: Memory,
        lane: Symbol,
        inputs: Memory,
        at: Symbol,
        uniforms: Memory,
        column: Symbol,
        steps: Symbol,
    ) -> None:
        self.target, self.trace, self.builder = target, code.trace, code.trace.builder
        self.code, self.registers, self.lane = code, registers, lane
        self.inputs, self.at, self.uniforms, self.column = inputs, at, uniforms, column
        self.steps, self.dtype = steps.astype(INT64), registers.dtype

    def count(self, stop: Symbol, start: Symbol | None = None) -> Iterator[Symbol]:
        """Yield once; what the caller then emits is the body of a loop."""
        with cgutils.for_range(self.builder, stop.value, None if start is None else start.value) as loop:
            yield Symbol(self.trace, loop.index, stop.dtype)

    def advanced(self, pointer: Any, distance: Any) -> Any:
        return self.builder.gep(pointer, [distance.value], inbounds=True)

    def register(self, index: Any) -> Any:
        return self.registers.pointer(index * self.target.tile + self.lane)

    def operand(self, word: Any, steps: Symbol, whole_tile: bool) -> tuple[Any, Any]:
        """Return a pointer to the operand's first lanes, and the distance to its next ones."""
        builder, index, kind = self.builder, word >> 2, word & 3
        pointer = builder.select(
            (kind == IN_INPUTS).value, self.inputs.pointer(index, self.at), self.register(index)
        )
        stride = self.trace.constant(self.target.stride, INT64)
        single = self.uniforms.pointer(index, self.column)
        if self.target.width > 1:
            # Vectors need the value in every lane, and users' functions at every point.
            source = builder.select((kind == IN_UNIFORMS).value, single, pointer)
            single = cgutils.alloca_once(builder, source.type.pointee, self.target.tile if whole_tile else 16)
            single.align = 64
            with builder.if_then((kind >= IN_UNIFORMS if whole_tile else kind == IN_UNIFORMS).value):
                value = Symbol(self.trace, builder.load(source), self.dtype)
                for step in self.count(steps if whole_tile else self.trace.constant(1, INT64)):
                    store_lanes(self.advanced(single, step * stride), value)
            if whole_tile:
                return builder.select((kind >= IN_UNIFORMS).value, single, pointer), stride
        pointer = builder.select((kind == IN_UNIFORMS).value, single, pointer)
        return pointer, where(kind >= IN_UNIFORMS, 0, stride)

    def call_scalar(self, instruction: Instruction, values: list[Any]) -> Any:
        """Call a user's function. One that raises gives NaN."""
        assert instruction.scalar_types is not None
        context, builder, types = self.trace.context, self.builder, self.target.types
        real = getattr(types, self.dtype.name)
        result = compile_scalar(instruction.function, instruction.scalar_types, self.dtype, self.target)
        context.add_linking_libs([result.library])
        kinds = result.signature.args[0]
        arguments = [context.cast(builder, v, real, kind) for v, kind in zip(values, kinds, strict=True)]
        packed = context.make_tuple(builder, kinds, arguments)
        status, value = context.call_internal_no_propagate(builder, result.fndesc, result.signature, [packed])
        value = context.cast(builder, value, result.signature.return_type, real)
        return builder.select(status.is_error, value.type(math.nan), value)

    def run(self, instruction: Instruction, row: Symbol) -> None:
        scalar = instruction.scalar_types is not None
        destination = self.register(self.code[row, 1] >> 2)
        steps = where((self.code[row, 1] & 3) == IN_STEADY_REGISTER, 1, self.steps)
        operands = [self.operand(self.code[row, 2 + n], steps, scalar) for n in range(instruction.arity)]
        if not scalar:
            for step in self.count(steps):
                values = [
                    load_lanes(self.trace, self.advanced(pointer, step * stride), self.dtype)
                    for pointer, stride in operands
                ]
                store_lanes(
                    self.advanced(destination, step * self.target.stride), instruction.function(*values)
                )
            return
        # One point at a time, in a loop plain enough for LLVM to vectorise where it can.
        for point in self.count(steps * self.target.width):
            values = [
                self.builder.load(self.advanced(pointer, point * (stride if self.target.width == 1 else 1)))
                for pointer, stride in operands
            ]
            result = self.call_scalar(instruction, values)
            self.builder.store(result, self.advanced(destination, point * self.target.threads))

    def run_all(self, instructions: Instructions, first: Symbol, last: Symbol) -> None:
        builder = self.builder
        for row in self.count(last, first):
            done = builder.append_basic_block()
            switch = builder.switch(self.code[row, 0].value, done)
            for opcode, instruction in enumerate(instructions):
                if instruction is not None:
                    case = builder.append_basic_block()
                    switch.add_case(self.trace.constant(opcode, INT32).value, case)
                    builder.position_at_end(case)
                    self.run(instruction, row)
                    builder.branch(done)
            builder.position_at_end(done)


@functools.cache
def interpreter(instructions: Instructions, target: Target, pairs: Instructions = ()) -> Kernel:
    """Return `execute(first, last, code, registers, lane, inputs, at, uniforms, column, steps)`.

    It runs instructions first..last for `steps` of the target's strides. Register r begins at
    `registers[r * tile + lane]`, input i at `inputs[i, at]`, and uniform u is `uniforms[u, column]`.
    """

    def execute(first: Symbol, last: Symbol, *arguments: Any) -> None:
        _Emitter(target, *arguments).run_all((*instructions, _COPY, *pairs), first, last)

    return target.lanewise(execute)
