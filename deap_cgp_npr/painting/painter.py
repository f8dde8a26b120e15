"""The painting problem."""

import dataclasses
import functools
import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from deap import gp
from PIL import Image

from ..backends.choice import on_best_backend
from ..backends.threads import spread_map
from ..cgp.genome import Individual, initGenome
from ..cgp.grid import Grid
from ..cgp.lowering import lower
from ..imaging.counts import Packed, count, pack, unpack
from ..imaging.files import Picture, read_image
from ..imaging.measures import color_shares, from_counts
from ..language.painting import OUTPUTS, TERMINALS
from ..problems.problem import Fitness, Problem
from ..programs.program import Program
from .brushes import Brush, load_brushes
from .easel import Easel
from .focus import read_mask
from .objectives import Objectives, PictureFunction
from .replay import frames
from .settings import changed_settings, read_preset
from .style import Style, painting_set

_CARD_BATCH_PIXELS = 2**28


class Painter(Problem):
    """Scores a genome by the painting that it makes of `photo`: a path, Pillow image or array.

    `size` is the working long side in pixels, and `stroke_length` the longest stroke as a share of
    the long side; they and the other `settings` default to the preset's. `brushes` is a folder, or
    names of bundled brushes. `weights`, `targets` and `tolerances` go by objective; `objectives`
    adds named functions of the `uint8 (height, width, 3)` picture, to be minimised. `pset` is
    `primitive_set("painting")` with primitives of your own. `mask` is a picture that is white on
    the subject.
    """

    __slots__ = (
        "_code",
        "_counter",
        "_easel",
        "_importance",
        "_objectives",
        "_photo",
        "_pictures",
        "_preset",
        "_target",
        "grid",
    )

    def __init__(
        self,
        photo: Picture,
        preset: str = "oil",
        size: int | None = None,
        strokes: int | None = None,
        stroke_length: float | None = None,
        color_target: Picture | None = None,
        backend: str = "auto",
        seed: int = 0,
        *,
        brushes: str | os.PathLike[str] | Sequence[str | Brush] | None = None,
        weights: Mapping[str, float] | None = None,
        targets: Mapping[str, float] | None = None,
        tolerances: Mapping[str, float] | None = None,
        objectives: Mapping[str, PictureFunction] | None = None,
        pset: gp.PrimitiveSetTyped | None = None,
        nodes: int | None = None,
        mask: Picture | None = None,
        **settings: Any,
    ) -> None:
        data: dict[str, Any] = read_preset(preset) | {"name": preset}
        self._preset = data
        chosen = changed_settings(
            data, dict(settings, size=size, strokes=strokes, stroke_length=stroke_length)
        )
        target = None if color_target is None else read_image(color_target)
        usual_weights = data["weights"] | ({} if target is None else data["weights_with_color_target"])
        pset_used = pset or painting_set(chosen.focus > 0)
        self.grid = Grid(pset_used, OUTPUTS, data["search"]["nodes"] if nodes is None else nodes)
        Problem.__init__(self, pset_used, (), len(OUTPUTS))
        loaded = load_brushes(data["brushes"] if brushes is None else brushes)
        subject = None if mask is None else read_mask(mask)
        self._easel = easel = Easel(read_image(photo), chosen, loaded, seed, self.language, backend, subject)
        self._objectives = Objectives(
            usual_weights | dict(weights or {}),
            targets or {},
            data["tolerances"] | dict(tolerances or {}),
            objectives or {},
            easel.terminals.aim_pixels,
        )
        self.weights = self._objectives.weights
        # The subject's errors count up to four times as much as the rest.
        importance = np.rint(16 * (1 + 3 * chosen.focus * easel.terminals.focus)).astype(np.int32)
        self._photo, self._importance = pack(easel.terminals.aim_pixels, importance), int(importance.sum())
        self._target = color_shares(easel.terminals.aim_pixels if target is None else target)
        self._counter: Any = None
        self._pictures = {"color_target": target, "mask": subject}
        self._code = {"objectives": objectives, "pset": pset and self.pset}

    def description(self) -> dict[str, Any]:
        """Return the arguments that JSON can hold, with nothing left to the preset."""
        easel, objectives = self._easel, self._objectives
        return dataclasses.asdict(easel.settings) | {
            "preset": self._preset["name"],
            "backend": easel.backend,
            "seed": easel.seed,
            "nodes": self.grid.nodes,
            "brushes": [brush.to_json() for brush in easel.brushes],
            "weights": objectives.all_weights,
            "targets": objectives.targets,
            "tolerances": objectives.tolerances,
        }

    @property
    def objectives(self) -> tuple[str, ...]:
        """The names of a fitness's values, in order."""
        return self._objectives.names

    @property
    def search(self) -> dict[str, Any]:
        """The preset's `generations`, `offspring` and `mutation_rate`."""
        return self._preset["search"]

    def initGenome(self, individual_class: type[Individual]) -> Individual:
        """Return a random genome, with the outputs that the preset starts from a terminal wired to it."""
        genome = initGenome(individual_class, self.grid)
        for output, terminal in self.search["start"].items():
            genome[self.grid.first_output + OUTPUTS.index(output)] = TERMINALS.index(terminal)
        return genome

    def render(self, individual: Any, size: int | None = None) -> Image.Image:
        """Return the painting with a long side of `size`; by default, the picture that was scored."""
        return self._easel.render(lower(individual, self.language, self.outputs), size)

    def replay(self, individual: Any, size: int) -> list[Image.Image]:
        """Return pictures of the painting after more and more of its strokes."""
        return frames(self._easel, lower(individual, self.language, self.outputs), size)

    def style(self, individual: Any) -> Style:
        """Return the individual with this painter's settings, to save or to apply to other photos."""
        easel = self._easel
        return Style(
            lower(individual, self.language, self.outputs),
            self.language,
            easel.settings,
            easel.brushes,
            easel.seed,
        )

    def score(self, programs: Sequence[Program]) -> list[Fitness]:
        easel = self._easel
        parts = on_best_backend(
            easel.backend, easel.instructions, len(programs) * easel.seconds(), programs, self._score
        )
        return [each for part in parts for each in part]

    def _score(self, programs: Sequence[Program], on_card: bool) -> list[Fitness]:
        easel = self._easel
        if on_card:
            step = max(
                1,
                _CARD_BATCH_PIXELS // (self._photo.size + 16 * min(easel.settings.strokes, self._photo.size)),
            )
            return [
                each
                for first in range(0, len(programs), step)
                for each in self._score_on_card(programs[first : first + step])
            ]

        def paint(program: Program) -> Fitness:
            picture = easel.paint(program)
            bins, errors = count(picture, self._photo, easel.width, easel.height)
            return self._fitness(bins, errors, picture)

        return spread_map(paint, programs, easel.seconds() if self._objectives.thread_safe else 0)

    def _score_on_card(self, programs: Sequence[Program]) -> list[Fitness]:
        from .cuda import CardCounter

        self._counter = self._counter or CardCounter(self._photo, self._easel.width, self._easel.height)
        pictures = self._easel.paint_on_card(programs)
        returned = pictures.copy_to_host() if self._objectives.functions else [None] * len(programs)
        return list(map(self._fitness, *self._counter(pictures), returned))

    def _fitness(self, bins: Any, errors: Any, picture: Packed) -> Fitness:
        width, height = self._easel.width, self._easel.height
        pixels = unpack(picture, width, height) if self._objectives.functions else None
        return self._objectives(
            from_counts(bins, errors, width * height, self._importance, self._target), pixels
        )

    def _initializer(self) -> Callable[..., None]:
        arguments: dict[str, Any] = (
            self.description() | self._pictures | self._code | {"brushes": self._easel.brushes}
        )
        return functools.partial(Painter.__init__, photo=self._easel.terminals.photo, **arguments)
