"""What all problems share: batching, the fitness cache, `map` and pickling."""

import functools
import math
import sys
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, Self, cast

import numpy as np
from deap import gp
from numpy.typing import ArrayLike, NDArray

from .. import portable
from ..errors import InputError, check_whole
from ..evolution.toolboxes import unwrap
from ..individuals.lowering import INDIVIDUALS, lower_all
from ..language.language import Language
from .spreading import Map, Scorer

Fitness = tuple[float, ...]


_CACHE_BYTES = 16 * 1024 * 1024
_BYTES_PER_ENTRY = 300
_CACHE_SLOTS = ("_batch_bytes", "_older", "_recent", "_recent_bytes")


class Result(tuple[float, ...]):
    """A `fitness` with more beside it. DEAP sees a tuple; this package's loops also keep the rest.

    `measures` say what kind of individual it is, as for a quality-diversity archive. `errors` has
    one value for each case. The loops set them on the individual, under the same names.
    """

    measures: tuple[float, ...] | None
    errors: NDArray[np.float64] | None

    def __new__(
        cls,
        fitness: Iterable[float],
        measures: Iterable[float] | None = None,
        errors: ArrayLike | None = None,
    ) -> Self:
        result = super().__new__(cls, map(float, fitness))
        result.measures = None if measures is None else tuple(map(float, measures))
        result.errors = None if errors is None else np.array(errors, float)
        if result.errors is not None:
            # The cache hands the same array to every individual with this result.
            result.errors.flags.writeable = False
        return result


def _rebuild(kind: type[Problem], initialize: Callable[..., None], attributes: dict[str, Any]) -> Problem:
    problem = object.__new__(kind)
    initialize(problem)
    for name, value in attributes.items():
        setattr(problem, name, value)
    return problem


def _size(key: object) -> int:
    if type(key) is tuple:
        return sum(map(_size, key))
    return len(key) if type(key) is bytes else sys.getsizeof(key)


class Problem:
    """A fitness function that scores whole batches, remembers its results, and pickles.

    A subclass calls `__init__` with its primitive set `pset`, DEAP's `weights` and its individuals' number
    of `outputs`, and defines `score`. It defines `key` if a fitness depends on more than formulas.
    """

    # `toolbox.register` copies a callable's __dict__, which would put the data in every pickle twice.
    __slots__ = ("_scorer", "language", "outputs", "pset", "weights", *_CACHE_SLOTS)

    def __init__(self, pset: gp.PrimitiveSetTyped, weights: Sequence[float], outputs: int = 1) -> None:
        check_whole("outputs", outputs, 1)
        self.language = Language.of(pset)
        self.pset, self.outputs, self.weights = self.language.frozen_pset, outputs, tuple(weights)
        self._batch_bytes = 0
        self.forget()

    def key(self, individual: Any) -> Hashable:
        """Return all that the individual's fitness depends on; equal keys are scored once.

        By default it is the individual's program, which is equal for equal formulas.
        """
        return self._usual_keys([individual])[0]

    def _usual_keys(self, individuals: list[Any]) -> list[Any]:
        return lower_all(individuals, self.language, self.outputs)

    def _annotate(self, individuals: list[Any], keys: list[Any], results: list[Fitness]) -> None:
        """Set attributes on the scored individuals, since DEAP's own loops keep only their fitness."""

    def score(self, keys: Sequence[Any]) -> Sequence[Fitness]:
        """Return a tuple or a `Result` for each of the `keys`.

        `evaluate` and `draw` take programs, the usual keys, as individuals.
        """
        raise NotImplementedError(f"{type(self).__name__} must define score(self, keys)")

    def forget(self) -> None:
        """Empty the fitness cache. Call it after changing anything that `score` reads."""
        self._recent: dict[Any, Fitness] = {}
        self._older: dict[Any, Fitness] = {}
        self._recent_bytes = 0
        self._scorer: Scorer | None = None

    def _initializer(self) -> Callable[..., None]:
        """Return the call of `__init__` that makes the package's part of this problem again."""
        return functools.partial(Problem.__init__, pset=self.pset, weights=self.weights, outputs=self.outputs)

    def _attributes(self) -> dict[str, Any]:
        """Return the attributes to set on a copy, after `_initializer` has made it."""
        return getattr(self, "__dict__", {}) | {"weights": self.weights}

    def _rebuilder(self) -> Callable[[], Problem]:
        return functools.partial(_rebuild, type(self), self._initializer(), self._attributes())

    def __reduce__(self) -> tuple[Any, ...]:
        return portable.built_from, (portable.pickled_call(self._rebuilder()),)

    def __deepcopy__(self, memo: dict[int, Any]) -> Problem:
        """Return a new problem, bypassing the cache by which a worker builds each pickle only once."""
        return portable.built_from.__wrapped__(portable.pickled_call(self._rebuilder()))

    @staticmethod
    def _or_worst(values: Iterable[float], weight: float) -> list[Fitness]:
        return [(value if math.isfinite(value) else -weight * math.inf,) for value in values]

    def __call__(self, individual: Any) -> Fitness:
        return self._fitnesses([individual], None)[0]

    def map[T](
        self,
        function: Callable[..., T],
        individuals: Iterable[Any],
        *more: Iterable[Any],
        via: Map | None = None,
    ) -> list[T]:
        """Evaluate the `individuals` in one batch, and then return `function` of each.

        As with Python's `map`, `more` gives further arguments. `via` is another map, such as a pool's, over
        which the batch is spread in chunks.
        """
        items = list(individuals)
        batch = [item for item in items if isinstance(item, INDIVIDUALS)]
        fitnesses = self._fitnesses(batch, via)
        if len(batch) == len(items) and not more and self._is_bare(function):
            return cast(list[T], fitnesses)
        return list(map(function, items, *more, strict=False))

    def _is_bare(self, function: object) -> bool:
        function, keywords = unwrap(function)
        return function is self and not keywords and type(self).__call__ is Problem.__call__

    def _fitnesses(self, individuals: list[Any], via: Map | None) -> list[Fitness]:
        # Two generations of entries bound the memory, and an entry in use moves to the newer one.
        if self._recent_bytes > max(_CACHE_BYTES, self._batch_bytes):
            self._older, self._recent, self._recent_bytes = self._recent, {}, 0
        recent, older = self._recent, self._older
        has_own_keys = type(self).key is not Problem.key
        keys = list(map(self.key, individuals)) if has_own_keys else self._usual_keys(individuals)
        missing = [key for key in dict.fromkeys(keys) if key not in recent]
        if missing:
            before = self._recent_bytes
            if new := [key for key in missing if key not in older]:
                recent.update(zip(new, self._checked(new, via), strict=True))
            for key in missing:
                if key in older:
                    recent[key] = older[key]
                errors = getattr(recent[key], "errors", None)
                self._recent_bytes += _size(key) + _BYTES_PER_ENTRY + (0 if errors is None else errors.nbytes)
            # A batch must outlast the calls that `map` then makes for each of its individuals.
            each_key = (self._recent_bytes - before) // len(missing)
            self._batch_bytes = max(self._batch_bytes, 2 * each_key * len(keys))
        results = [recent[key] for key in keys]
        self._annotate(individuals, keys, results)
        return results

    def _checked(self, keys: list[Any], via: Map | None) -> Sequence[Fitness]:
        if via is None:
            scores = self.score(keys)
        else:
            # Kept, so that the data is not pickled again for each generation.
            self._scorer = self._scorer or Scorer(self._rebuilder())
            scores = self._scorer.spread(keys, via)
        try:
            scores = [each if isinstance(each, tuple) else tuple(map(float, each)) for each in scores]
        except TypeError:
            scores = []
        if len(scores) != len(keys):
            wanted = f"a tuple for each of its {len(keys)} keys, such as (error,)"
            raise InputError(f"{type(self).__name__}.score must return {wanted}")
        return scores
