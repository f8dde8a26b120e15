"""Reading TensorGP's expressions. `str(tree)` writes them."""

import os
from pathlib import Path
from typing import Any

from deap import gp

from ..errors import InputError, check_whole
from ..language.tensor import WARP, Color, Scalar
from ..programs.parsing import Word, parse
from .growth import MAX_NODES

MAX_FILE_BYTES = 64 * 1024 * 1024
_MAX_LINE = 32 * MAX_NODES


def _constant(call: Word, numbers: list[Word], pset: gp.PrimitiveSet) -> gp.Terminal:
    if not 1 <= call.arguments <= 3:
        raise call.error(f"scalar takes 1 to 3 numbers, not {call.arguments}")
    for number in numbers:
        if not number.is_number or number.arguments:
            raise number.error("scalar takes only numbers")
    values = [float(number.text) for number in numbers]
    color = Color(*(values + values[-1:] * 2)[:3])
    return gp.Terminal(Scalar(values[0]) if len(values) == 1 else color, False, pset.ret)


def read_expression(text: str, pset: gp.PrimitiveSet, line: int = 1) -> gp.PrimitiveTree:
    """Return the tree over `pset` for `text` such as `add(x, if(y, scalar(0.5), sin(x)))`.

    Errors give `line` as its place.
    """
    check_whole(f"the length of line {line}", len(text), 0, _MAX_LINE)
    words = iter(parse(text, line))
    nodes: list[Any] = []
    # For each open call: the arguments still to come, and the nodes that follow them.
    calls: list[list[Any]] = []
    for word in words:
        node = pset.mapping.get(word.text) or pset.mapping.get(f"_{word.text}")
        left_out = []
        if word.is_number and not word.arguments:
            node = gp.Terminal(Scalar(word.text), False, pset.ret)
        elif isinstance(node, type) and word.text == "scalar":
            node = _constant(word, [next(words) for _ in range(word.arguments)], pset)
        elif node is None or isinstance(node, type):
            raise word.unknown()
        elif pset.context.get(node.name) == WARP and 3 <= word.arguments < node.arity:
            # A picture's warp, in an animation, leaves time as it is.
            left_out = [pset.mapping[name] for name in pset.arguments[word.arguments - 1 :]]
        else:
            word.check_arity(node.arity)
        nodes.append(node)
        calls.append([node.arity - len(left_out), left_out])
        while calls and not calls[-1][0]:
            nodes += calls.pop()[1]
            if calls:
                calls[-1][0] -= 1
    check_whole(f"the number of nodes in line {line}", len(nodes), 1, MAX_NODES)
    return gp.PrimitiveTree(nodes)


def read_lines(path: str | os.PathLike[str]) -> list[str]:
    try:
        check_whole(f"the size of {path} in bytes", Path(path).stat().st_size, 0, MAX_FILE_BYTES)
        return Path(path).read_text(encoding="utf-8-sig").split("\n")
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text; save it as UTF-8") from None


def read_expressions(path: str | os.PathLike[str], pset: gp.PrimitiveSet) -> list[gp.PrimitiveTree]:
    """Return a tree over `pset` for each line that is not blank in the text file at `path`."""
    lines = read_lines(path)
    try:
        trees = [read_expression(text, pset, line) for line, text in enumerate(lines, 1) if text.strip()]
    except InputError as error:
        raise InputError(f"{path}, {error}") from None
    if not trees:
        raise InputError(f"{path} holds no expressions; write one on each line")
    return trees
