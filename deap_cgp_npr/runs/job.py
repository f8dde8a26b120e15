"""What a run evolves: all that differs between `paint` and `evolve`."""

import functools
import json
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from deap import base
from PIL import Image

from .. import __version__, portable
from ..backends.threads import spread_map
from ..cgp.variation import cxNodes, mutActive, mutPoint
from ..compiling.cache import digest
from ..imaging.files import Pixels
from ..individuals.lowering import Evolvable
from ..individuals.reading import formulas
from ..problems.spreading import Map
from .search_settings import SearchSettings

_THUMBNAIL, _FLAT = 24, 4


class Job:
    """A problem with its individuals and files, built from JSON `options` and named `pictures`."""

    kind: ClassVar[str]
    # The names of the best result's picture and file, and the suffix of the others' files.
    picture_name: ClassVar[str]
    result_name: ClassVar[str]
    problem: Any
    objectives: tuple[str, ...]
    output_size: int
    # Between `kinds`: the least distance that shows, and the greatest within one family.
    visible: float = 18.0
    family: float = 70.0

    def __init__(self, options: dict[str, Any], pictures: dict[str, Pixels]) -> None:
        self.options, self.pictures = options, pictures

    @functools.cached_property
    def _pickled_call(self) -> bytes:
        return portable.pickled_call(type(self), self.options, self.pictures)

    def __reduce__(self) -> tuple[Any, ...]:
        return portable.built_from, (self._pickled_call,)

    @functools.cached_property
    def identity(self) -> str:
        """A hash of all that a fitness depends on."""
        anywhere = self.options | {"backend": None}
        options = json.dumps(anywhere, sort_keys=True, default=lambda value: value.tolist())
        named = sorted(self.pictures.items())
        pictures = [(name, each.shape, zlib.crc32(each.tobytes())) for name, each in named]
        return digest(__version__, options, pictures)

    def toolbox(self, via: Map | None = None) -> base.Toolbox:
        toolbox = base.Toolbox()
        toolbox.register("individual", self.individual)
        toolbox.register("evaluate", self.problem)
        toolbox.register("map", self.problem.map, via=via)
        return toolbox

    def individual(self) -> Any:
        raise NotImplementedError

    def population(self, size: int) -> list[Any]:
        return [self.individual() for _ in range(size)]

    def register_variation(self, toolbox: base.Toolbox, search: SearchSettings) -> None:
        toolbox.register("mate", cxNodes)
        toolbox.register("mutate", mutPoint, indpb=search.gene_rate)

    def varied(self, individual: Evolvable, steps: int) -> Any:
        """Mutate the individual in place by that many of the smallest steps that may show, and return it."""
        for _ in range(steps):
            mutActive(individual)
        return individual

    def kinds(self, individuals: Sequence[Any]) -> list[Any]:
        """Return measures that are near where the pictures look alike; None for one not worth showing."""

        def thumbnail(individual: Evolvable) -> Any:
            picture = self.render(individual).resize((_THUMBNAIL, _THUMBNAIL), Image.Resampling.BOX)
            levels = np.asarray(picture, float).reshape(-1, 3)
            # A tint or a change of contrast counts for less than another pattern.
            pattern = (levels - levels.mean(axis=0)) / (spread := levels.std(axis=0).mean() + 1e-9) * 40
            measures = np.concatenate([pattern, levels / 2]).ravel() / np.sqrt(levels.size)
            return measures if spread > _FLAT else None

        return spread_map(thumbnail, individuals, 1e-3)

    def formulas(self, individual: Evolvable) -> list[str]:
        return formulas(individual, self.problem.pset)

    def rate(self, search: SearchSettings) -> float:
        """Return the setting that the page and the commands call the mutation rate."""
        return search.gene_rate

    def rate_changes(self, search: SearchSettings, rate: float) -> dict[str, Any]:
        return {"gene_rate": rate}

    def accepts(self, individual: Evolvable) -> bool:
        return True

    def text(self, individual: Evolvable) -> bytes:
        """Return the content of the individual's file."""
        raise NotImplementedError

    def render(self, individual: Evolvable, size: int | None = None) -> Image.Image:
        return self.problem.render(individual, size)

    @property
    def columns(self) -> tuple[str, ...]:
        return self.objectives

    def row(self, leader: Evolvable, population: Sequence[Any]) -> Sequence[float]:
        """Return a generation's values for `columns`."""
        return leader.fitness.values

    def snapshot(self, folder: Path, name: str, leader: Evolvable, population: Sequence[Any]) -> None:
        """Save what the user asked to see of one generation."""
        raise NotImplementedError
