"""The ready-made primitive sets."""

import functools
import keyword
from collections.abc import Iterable

from deap import gp

from ..errors import InputError, check_choice
from . import arithmetic, boolean, painting, tensor
from .builtin import with_arities

LANGUAGES = {"arithmetic": arithmetic.PRIMITIVES, "boolean": boolean.PRIMITIVES}
LANGUAGES |= {"painting": painting.PRIMITIVES, "tensor": tensor.PRIMITIVES}
# A set has these only if `only` names them, so that a seed or a checkpoint goes on giving the same run.
ON_REQUEST = {"arithmetic": arithmetic.ON_REQUEST, "boolean": boolean.ON_REQUEST}
_USUAL_INPUTS = {"painting": painting.TERMINALS, "tensor": ("x", "y")}


def primitive_set(
    language: str,
    inputs: Iterable[str] | int | None = None,
    only: Iterable[str] | None = None,
    dialect: str = "thesis",
) -> gp.PrimitiveSet:
    """Return a `gp.PrimitiveSet` of ready-made primitives.

    `language` is `"arithmetic"`, `"boolean"`, `"painting"` or `"tensor"`. `inputs` gives the arguments'
    names, or their number for `x0`, `x1`, …; painting has its own, and tensor defaults to `x` and `y`. `only`
    gives just the named primitives, and is the way to get `square`, `pow`, `tanh`, `aq` and `xnor`. `dialect`
    is for the tensor language: `"thesis"`, `"dev"` or `"pytorch"`.
    """
    check_choice("language", language, LANGUAGES)
    check_choice("dialect", dialect, tensor.DIALECTS if language == "tensor" else ["thesis"])
    names = _input_names(_USUAL_INPUTS.get(language) if inputs is None else inputs)
    changes, has_warp, output_range = tensor.DIALECTS[dialect]
    requested = {} if only is None else ON_REQUEST.get(language, {})
    table = with_arities(LANGUAGES[language] | changes | requested)
    if language == "tensor" and has_warp:
        table["warp"] = tensor.WARP, 1 + len(names)
    # TensorGP's users write if, and and or, which Python reserves.
    kept = list(dict.fromkeys(table if only is None else (f"_{n}" if f"_{n}" in table else n for n in only)))
    for name in kept:
        check_choice("a primitive in `only`", name, table)
    for name in names:
        if name in kept or names.count(name) > 1 or (name, language) == ("scalar", "tensor"):
            raise InputError(f"the name {name!r} is taken; rename that input")

    pset = gp.PrimitiveSet(language, len(names))
    pset.renameArguments(**{old: new for old, new in zip(pset.arguments, names, strict=True) if old != new})
    for name in kept:
        pset.addPrimitive(*table[name], name=name)
    if language == "tensor":
        pset.addEphemeralConstant("scalar", functools.partial(tensor.random_scalar, *output_range))
        pset.context["scalar"], pset.output_range = tensor.scalar, output_range
    return pset


def _input_names(inputs: Iterable[str] | int | None) -> list[str]:
    if inputs is None or isinstance(inputs, str):
        raise InputError(f"inputs is {inputs!r}; give a list of names, such as ['x', 'y']")
    names = [f"x{index}" for index in range(inputs)] if isinstance(inputs, int) else list(inputs)
    for name in names:
        if not isinstance(name, str) or not name.isidentifier() or keyword.iskeyword(name):
            raise InputError(f"the input {name!r} needs a name that Python allows for a variable")
    return names
