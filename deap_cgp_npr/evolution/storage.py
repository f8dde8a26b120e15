"""Individuals, the random generator and whole checkpoints as JSON. Nothing here is pickle."""

import copy
import json
import random
from pathlib import Path
from typing import Any

import numpy as np
from deap import gp

from ..cgp.genome import Genome
from ..errors import InputError, check_whole
from ..language.tensor import Color, Scalar
from ..storage import write_whole

VERSION = 1


def write_checkpoint(path: Path, kind: str, content: dict[str, Any]) -> None:
    document = {"format": f"deap_cgp_npr {kind}", "version": VERSION, **content}
    # `default` turns NumPy's numbers and arrays into Python's.
    write_whole(
        path, json.dumps(document, separators=(",", ":"), default=lambda value: value.tolist()).encode()
    )


def read_checkpoint(path: Path, kind: str) -> dict[str, Any]:
    try:
        document = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is damaged: {error}") from None
    if not isinstance(document, dict) or document.get("format") != f"deap_cgp_npr {kind}":
        raise InputError(f"{path} is not a {kind} checkpoint")
    check_whole(f"the version of {path}", document.get("version"), 1)
    if document["version"] > VERSION:
        raise InputError(f"{path} is from a later release; upgrade deap_cgp_npr")
    return document


# What a document of the wrong shape raises as it is taken apart.
DAMAGE = (KeyError, IndexError, TypeError, ValueError, AttributeError, OverflowError)


def random_state(stored: Any) -> tuple[Any, ...]:
    """Return what `random.setstate` takes, from a state that has been through JSON."""
    state = stored[0], tuple(stored[1]), stored[2]
    random.Random().setstate(state)
    return state


def _encode_node(node: Any) -> Any:
    value = getattr(node, "value", node.name)
    if isinstance(value, str):
        return value
    if isinstance(value, Scalar | Color):
        return list(value) if isinstance(value, Color) else [float(value)]
    return {node.name: value} if isinstance(type(node), gp.MetaEphemeral) else value


def _decode_node(stored: Any, pset: gp.PrimitiveSetTyped) -> Any:
    if isinstance(stored, str):
        if isinstance(pset.mapping[stored], type):
            raise ValueError(f"the ephemeral {stored} has no value")
        return pset.mapping[stored]
    if isinstance(stored, list):
        return gp.Terminal(
            Scalar(*stored) if len(stored) == 1 else Color(*map(float, stored)), False, pset.ret
        )
    if isinstance(stored, dict):
        ((name, value),) = stored.items()
        # Calling the class would draw a new value.
        node = object.__new__(pset.mapping[name])
        node.value = value
        return node
    return pset.mapping.get(str(stored)) or gp.Terminal(stored + 0, False, pset.ret)


def encode(individual: Any) -> dict[str, Any]:
    parts = (
        list(map(_encode_node, individual)) if isinstance(individual, gp.PrimitiveTree) else list(individual)
    )
    # The weighted values, because dividing by the weights and multiplying again would round.
    return {"parts": parts, "fitness": individual.fitness.wvalues}


def decode(stored: dict[str, Any], like: Any, pset: gp.PrimitiveSetTyped | None) -> Any:
    """Return a copy of `like` with the stored genes or nodes, and the stored fitness."""
    individual = copy.deepcopy(like)
    if isinstance(individual, gp.PrimitiveTree):
        if pset is None:
            raise InputError("a checkpoint of trees needs their primitive set; pass it as pset")
        list.__setitem__(individual, slice(None), [_decode_node(each, pset) for each in stored["parts"]])
    elif isinstance(individual, Genome):
        individual[:] = np.array(stored["parts"], float)
        individual.program()
    else:
        individual[:] = stored["parts"]
    individual.fitness.wvalues = tuple(map(float, stored["fitness"]))
    if len(individual.fitness.wvalues) != len(individual.fitness.weights):
        raise ValueError("a fitness has the wrong number of values")
    return individual
