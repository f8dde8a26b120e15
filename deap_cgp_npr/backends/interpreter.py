"""The interpreter: one switch for each instruction, and then a loop over a tile of points."""

import functools
from typing import Any

from numba.core import cgutils

from ..compiling.cache import Kernel
from ..compiling.memory import Memory, load_lanes, store_lanes
from ..compiling.symbols import INT32, INT64, Symbol, loop, where
from ..compiling.target import Target
from ..programs.schedule import IN_INPUTS, IN_STEADY_REGISTER, IN_UNIFORMS
from .instructions import Instruction, Instructions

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

    def advanced(self, pointer: Any, distance: Any) -> Any:
        return self.builder.gep(pointer, [distance.value], inbounds=True)

    def register(self, index: Any) -> Any:
        return self.registers.pointer(index * self.target.tile + self.lane)

    def operand(self, word: Any) -> tuple[Any, Any]:
        """Return a pointer to the operand's first lanes, and the distance to its next ones."""
        builder, index, kind = self.builder, word >> 2, word & 3
        pointer = builder.select(
            (kind == IN_INPUTS).value, self.inputs.pointer(index, self.at), self.register(index)
        )
        single = self.uniforms.pointer(index, self.column)
        if self.target.width > 1:
            # Vectors need the value in every lane.
            source, single = single, cgutils.alloca_once(builder, single.type.pointee, self.target.width)
            single.align = 64
            with builder.if_then((kind == IN_UNIFORMS).value):
                store_lanes(single, Symbol(self.trace, builder.load(source), self.dtype))
        pointer = builder.select((kind == IN_UNIFORMS).value, single, pointer)
        return pointer, where(kind >= IN_UNIFORMS, 0, self.trace.constant(self.target.stride, INT64))

    def run(self, instruction: Instruction, row: Symbol) -> None:
        destination = self.register(self.code[row, 1] >> 2)
        steps = where((self.code[row, 1] & 3) == IN_STEADY_REGISTER, 1, self.steps)
        operands = [self.operand(self.code[row, 2 + n]) for n in range(instruction.arity)]
        for step in loop(steps):
            values = [
                load_lanes(self.trace, self.advanced(pointer, step * stride), self.dtype)
                for pointer, stride in operands
            ]
            store_lanes(self.advanced(destination, step * self.target.stride), instruction.function(*values))

    def run_all(self, instructions: Instructions, first: Symbol, last: Symbol) -> None:
        builder = self.builder
        for row in loop(last, first):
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
