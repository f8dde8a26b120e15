"""Reading prefix calls such as `add(x, sin(0.5))`, to any depth and without running them."""

import re
from dataclasses import dataclass

from ..errors import InputError

_TOKEN = re.compile(
    r"(?P<number>[-+]?(?:(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|inf\b|nan\b))|(?P<name>\w+)|(?P<mark>\S|\Z)"
)


@dataclass(slots=True)
class Word:
    """A number, a name, or a call with that many arguments."""

    text: str
    is_number: bool
    line: int
    column: int
    arguments: int = 0

    def error(self, problem: str) -> InputError:
        return InputError(f"line {self.line}, column {self.column}: {problem}")

    def unknown(self) -> InputError:
        return self.error(f"there is no {'function' if self.arguments else 'terminal'} {self.text[:40]}")

    def check_arity(self, arity: int) -> None:
        if self.arguments != arity:
            raise self.error(f"{self.text} takes {arity} argument{'s' * (arity != 1)}, not {self.arguments}")


def parse(text: str, line: int, start: int = 0) -> list[Word]:
    """Return the words of the expression from `start` on, in the order in which they stand."""
    tokens = _TOKEN.finditer(text, start)
    words: list[Word] = []
    calls: list[Word] = []

    def word(token: re.Match[str]) -> Word:
        return Word(token[0], token.lastgroup == "number", line, token.start() + 1)

    while True:
        token = next(tokens)
        if token.lastgroup == "mark":
            raise word(token).error("expected a name or a number")
        words.append(word(token))
        if calls:
            calls[-1].arguments += 1
        mark = next(tokens)
        if mark[0] == "(":
            calls.append(words[-1])
            continue
        while calls and mark[0] == ")":
            calls.pop()
            mark = next(tokens)
        if mark[0] != ("," if calls else ""):
            raise word(mark).error("expected , or )" if calls else "expected the end of the line")
        if not calls:
            return words
