"""What all problems share: batching, the fitness cache, `map` and pickling."""

import functools
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from .. import portable
from ..cgp.lowering import INDIVIDUALS, lower_all
from ..language.language import Language
from ..programs.program import Program
from .spreading import Scorer

Fitness = tuple[float, ...]

_CACHE_BYTES = 16 * 1024 * 1024
_BYTES_PER_ENTRY = 300


class Problem:
    """The base of `Regression` and `Painter`. Subclasses give `score` and `_rebuilder`."""

    # `toolbox.register` copies a callable's __dict__, which would put the data in every pickle twice.
    __slots__ = (
        "_batch_bytes",
        "_older",
        "_recent",
        "_recent_bytes",
        "_scorer",
        "language",
        "outputs",
        "weights",
    )

    def __init__(self, language: Language, outputs: int, weights: Fitness) -> None:
        self.language, self.outputs, self.weights = language, outputs, weights
        self._recent: dict[Program, Fitness] = {}
        self._older: dict[Program, Fitness] = {}
        self._recent_bytes = self._batch_bytes = 0
        self._scorer: Scorer | None = None

    def score(self, programs: Sequence[Program]) -> list[Fitness]:
        """Return the programs' fitnesses, with no cache."""
        raise NotImplementedError

    def _rebuilder(self) -> Callable[[], "Problem"]:
        """Return a call that makes this problem again in another process."""
        raise NotImplementedError

    def __reduce__(self) -> tuple[Any, ...]:
        return portable.follow, (portable.recipe(self._rebuilder()),)

    def forget(self) -> None:
        """Empty the fitness cache."""
        self._recent, self._older, self._recent_bytes = {}, {}, 0

    def __call__(self, individual: Any) -> Fitness:
        return self._fitnesses([individual], None)[0]

    def map(
        self, function: Callable[..., Any], individuals: Iterable[Any], *more: Iterable[Any], via: Any = None
    ) -> list[Any]:
        """Evaluate the individuals in one batch, and then return `function` of each.

        `via` is another map, such as a pool's, over which the batch is spread in chunks.
        """
        items = list(individuals)
        batch = [item for item in items if isinstance(item, INDIVIDUALS)]
        fitnesses = self._fitnesses(batch, via)
        if len(batch) == len(items) and not more and self._is_bare(function):
            return fitnesses
        return list(map(function, items, *more))

    def _is_bare(self, function: Any) -> bool:
        if type(function) is functools.partial and not function.args and not function.keywords:
            function = function.func
        return function is self

    def _fitnesses(self, individuals: list[Any], via: Any) -> list[Fitness]:
        # Two generations of entries bound the memory, and an entry in use moves to the newer one.
        if self._recent_bytes > max(_CACHE_BYTES, self._batch_bytes):
            self._older, self._recent, self._recent_bytes = self._recent, {}, 0
        recent, older = self._recent, self._older
        programs = lower_all(individuals, self.language, self.outputs)
        missing = [program for program in dict.fromkeys(programs) if program not in recent]
        # A batch must outlast the calls that `map` then makes for each of its individuals.
        self._batch_bytes = max(self._batch_bytes, sum(map(len, programs)) + len(programs) * _BYTES_PER_ENTRY)
        if missing:
            new = [program for program in missing if program not in older]
            if new:
                recent.update(
                    zip(new, self.score(new) if via is None else self._spread(new, via), strict=True)
                )
            for program in missing:
                self._recent_bytes += len(program) + _BYTES_PER_ENTRY
                if program in older:
                    recent[program] = older[program]
        return [recent[program] for program in programs]

    def _spread(self, programs: list[Program], via: Any) -> list[Fitness]:
        # Kept, so that the data is not pickled again for each generation.
        self._scorer = self._scorer or Scorer(self._rebuilder())
        return self._scorer.spread(programs, via)
