"""Pickling for objects that are costly to build and may hold users' lambdas."""

import functools
import io
import pickle
import random
from typing import Any

import cloudpickle
import numpy as np
from deap import gp


def _generator_of(module: Any) -> Any:
    return module.uniform.__self__


class _Pickler(cloudpickle.Pickler):
    def reducer_override(self, obj: Any) -> Any:
        # DEAP rebuilds its ephemeral classes itself; cloudpickle would take them for plain classes.
        if isinstance(obj, gp.MetaEphemeral):
            return NotImplemented
        # `partial(random.uniform, …)` holds the global generator. A copy would ignore `random.seed`.
        for module in (random, np.random):
            if obj is _generator_of(module):
                return _generator_of, (module,)
        return super().reducer_override(obj)


def pickled_call(build: Any, *arguments: Any) -> bytes:
    """Return bytes from which `built_from` calls `build(*arguments)` in any process."""
    file = io.BytesIO()
    _Pickler(file).dump((build, arguments))
    return file.getvalue()


@functools.lru_cache(maxsize=8)
def built_from(steps: bytes) -> Any:
    """Build the object, once: a worker gets the same call with every task."""
    build, arguments = pickle.loads(steps)
    return build(*arguments)
