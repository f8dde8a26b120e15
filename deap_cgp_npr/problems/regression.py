"""Symbolic regression, classification and truth tables."""

import functools
import random
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from deap import base, gp
from numpy.typing import ArrayLike, NDArray

from ..backends.evaluator import Evaluator
from ..cgp.genome import Genome
from ..errors import InputError, check_whole
from ..evolution.variation import set_result
from ..individuals.lowering import INDIVIDUALS, Evolvable, lower, lower_all, lower_bare
from ..language.language import Language
from ..language.snapshot import Copier
from ..primitives.columns import Table
from ..primitives.meaning import DataTypes, needs_whole_columns
from ..programs.mixing import keep_mix, sum_and_product
from ..programs.program import Program, count_outputs
from ..programs.program import as_table as as_rows
from .cases import Cases
from .data import as_points, as_table, as_weights, check_finite, held_out_mask
from .errors import variance
from .losses import CLASSIFYING, as_classes, objective_of
from .problem import Fitness, Problem, Result


class _Fitted(Result):
    """A result with the offset and gains of each column of y, or None."""

    mix: list[list[float]] | None


def _read_rows(X: ArrayLike | Table, y: ArrayLike, language: Language) -> tuple[Table, NDArray[Any]]:
    """Return X as a table and y as `(columns, rows)`, or refuse them."""
    wanted, points = as_table("y", y).columns, as_points(X, language.inputs)
    x_rows, y_rows = points.columns.shape[1], wanted.shape[1]
    if x_rows != y_rows or not wanted.size:
        raise InputError(f"X has {x_rows} rows and y has {y_rows}; give both the same number, at least 1")
    check_finite("X", points.columns.T)
    check_finite("y", wanted.T)
    is_whole = needs_whole_columns(language, DataTypes(points.dtypes))
    return points.keeping_whole() if is_whole else points, wanted


class Regression(Problem):
    """Fit `y`, shaped `(rows,)` or `(rows, outputs)`, from `X`, shaped `(rows, inputs)`, with `pset`.

    `metric` is `mse`, `rmse`, `mae`, `wrong_bits` or `log_loss`, to minimise, or `r2` or `accuracy`, to
    maximise; `.weights` says which. A program whose error is not finite gets the worst fitness, an
    infinity. Programs run in float32 on float32 `X`, and otherwise in float64. Errors are always float64.

    - `backend` is `"auto"`, `"cpu"` or `"cuda"`.
    - `loss(y_true, y_pred)` takes the metric's place, and its mean is minimised.
    - `row_weights` has a weight for each row.
    - `scale` gives each output its best offset and gain. `terms` mixes that many outputs into each
      column of y. An individual keeps these, and prints and predicts with them until it changes.
    - `errors` sets `individual.errors` to the loss on each row, for `selEpsilonLexicase`.
    - `holdout` is a share of the rows, or a mask, that only `held_out` sees.
    - `sample` is a number of rows to score on, which `resample` draws anew.
    - `size` adds a second objective, the number of distinct operations.
    """

    __slots__ = ("_draw", "_held_out", "_options", "_sampled", "metric", "training")

    def __init__(
        self,
        pset: gp.PrimitiveSetTyped,
        X: ArrayLike | Table,
        y: ArrayLike,
        metric: str = "rmse",
        backend: str = "auto",
        *,
        loss: Callable[[NDArray[np.float64], NDArray[np.float64]], ArrayLike] | None = None,
        row_weights: ArrayLike | None = None,
        scale: bool = False,
        terms: int = 1,
        errors: bool = False,
        holdout: float | ArrayLike = 0.0,
        sample: int | None = None,
        size: bool = False,
    ) -> None:
        check_whole("terms", terms, 1)
        if sample is not None:
            check_whole("sample", sample, 1)
        language, has_classes = Language.of(pset), False
        points, wanted = _read_rows(X, y, language)
        rows = wanted.shape[1]
        if loss is None and metric in ("wrong_bits", *CLASSIFYING):
            wanted, has_classes = as_classes(metric, wanted)
        loss = loss and Copier().primitive(loss)
        objective, scale = objective_of(metric, loss, has_classes), bool(scale or terms > 1)
        Problem.__init__(self, pset, (objective.metric.weight, -1.0)[: 1 + bool(size)], len(wanted) * terms)
        if scale:
            sum_and_product(language)
        weights = None if row_weights is None else as_weights("row_weights", row_weights, rows)
        held, counted = held_out_mask(holdout, rows), np.ones(rows, bool) if weights is None else weights > 0
        if not (counted & ~held).any():
            raise InputError("holdout leaves no row to train on; give a smaller share, or more rows")

        def cases(mask: NDArray[np.bool_]) -> Cases:
            part = slice(None) if mask.all() else mask
            goals, shares = wanted[:, part], None if weights is None else weights[part]
            spreads = [variance(each, shares) for each in goals] if metric == "r2" and not loss else []
            if spreads and (goals == goals[:, :1]).all(axis=1).any():
                raise InputError("r2 is undefined where y is constant; use mse, rmse or mae")
            return Cases(language, points.take(part), goals, shares, objective, backend, spreads)

        self.metric, self.training = metric, cases(counted & ~held)
        self._held_out = cases(counted & held) if (counted & held).any() else None
        sample = sample if sample and sample < self.training.rows else None
        self._options: dict[str, Any] = {"loss": loss, "terms": terms, "sample": sample}
        self._options |= {"scale": scale, "errors": bool(errors), "size": bool(size)}
        self._draw, self._sampled = 0, (-1, self.training)

    @property
    def plain_evaluator(self) -> Evaluator | None:
        """The evaluator, if a fitness is only the metric of its outputs. The compiled loop needs that."""
        has_more = any(value for name, value in self._options.items() if name != "terms")
        is_plain = not (has_more or self.training.objective.by_numpy) and self.training.weights is None
        return self.training.evaluator if is_plain else None

    @property
    def is_scaled(self) -> bool:
        """Whether outputs get a fitted offset and gains."""
        return bool(self._options["scale"])

    @property
    def has_own_loss(self) -> bool:
        """Whether a `loss` takes the metric's place."""
        return self._options["loss"] is not None

    def cases(self, draw: int | None = None) -> Cases:
        """Return the rows that give fitnesses: all the training rows, or the present or another sample."""
        draw = self._draw if draw is None else draw
        if (size := self._options["sample"]) and self._sampled[0] != draw:
            rows = np.random.default_rng(draw).choice(self.training.rows, size, replace=False)
            self._sampled = draw, self.training.some(np.sort(rows))
        return self._sampled[1]

    def resample(self, individuals: Iterable[Evolvable] = (), toolbox: base.Toolbox | None = None) -> None:
        """Draw another sample of rows, by `random`, and give these individuals their fitness on it.

        Pass the `toolbox` if its `evaluate` is more than this problem, or its `map` another.
        """

        if self._options["sample"]:
            self._draw, batch = random.getrandbits(63), list(individuals)
            results = toolbox.map(toolbox.evaluate, batch) if toolbox else self.map(self, batch)
            for individual, result in zip(batch, results, strict=True):
                set_result(individual, result)

    def held_out(self, individual: Genome | gp.PrimitiveTree | Program) -> float:
        """Return the metric on the held-out rows, with any mix as fitted on the training rows."""
        if self._held_out is None:
            raise InputError("no rows are held out; make the Regression with holdout=0.2, or a mask")
        if self.is_scaled and not isinstance(individual, bytes):
            self(individual)
        programs = lower_all([individual], self.language, len(self._held_out.wanted))
        return self._or_worst(self._held_out.score(programs, 1, False, False).values, self.weights[0])[0][0]

    def _usual_keys(self, individuals: list[Any]) -> list[Any]:
        programs = (lower_bare if self.is_scaled else lower_all)(individuals, self.language, self.outputs)
        # Workers then draw the sample themselves, and need not be sent the rows again.
        return [(each, self._draw) for each in programs] if self._options["sample"] else programs

    def score(self, keys: Sequence[Any]) -> list[Fitness]:
        options = self._options
        programs, draw = keys, None
        if options["sample"] and keys:
            programs, draw = [key[0] for key in keys], keys[0][1]
        cases = self.cases(draw)
        values, mixes, errors = cases.score(programs, options["terms"], options["scale"], options["errors"])
        fitnesses = self._or_worst(values, self.training.objective.metric.weight)
        if options["size"]:
            sizes = (float(np.count_nonzero(as_rows(each, self.language)[:, 0] >= 0)) for each in programs)
            fitnesses = [(*each, size) for each, size in zip(fitnesses, sizes, strict=True)]
        if mixes is None and errors is None:
            return fitnesses
        # A program that is not finite stays so, and gets one output for each column.
        kept = None if mixes is None else np.where(np.isfinite(mixes), mixes, 1.0).tolist()
        for place, fitness in enumerate(fitnesses):
            fitnesses[place] = result = _Fitted(fitness, None, None if errors is None else errors[place])
            result.mix = kept and kept[place]
        return fitnesses

    def _annotate(self, individuals: list[Any], keys: list[Any], results: list[Fitness]) -> None:
        if not (self.is_scaled or self._options["errors"]):
            return
        if type(self).key is not Problem.key:
            keys = self._usual_keys(individuals)
        for individual, key, result in zip(individuals, keys, results, strict=True):
            if isinstance(result, _Fitted) and isinstance(individual, INDIVIDUALS):
                if result.mix:
                    keep_mix(individual, key[0] if self._options["sample"] else key, result.mix)
                if result.errors is not None:
                    individual.errors = result.errors  # type: ignore[union-attr]

    def _attributes(self) -> dict[str, Any]:
        return super()._attributes() | {"_draw": self._draw}

    def _initializer(self) -> Callable[..., None]:
        parts, training = list(filter(None, (self.training, self._held_out))), self.training

        def joined(arrays: Iterable[Any]) -> Any:
            first, *rest = arrays
            return np.concatenate([first, *rest], axis=-1) if rest and first is not None else first

        wanted = joined(each.wanted for each in parts)
        has_classes = training.objective.by_numpy and not self.has_own_loss
        columns = joined(each.points.columns for each in parts)
        places = joined(each.points.places for each in parts)
        X = training.points._replace(columns=columns, places=places)
        y = wanted.argmax(axis=0) if has_classes else wanted.T
        options: dict[str, Any] = dict(self._options, metric=self.metric, backend=training.evaluator.backend)
        options["row_weights"] = joined(each.weights for each in parts)
        options["holdout"] = np.arange(wanted.shape[1]) >= training.rows
        return functools.partial(Regression.__init__, pset=self.pset, X=X, y=y, **options)


def evaluate(
    individuals: Iterable[Any], pset: gp.PrimitiveSetTyped, X: ArrayLike, backend: str = "auto"
) -> NDArray[Any]:
    """Return the raw outputs of `individuals` made from `pset`, shaped `(individuals, rows, outputs)`.

    `X` is `(rows, inputs)`. float32 data is computed in float32, and anything else in float64. They are
    genomes, trees or programs. `backend` is `"auto"`, `"cpu"` or `"cuda"`.
    """
    if isinstance(individuals, (*INDIVIDUALS, bytes)):
        raise InputError("evaluate takes a list of individuals; wrap a single one as [individual]")
    language, batch = Language.of(pset), list(individuals)
    outputs = count_outputs(lower(batch[0], language), language) if batch else 1
    programs = lower_all(batch, language, outputs)
    evaluator = Evaluator.of_table(language, as_points(X, language.inputs), backend)
    return evaluator.values(programs, outputs).transpose(0, 2, 1)
