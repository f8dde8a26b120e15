"""Programs as text, and text as Programs. Reading never runs the text."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

from ..errors import InputError
from ..language.language import Language
from .parsing import parse
from .program import CONSTANT, INPUT, OUTPUT, Program, argument_rows, as_table, constant_value
from .writing import Writer

_HEAD = re.compile(r"\s*(\w+)\s*=")


def label_of(row: list[int], inputs: Sequence[str], language: Language) -> Any:
    """Return a node's value if it is a constant, and otherwise the name of its input or primitive."""
    if row[0] == CONSTANT:
        return constant_value(row)
    return inputs[row[1]] if row[0] == INPUT else language.operations[row[0]].name


def write_formulas(
    program: Program, language: Language, outputs: Sequence[str], inputs: Sequence[str] = ()
) -> list[str]:
    """Return a line for each shared node (`t1 = …`) and then one for each output.

    Any `inputs` take the place of the set's own names for them.
    """
    inputs = inputs or language.inputs
    rows = as_table(program, language).tolist()
    arguments = [argument_rows(row, language) for row in rows]
    uses = Counter(argument for each in arguments for argument in each)
    taken = {*language.pset.mapping, *outputs, *inputs}
    spare = (name for n in range(1, len(rows) + len(taken) + 1) if (name := f"t{n}") not in taken)
    output_names = iter(outputs)
    lines: list[str] = []
    names: dict[int, str] = {}

    def written(root: int) -> str:
        # Word by word, since building each node's text from its arguments' is quadratic in a chain.
        words: list[str] = []
        waiting: list[int | str] = [root]
        while waiting:
            item = waiting.pop()
            if isinstance(item, str) or item in names:
                words.append(item if isinstance(item, str) else names[item])
            else:
                words.append(f"{language.operations[rows[item][0]].name}(")
                waiting += [")", *[each for row in reversed(arguments[item]) for each in (row, ", ")][:-1]]
        return "".join(words)

    for number, row in enumerate(rows):
        if row[0] in (INPUT, CONSTANT):
            names[number] = str(label_of(row, inputs, language))
        elif row[0] == OUTPUT:
            lines.append(f"{next(output_names)} = {written(row[1])}")
        elif uses[number] > 1:
            text, names[number] = written(number), next(spare)
            lines.append(f"{names[number]} = {text}")
    return lines


def formula_names(lines: Sequence[str]) -> list[str]:
    return [head[1] for text in lines if (head := _HEAD.match(text))]


def read_formulas(
    lines: Sequence[str], language: Language, outputs: Sequence[str], inputs: Sequence[str] = ()
) -> Program:
    """Return the Program for lines such as `write_formulas` gives."""
    writer = Writer(language)
    named = {name: writer.node(INPUT, column) for column, name in enumerate(inputs or language.inputs)}
    named |= {name: writer.constant(value) for name, value in language.constants.items()}
    for line, text in enumerate(lines, 1):
        head = _HEAD.match(text)
        if not head or head[1] in named:
            problem = f"{head[1]} already has a value" if head else "expected a name and ="
            raise InputError(f"line {line}, column 1: {problem}")
        nodes: list[int] = []
        for word in reversed(parse(text, line, head.end())):
            if word.is_number and not word.arguments:
                nodes.append(writer.constant(float(word.text)))
            elif word.text not in (language.opcodes if word.arguments else named):
                raise word.unknown()
            elif word.arguments:
                opcode = language.opcodes[word.text]
                word.check_arity(int(language.arities[opcode]))
                nodes.append(writer.node(opcode, *[nodes.pop() for _ in range(word.arguments)]))
            else:
                nodes.append(named[word.text])
        named[head[1]] = nodes[0]
    for name in outputs:
        if name not in named:
            raise InputError(f"there is no formula for {name}")
    return Program(writer.table([named[name] for name in outputs]).tobytes())
