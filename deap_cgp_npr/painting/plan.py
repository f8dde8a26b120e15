"""Planning: choosing each stroke's site, and running the program there."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..backends.chunks import Data
from ..backends.cpu import CpuData
from ..backends.instructions import Instructions
from ..compiling.cache import kernel
from ..compiling.target import CPU
from ..language.language import Language
from . import strokes
from .atlas import Atlas
from .settings import Settings
from .sites import Sites, pass_sites, site_pixels
from .stages import Stages
from .strokes import PLACED_FIELDS
from .terminals import Terminals

LANES = CPU.width
place = CPU.lanewise(strokes.place)


class Plan(NamedTuple):
    """The strokes in order, for a canvas of any size. Both tables have spare columns."""

    strokes: int
    sites: Sites
    outputs: NDArray[np.float32]

    def placed(
        self, width: int, height: int, atlas: Atlas, amounts: NDArray[np.float32]
    ) -> NDArray[np.float32]:
        return _place_all(*self, atlas.levels, width, height, amounts)


@kernel
def with_spare(strokes: int) -> int:
    """Return a table's columns: room for a last vector, and odd so that rows share no cache sets."""
    return (strokes // LANES + 2 | 1) * LANES


@kernel
def _place_all(
    count: int, sites: Sites, outputs: Any, levels: Any, width: int, height: int, amounts: Any
) -> Any:
    placed = np.empty((PLACED_FIELDS, sites.shape[1]), np.float32)
    for stroke in range(0, count, LANES):
        place(
            sites, outputs, levels, placed, stroke, width, height, levels.shape[1] // strokes.LEVELS, amounts
        )
    return placed


class PassPlanner:
    """Strokes at fixed sites, so that all can be evaluated at once."""

    def __init__(
        self,
        terminals: Terminals,
        settings: Settings,
        language: Language,
        instructions: Instructions,
        random: np.random.RandomState,
    ) -> None:
        sites = pass_sites(terminals, settings, random)
        self.strokes = sites.shape[1]
        self.sites = np.pad(sites, ((0, 0), (0, with_spare(self.strokes) - self.strokes)), mode="edge")
        values = np.ascontiguousarray(terminals.values[:, *site_pixels(self.sites, terminals)])
        self.data = CpuData(language, instructions, None, Data(values, values, self.strokes))

    def __call__(self, stages: Stages) -> Plan:
        outputs = np.empty((1, stages.stroke_outputs, self.sites.shape[1]), np.float32)
        self.data.run(stages.stroke, outputs, seconds=0)
        return Plan(self.strokes, self.sites, outputs[0])
