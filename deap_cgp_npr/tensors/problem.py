"""Judging expressions on a grid: against a target, or by their pictures."""

import functools
import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from deap import gp
from numpy.typing import ArrayLike, NDArray
from PIL import Image

from ..backends.threads import spread_map
from ..errors import InputError, check_choice
from ..imaging.files import Picture, Pixels, fitted, jpeg_size, read_image
from ..imaging.ssim import check_ssim_size, ssim
from ..individuals.lowering import Lowerable, lower
from ..primitives.columns import as_floats
from ..problems.data import check_finite
from ..problems.errors import METRICS as ERRORS
from ..problems.errors import metric_values, squared_error
from ..problems.problem import Fitness, Problem
from ..programs.program import Programs
from ..trees.text import read_expression
from .domain import Domain
from .pictures import Pictures
from .rewrite import LEVELS, PIXELS, VALUES

METRICS = ("rmse", "ssim", "jpeg", "nima")
_USUAL_SIDE = 128


class TensorProblem(Problem):
    """Scores trees or one-output genomes of the tensor `pset` on a grid of `shape` over `limits`.

    `target` is a picture (a Path, Pillow image or uint8 array), an array of values with or without a last
    axis of three channels, or an expression as text. `metric` is `rmse` or `ssim` from that target, `jpeg` or
    `nima`, or your function from `uint8 (batch, *shape, 3)` pictures to a number for each; with `on_card` it
    gets a CUDA array. `maximize` is true by default for all but `rmse`. `backend` is `"auto"`, `"cpu"` or
    `"cuda"`.
    """

    __slots__ = ("_domain", "_errors", "_form", "_judge", "_on_card", "_target", "metric")

    def __init__(
        self,
        pset: gp.PrimitiveSet,
        target: Picture | ArrayLike | None = None,
        metric: str | Callable[[Any], Any] = "rmse",
        shape: Sequence[int] | None = None,
        limits: Sequence[float] = (-1, 1),
        maximize: bool | None = None,
        backend: str = "auto",
        on_card: bool = False,
    ) -> None:
        if not callable(metric):
            check_choice("metric", metric, METRICS)
        if (target is None) == (metric in ("rmse", "ssim")):
            raise InputError("the metrics rmse and ssim need a target, and the others take none")
        if on_card and not (callable(metric) and backend == "cuda"):
            raise InputError("on_card needs your own function as the metric, and backend='cuda'")
        Problem.__init__(self, pset, (1.0 if (metric != "rmse" if maximize is None else maximize) else -1.0,))
        language = self.language
        self.metric, self._on_card = metric, on_card
        rank = len(language.inputs)
        if target is not None and not isinstance(target, str):
            target = _read_target(target, rank, shape)
        usual_shape = target.shape[:rank] if isinstance(target, np.ndarray) else (_USUAL_SIDE,) * rank
        self._domain = domain = Domain(language, shape or usual_shape, limits, backend)
        if isinstance(target, str):
            program = lower(read_expression(target, pset), language)
            colored = domain.pointwise(program, 1, VALUES) != program
            # A domain of its own, whose coordinates are freed before the problem's are made.
            target = Domain(language, domain.shape, limits, backend).values([program], 3 if colored else 1)[0]
        if metric in METRICS[1:] and rank != 2:
            raise InputError(f"the metric {metric} needs a picture; give the primitive set two inputs")
        self._target: Any = target
        self._form = PIXELS
        if metric == "rmse":
            assert isinstance(target, np.ndarray)
            self._form = LEVELS if target.dtype == np.uint8 else VALUES
            check_finite("the target", target.reshape(-1, target.shape[-1]))
            self._errors = domain.evaluator(squared_error, list(np.moveaxis(target, -1, 0)))
        elif callable(metric):
            self._judge = metric
        else:
            seconds = math.prod(domain.shape) * 1e-8
            self._judge = functools.partial(spread_map, self._measure(), seconds_each=seconds)

    def _measure(self) -> Callable[[Pixels], float]:
        if self.metric == "ssim":
            check_ssim_size(*self._domain.shape)
            levels = self._target if self._target.dtype == np.uint8 else self._domain.levels(self._target)
            target = np.ascontiguousarray(np.broadcast_to(levels, (*self._domain.shape, 3)))
            return functools.partial(ssim, target)
        if self.metric == "jpeg":
            return jpeg_size
        from ..imaging.nima import load_nima

        return load_nima()

    def score(self, programs: Programs) -> list[Fitness]:
        channels = 3 if self._form == PIXELS else self._target.shape[-1]
        rewritten = [self._domain.pointwise(program, channels, self._form) for program in programs]
        runnable = [program for program in rewritten if program]
        if self._form == PIXELS:
            batches = self._domain.batches(runnable, self._on_card)
            values = [float(each) for batch in batches for each in self._judge(batch)]
            if len(values) != len(runnable):
                raise InputError(f"the metric gave {len(values)} numbers for {len(runnable)} pictures")
        else:
            unit = 255 if self._form == LEVELS else 1
            values = [each / unit for each in metric_values(self._errors, runnable, channels, ERRORS["rmse"])]
        found = iter(values)
        values = [next(found) if program else math.nan for program in rewritten]
        return self._or_worst(values, self.weights[0])

    def render(
        self, individual: Lowerable, size: int | None = None, samples: int = 1, paints: Sequence[str] = ()
    ) -> Image.Image:
        """Return the individual's picture, with a long side of `size` or at the problem's own shape.

        Each pixel is the mean of `samples` × `samples` points. `paints` replace its colours, by lightness.
        """
        shape, limits = self._domain.shape, self._domain.limits
        if len(shape) != 2:
            raise InputError("only a grid with two axes is a picture; use draw or evaluate_grid")
        shape = shape if size is None else fitted(*shape, size)
        pictures = Pictures(self.language, shape, limits, self._domain.backend, samples, paints)
        return next(pictures.frames(lower(individual, self.language, 1)))

    def _initializer(self) -> Callable[..., None]:
        domain = self._domain
        grid = {"shape": domain.shape, "limits": domain.limits, "backend": domain.backend}
        judging = {"target": self._target, "metric": self.metric, "maximize": self.weights[0] > 0}
        options: dict[str, Any] = grid | judging | {"pset": self.pset, "on_card": self._on_card}
        return functools.partial(TensorProblem.__init__, **options)


def _read_target(target: Any, rank: int, shape: Sequence[int] | None) -> NDArray[Any]:
    """Return `(*shape, channels)`: uint8 for a picture, which is scaled to `shape`, or else floats."""
    if isinstance(target, list) or (isinstance(target, np.ndarray) and target.dtype != np.uint8):
        array = as_floats("the target", target).copy()
        array = array[..., None] if array.ndim == rank else array
        if array.shape[rank:] not in ((1,), (3,)) or array.shape[:rank] != tuple(shape or array.shape[:rank]):
            advice = "give it the grid's shape, and 3 channels or none"
            raise InputError(f"the target has shape {np.shape(target)}; {advice}")
        return array
    if rank != 2 or len(shape or (0, 0)) != 2:
        raise InputError("a picture as the target needs a primitive set with two inputs, and a shape of two")
    image = Image.fromarray(read_image(target))
    return np.asarray(image.resize((shape[1], shape[0]), Image.Resampling.LANCZOS) if shape else image)
