"""The ready-made primitive sets."""

import keyword
from collections.abc import Iterable

from deap import gp

from ..errors import InputError, check_choice
from . import arithmetic, boolean, painting
from .builtin import Builtin

LANGUAGES = {
    "arithmetic": arithmetic.PRIMITIVES,
    "boolean": boolean.PRIMITIVES,
    "painting": painting.PRIMITIVES,
}


def primitive_set(
    language: str, inputs: Iterable[str] | int | None = None, only: Iterable[str] | None = None
) -> gp.PrimitiveSet:
    """Return a `gp.PrimitiveSet` of `"arithmetic"`, `"boolean"` or `"painting"` primitives.

    `inputs` gives the arguments' names, or their number for `x0`, `x1`, …; the painting language
    has its own. `only` keeps just the named primitives.
    """
    check_choice("language", language, LANGUAGES)
    table = LANGUAGES[language]
    kept = list(dict.fromkeys(table if only is None else only))
    for name in kept:
        check_choice("a primitive in `only`", name, table)
    if inputs is None and language == "painting":
        inputs = painting.TERMINALS
    if inputs is None or isinstance(inputs, str):
        raise InputError(f"inputs is {inputs!r}; give a list of names, such as ['x', 'y']")
    names = [f"x{index}" for index in range(inputs)] if isinstance(inputs, int) else list(inputs)
    for name in names:
        if not isinstance(name, str) or not name.isidentifier() or keyword.iskeyword(name):
            raise InputError(f"the input {name!r} needs a name that Python allows for a variable")
        if name in kept or names.count(name) > 1:
            raise InputError(f"the name {name!r} is taken; rename that input")

    pset = gp.PrimitiveSet(language, len(names))
    pset.renameArguments(**{old: new for old, new in zip(pset.arguments, names, strict=True) if old != new})
    for name in kept:
        primitive = Builtin(table[name])
        pset.addPrimitive(primitive, primitive.arity, name=name)
    return pset
