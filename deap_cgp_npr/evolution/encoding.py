"""Individuals and the random generator as JSON. Nothing here is pickle."""

import copy
import random
from collections.abc import Sequence
from typing import Any

import numpy as np
from deap import gp

from ..cgp.genome import Genome
from ..documents import Document
from ..errors import InputError
from ..language.tensor import Color, Scalar
from .toolboxes import HasFitness
from .variation import other_attributes

_SHAPE = ("outputs", "columns", "rows", "levels_back", "constants", "colors", "scaled")

# One for each row of a table would swell a checkpoint, whose individuals are scored again anyway.
_MOST_ERRORS_STORED = 64


def random_state(stored: Sequence[Any]) -> tuple[Any, ...]:
    """Return what `random.setstate` takes, from a state that has been through JSON."""
    state = stored[0], tuple(stored[1]), stored[2]
    random.Random().setstate(state)
    return state


def describe_grid(individual: object) -> Document | None:
    """Return what a genome's genes stand for; None for any other individual."""
    if not isinstance(individual, Genome):
        return None
    grid, language = individual.grid, individual.grid.language
    functions = [each.name for each in language.operations[: language.functions]]
    shape = {name: getattr(grid, name) for name in _SHAPE}
    return {"terminals": [*language.inputs, *language.constants], "functions": functions, "shape": shape}


def _genes(stored: list[float], then: Document | None, genome: Genome) -> Any:
    """Return genes that mean on the genome's grid what the stored ones meant on theirs."""
    genes, now, grid = np.array(stored, float), describe_grid(genome), genome.grid
    if then is None or now is None or then == now:
        return genes
    for name in _SHAPE:
        if then["shape"][name] != now["shape"][name]:
            raise InputError(f"its grid has {name}={then['shape'][name]}, and this one {now['shape'][name]}")
    lost = (set(then["terminals"]) - set(now["terminals"])) | (set(then["functions"]) - set(now["functions"]))
    if lost or len(genes) != grid.length:
        difference = ", ".join(sorted(lost)) or "the number of arguments"
        raise InputError(f"its primitive set differs in {difference}")
    is_function = np.zeros(grid.first_constant, bool)
    is_function[: grid.first_output : grid.node_genes] = True
    old = genes[: grid.first_constant].copy()
    # Evolving constants and nodes are counted after the terminals, and so move up by any new ones.
    count = len(then["terminals"])
    genes[: grid.first_constant][~is_function & (old >= count)] += len(now["terminals"]) - count
    for part, places in (("functions", is_function), ("terminals", ~is_function)):
        for number, name in enumerate(then[part]):
            genes[: grid.first_constant][places & (old == number)] = now[part].index(name)
    return genes


def _forms(pset: gp.PrimitiveSetTyped | None, name: str) -> dict[str, gp.Primitive]:
    """Return the primitives of that name, by their types. A typed set may have several."""
    groups = pset.primitives.values() if pset and len(pset.primitives) > 1 else ()
    found = [each for group in groups for each in group if each.name == name]
    return {" ".join(kind.__name__ for kind in (*each.args, each.ret)): each for each in found}


def _encode_node(node: gp.Primitive | gp.Terminal, pset: gp.PrimitiveSetTyped | None) -> Any:
    if node.arity and len(forms := _forms(pset, node.name)) > 1:
        return next(f"{node.name} {types}" for types, each in forms.items() if each == node)
    value = getattr(node, "value", node.name)
    if isinstance(value, str):
        return value
    if isinstance(value, Scalar | Color):
        return list(value) if isinstance(value, Color) else [float(value)]
    return {node.name: value} if isinstance(type(node), gp.MetaEphemeral) else value


def _decode_node(stored: Any, pset: gp.PrimitiveSetTyped) -> Any:
    if isinstance(stored, str):
        if stored not in pset.mapping and " " in stored:
            name, types = stored.split(" ", 1)
            return _forms(pset, name)[types]
        if isinstance(pset.mapping[stored], type):
            raise ValueError(f"the ephemeral {stored} has no value")
        return pset.mapping[stored]
    if isinstance(stored, list):
        constant = Scalar(*stored) if len(stored) == 1 else Color(*map(float, stored))
        return gp.Terminal(constant, False, pset.ret)
    if isinstance(stored, dict):
        ((name, value),) = stored.items()
        # Calling the class would draw a new value.
        node = object.__new__(pset.mapping[name])
        node.value = value
        return node
    return pset.mapping.get(str(stored)) or gp.Terminal(stored + 0, False, pset.ret)


def _is_plain(value: object) -> bool:
    if type(value) is list:
        return all(map(_is_plain, value))
    return value is None or isinstance(value, str | int | float)


def encode(individual: Any, pset: gp.PrimitiveSetTyped | None = None) -> Document:
    is_tree = isinstance(individual, gp.PrimitiveTree)
    parts = [_encode_node(node, pset) for node in individual] if is_tree else list(individual)
    # The weighted values, because dividing by the weights and multiplying again would round.
    stored = {"parts": parts, "fitness": individual.fitness.wvalues}
    if attributes := {name: each for name, each in other_attributes(individual).items() if _is_plain(each)}:
        stored["attributes"] = attributes
    if hasattr(individual, "measures"):
        stored["measures"] = individual.measures
    errors = getattr(individual, "errors", None)
    if isinstance(errors, np.ndarray) and errors.size <= _MOST_ERRORS_STORED:
        stored["errors"] = errors.tolist()
    return stored


def decode(
    stored: Document, like: HasFitness, pset: gp.PrimitiveSetTyped | None, grid: Document | None
) -> Any:
    """Return a copy of `like` with the stored genes or nodes, and the stored fitness.

    `grid` is what `describe_grid` gave for the stored individual, if that is known.
    """
    individual: Any = copy.deepcopy(like)
    if isinstance(individual, gp.PrimitiveTree):
        assert pset is not None
        list.__setitem__(individual, slice(None), [_decode_node(each, pset) for each in stored["parts"]])
    elif isinstance(individual, Genome):
        individual[:] = _genes(stored["parts"], grid, individual)
        individual.program()
    else:
        individual[:] = stored["parts"]
    for name, value in stored.get("attributes", {}).items():
        is_reserved = name.startswith("_") or name in ("genes", "grid", "fitness")
        if not (is_reserved or hasattr(type(individual), name)):
            setattr(individual, name, value)
    if "errors" in stored:
        individual.errors = np.array(stored["errors"], float)
    if "measures" in stored:
        individual.measures = None if stored["measures"] is None else tuple(map(float, stored["measures"]))
    individual.fitness.wvalues = tuple(map(float, stored["fitness"]))
    if len(individual.fitness.wvalues) != len(individual.fitness.weights):
        raise ValueError("a fitness has the wrong number of values")
    return individual
