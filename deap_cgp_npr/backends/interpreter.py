"""The interpreter: one switch for each instruction, and then a loop over a tile of points."""

import functools
from collections.abc import Iterator
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numpy.typing import DTypeLike, NDArray

from ..compiling.cache import Kernel, kernel, named
from ..compiling.calls import address_of, call_kernel, signature_of
from ..compiling.memory import Memory, load_lanes, store_lanes
from ..compiling.symbols import FLOAT32, INT32, INT64, SCALAR_TYPES, Symbol, loop, where
from ..compiling.target import CPU, Target
from ..programs.program import Ints
from ..programs.schedule import IN_HAND, IN_INPUTS, IN_STEADY_REGISTER, IN_UNIFORMS
from .instructions import Instruction, Instructions

_COPY = Instruction("copy", 1, lambda a: a)
_Place = tuple[Memory, Symbol]
# The same as a kernel passes it: an array, and where in it to begin.
Operands = tuple[NDArray[Any], int]


class _InterpreterWriter:
    """Writes the interpreter's instructions into a kernel. `interpreter` describes the arguments."""

    def __init__(
        self, target: Target, code: Memory, registers: _Place, inputs: _Place, uniforms: _Place, steps: Symbol
    ) -> None:
        self.target, self.trace, self.builder, self.code = target, code.trace, code.trace.builder, code
        (self.registers, self.lane), (self.inputs, self.at) = registers, inputs
        self.uniforms, self.column = uniforms
        self.steps, self.dtype = steps.astype(INT64), self.registers.dtype

    def advanced(self, pointer: ir.Value, distance: Symbol) -> ir.Value:
        return self.builder.gep(pointer, [distance.value], inbounds=True)

    def register(self, index: Symbol) -> ir.Value:
        return self.registers.pointer(index * self.target.tile + self.lane)

    def switch(self, opcode: Symbol, instructions: Instructions) -> Iterator[Instruction]:
        """Yield each instruction; what the caller then emits is its case."""
        builder, done = self.builder, self.builder.append_basic_block()
        switch = builder.switch(opcode.value, done)
        for number, instruction in enumerate(instructions):
            if instruction is not None:
                case = builder.append_basic_block()
                switch.add_case(self.trace.constant(number, INT32).value, case)
                builder.position_at_end(case)
                yield instruction
                builder.branch(done)
        builder.position_at_end(done)


class _VectorLoops(_InterpreterWriter):
    """For a CPU: each instruction is a loop over vectors, from memory to memory."""

    def operand(self, word: Symbol) -> tuple[Any, Any]:
        """Return a pointer to the operand's first lanes, and the distance to its next ones."""
        builder, index, kind = self.builder, word >> 2, word & 3
        is_input = (kind == IN_INPUTS).value
        pointer = builder.select(is_input, self.inputs.pointer(index, self.at), self.register(index))
        source = self.uniforms.pointer(index, self.column)
        # Vectors need the value in every lane.
        single = cgutils.alloca_once(builder, source.type.pointee, self.target.width)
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
            pointers = (self.advanced(pointer, step * stride) for pointer, stride in operands)
            values = [load_lanes(self.trace, each, self.dtype) for each in pointers]
            store_lanes(self.advanced(destination, step * self.target.stride), instruction.function(*values))

    def run_all(self, instructions: Instructions, first: Symbol, last: Symbol) -> None:
        for row in loop(last, first):
            for instruction in self.switch(self.code[row, 0], instructions):
                self.run(instruction, row)


class _InHand(_InterpreterWriter):
    """For a card: a thread decodes once for all its points, and keeps the last result in its own registers.

    It takes every step of the tile, whatever `steps` is.
    """

    def variables(self) -> list[Any]:
        count = self.target.tile // self.target.stride
        return [cgutils.alloca_once(self.builder, SCALAR_TYPES[self.dtype]) for _ in range(count)]

    def steps_from(self, pointer: ir.Value) -> list[Any]:
        distances = range(0, self.target.tile, self.target.stride)
        return [self.advanced(pointer, self.trace.constant(each, INT32)) for each in distances]

    def copy(self, sources: list[Any], destinations: list[Any]) -> None:
        # All the loads come first, so that none waits for a store.
        for value, destination in zip(list(map(self.builder.load, sources)), destinations, strict=True):
            self.builder.store(value, destination)

    def fetch(self, word: Symbol, variables: list[Any]) -> None:
        """Load the operand, unless it is in hand. Each kind of memory has its own loads."""
        builder, index, kind = self.builder, word >> 2, word & 3
        with builder.if_else((kind < IN_UNIFORMS).value) as (varying, other):
            with varying, builder.if_else((kind == IN_INPUTS).value) as (from_input, from_register):
                with from_input:
                    self.copy(self.steps_from(self.inputs.pointer(index, self.at)), variables)
                with from_register:
                    self.copy(self.steps_from(self.register(index)), variables)
            with other, builder.if_then((kind == IN_UNIFORMS).value):
                self.copy([self.uniforms.pointer(index, self.column)] * len(variables), variables)

    def run_all(self, instructions: Instructions, first: Symbol, last: Symbol) -> None:
        arity = max(each.arity for each in instructions if each)
        hand, *others = operands = [self.variables() for _ in range(max(2, arity))]
        for row in loop(last, first):
            opcode, destination, *words = (self.code[row, column] for column in range(4))
            for variables in others:
                self.copy(hand, variables)
            for word, variables in zip(words, operands, strict=False):
                self.fetch(word, variables)
            for instruction in self.switch(opcode, instructions):
                for number in range(2, instruction.arity):
                    self.fetch(self.code[row, 2 + number], operands[number])
                for step, result in enumerate(hand):
                    values = [load_lanes(self.trace, each[step], self.dtype) for each in operands]
                    store_lanes(result, instruction.function(*values[: instruction.arity]))
            with self.builder.if_then((destination != IN_HAND).value):
                self.copy(hand, self.steps_from(self.register(destination >> 2)))


@functools.cache
def interpreter(instructions: Instructions, target: Target, pairs: Instructions = ()) -> Kernel:
    """Return `execute(first, last, code, (registers, lane), (inputs, at), (uniforms, column), steps)`.

    It runs instructions first..last for `steps` of the target's strides. Register r begins at
    `registers[r * tile + lane]`, input i at `inputs[i, at]`, and uniform u is `uniforms[u, column]`.
    """

    def execute(first: Symbol, last: Symbol, *arguments: Any) -> None:
        emitter = _VectorLoops if target.width > 1 else _InHand
        emitter(target, *arguments).run_all((*instructions, _COPY, *pairs), first, last)

    return target.lanewise(execute)


@functools.cache
def _interpreter_kernel(instructions: Instructions, pairs: Instructions) -> Kernel:
    execute = interpreter(instructions, CPU, pairs)

    def run_code(
        code: Ints, registers: NDArray[Any], inputs: Operands, uniforms: Operands, steps: int
    ) -> None:
        execute(0, len(code), code, (registers, 0), inputs, uniforms, steps)

    return kernel(named(run_code, f"{instructions} {pairs}"), allocates=False, plain=True)


@functools.cache
def interpreter_address(
    instructions: Instructions, dtype: DTypeLike = FLOAT32, pairs: Instructions = ()
) -> int:
    """Return the address of these instructions' interpreter, for kernels to pass to `interpret`."""
    code, table = np.empty((0, 0), np.int32), np.empty((0, 0), dtype)
    signature = signature_of(code, table.ravel(), (table, 0), (table, 0), 0)
    return address_of(_interpreter_kernel(instructions, pairs), signature)


@CPU.function
def interpret(
    address: int, code: Ints, registers: NDArray[Any], inputs: Operands, uniforms: Operands, steps: int
) -> None:
    """Run all the code, as `interpreter` describes. Each integer must be an int64."""
    call_kernel(address, (code, registers, inputs, uniforms, steps))
