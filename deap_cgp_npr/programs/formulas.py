"""Programs as text, and text as Programs. Reading never runs the text."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from ..errors import InputError
from ..language.language import Language
from .program import (
    CONSTANT,
    INPUT,
    OUTPUT,
    Program,
    argument_rows,
    as_table,
    canonical,
    constant_value,
    table_width,
)

_TOKEN = re.compile(
    r"(?P<number>[-+]?(?:(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|inf\b|nan\b))|(?P<name>\w+)|(?P<mark>\S)"
)


def write_formulas(program: Program, language: Language, outputs: Sequence[str]) -> list[str]:
    """Return a line for each shared node (`t1 = …`) and then one for each output."""
    rows = as_table(program, language).tolist()
    arguments = [argument_rows(row, language) for row in rows]
    uses = Counter(argument for each in arguments for argument in each)
    taken = {*language.pset.mapping, *outputs}
    spare = (name for n in range(1, len(rows) + len(taken) + 1) if (name := f"t{n}") not in taken)
    output_names = iter(outputs)
    lines: list[str] = []
    texts: list[str] = []
    for number, row in enumerate(rows):
        inner = ", ".join(texts[argument] for argument in arguments[number])
        if row[0] == INPUT:
            texts.append(language.inputs[row[1]])
        elif row[0] == CONSTANT:
            texts.append(repr(constant_value(row)))
        elif row[0] == OUTPUT:
            lines.append(f"{next(output_names)} = {inner}")
        elif uses[number] > 1:
            texts.append(next(spare))
            lines.append(f"{texts[-1]} = {language.operations[row[0]].name}({inner})")
        else:
            texts.append(f"{language.operations[row[0]].name}({inner})")
    return lines


class _Reader:
    """Builds a graph from lines of the form `name = call(argument, …)`."""

    def __init__(self, language: Language) -> None:
        self.language = language
        self.rows: list[list[int]] = []
        self.named = {name: self.add(INPUT, column) for column, name in enumerate(language.inputs)}
        self.named |= {name: self.add_constant(value) for name, value in language.constants.items()}
        self.line = 0

    def add(self, *row: int) -> int:
        self.rows.append([*row, *[0] * (table_width(self.language) - len(row))])
        return len(self.rows) - 1

    def add_constant(self, value: float) -> int:
        return self.add(CONSTANT, *np.array([value]).view(np.int32).tolist())

    def error(self, token: re.Match[str], problem: str) -> InputError:
        return InputError(f"formula {self.line}, column {token.start() + 1}: {problem}")

    def read_line(self, text: str) -> None:
        self.line += 1
        # The final NUL gives the end of the line a token, and so a column.
        tokens = _TOKEN.finditer(f"{text}\0\0")
        name, equals = next(tokens), next(tokens)
        if name.lastgroup != "name" or equals[0] != "=":
            raise self.error(name, "expected a name and =")
        if name[0] in self.named:
            raise self.error(name, f"{name[0]} already has a value")
        self.named[name[0]] = self.read_expression(tokens)

    def read_expression(self, tokens: Iterator[re.Match[str]]) -> int:
        # A stack in place of recursion, because formulas can be thousands of calls deep.
        calls: list[tuple[re.Match[str], list[int]]] = []
        while True:
            token = next(tokens)
            if token.lastgroup == "mark":
                raise self.error(token, "expected a name or a number")
            mark = next(tokens)
            if mark[0] == "(":
                if token[0] not in self.language.opcodes:
                    raise self.error(token, f"there is no function {token[0]}")
                calls.append((token, []))
                continue
            node = self.read_leaf(token)
            while calls and mark[0] == ")":
                call, arguments = calls.pop()
                node, mark = self.add_call(call, [*arguments, node]), next(tokens)
            if mark[0] != ("," if calls else "\0"):
                raise self.error(mark, "expected , or )" if calls else "expected the end of the line")
            if not calls:
                return node
            calls[-1][1].append(node)

    def read_leaf(self, token: re.Match[str]) -> int:
        if token.lastgroup == "number":
            return self.add_constant(float(token[0]))
        if token[0] not in self.named:
            raise self.error(token, f"there is no terminal {token[0]}")
        return self.named[token[0]]

    def add_call(self, call: re.Match[str], arguments: list[int]) -> int:
        opcode = self.language.opcodes[call[0]]
        arity = self.language.arities[opcode]
        if len(arguments) != arity:
            raise self.error(call, f"{call[0]} takes {arity} arguments, not {len(arguments)}")
        return self.add(opcode, *arguments)


def read_formulas(lines: Sequence[str], language: Language, outputs: Sequence[str]) -> Program:
    """Return the Program for lines such as `write_formulas` gives."""
    reader = _Reader(language)
    for line in lines:
        reader.read_line(line)
    for name in outputs:
        if name not in reader.named:
            raise InputError(f"there is no formula for {name}")
    roots = np.array([reader.named[name] for name in outputs], np.int32)
    return Program(canonical(np.array(reader.rows, np.int32), roots, language.arities).tobytes())
