"""Columns' names in infix text and in LaTeX, where each must stay itself."""

import functools
import keyword
import re
from collections import Counter
from collections.abc import Collection, Iterable

import sympy
from sympy.printing.latex import greek_letters_set

_ESCAPES = {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"}
_ESCAPES |= {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"} | {
    c: "\\" + c for c in "#$%&_{}"
}


@functools.cache
def is_free(name: str) -> bool:
    """Whether `sympify` reads the name as a new one, which it does not for `E`, `gamma` or `div`."""
    if not name.isidentifier() or keyword.iskeyword(name) or not re.fullmatch(r"\w+", name):
        return False
    return isinstance(sympy.sympify(name), sympy.Symbol)


def quoted(name: str) -> str:
    """As pandas writes a column in an expression."""
    return name if name.isidentifier() else f"`{name.replace('`', '``')}`"


def infix_name(name: str, functions: Collection[str]) -> str:
    is_taken = name.isidentifier() and (name in functions or not is_free(name))
    return f"Symbol({name!r})" if is_taken else quoted(name)


def latex_text(name: str) -> str:
    return r"\text{" + "".join(_ESCAPES.get(each, each) for each in re.sub(r"\s", " ", name)) + "}"


def latex_names(names: Iterable[str], taken: Iterable[str]) -> dict[str, str]:
    """Return each name as a letter, if it is one that looks like no other and none of `taken`, or as text."""
    letters = {
        name: str(sympy.latex(sympy.Symbol(name)))
        if re.fullmatch(r"[A-Za-z](_?[0-9]+)?", name) or name.lower() in greek_letters_set
        else latex_text(name)
        for name in names
    }
    uses = Counter([*letters.values(), *taken])
    return {name: letter if uses[letter] == 1 else latex_text(name) for name, letter in letters.items()}
