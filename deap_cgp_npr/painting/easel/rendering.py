"""Painting one program at any size, band by band, so that no terminal is held at full size."""

import copy
import threading
from collections.abc import Callable
from typing import Any

import numpy as np
from PIL import Image

from ...backends.choice import Cost, on_best_backend
from ...backends.threads import spread_map
from ...errors import check_whole
from ...imaging.counts import Packed, padded
from ...imaging.files import fitted
from ...programs.program import Program
from ..planning.terminals import FIRST_CANVAS_TERMINAL, Planes
from ..raster.cpu import paint_rows
from ..raster.materials import Strokes
from .setup import Easel

MAX_OUTPUT_SIZE = 20_000
_BAND_PIXELS = 400_000

# Changes the canvas's three planes in place, before any stroke. It is also given their first row's number.
Ground = Callable[[Planes, int], None]


def check_output_size(size: int) -> None:
    check_whole("the output size", size, 1, MAX_OUTPUT_SIZE)


class Rendering:
    """A program's marks, placed on a canvas with a long side of `size`, or of that width and height."""

    def __init__(self, easel: Easel, program: Program, size: int | tuple[int, int] | None = None) -> None:
        size = easel.settings.size if size is None else size
        if not isinstance(size, tuple):
            check_output_size(size)
            size = fitted(*easel.photo.size, size)
        self.easel, self.program, (self.width, self.height) = easel, program, size
        self.is_working = size == (easel.width, easel.height)
        self.materials = (
            easel.working if self.is_working else easel.materials(max(size))._replace(smooth=True)
        )
        self._jobs: dict[bool, Strokes] = {}
        self._canvas: Any = None

    def of(self, easel: Easel) -> Rendering:
        """Return the same canvas and brushes, with the marks of an easel that has other sites."""
        other = copy.copy(self)
        other.easel, other._jobs = easel, {}
        return other

    def picture(self, share: float = 1.0, ground: Ground | None = None) -> Image.Image:
        """Return the painting after that share of its marks."""
        packed = self.packed(share, ground)
        return Image.frombytes(
            "RGB", (self.width, self.height), packed.data.cast("B"), "raw", "RGBX", packed.strides[0]
        )

    def packed(self, share: float = 1.0, ground: Ground | None = None, rows: range | None = None) -> Packed:
        """Rows other than those asked for are left unfilled."""
        easel, wanted = self.easel, rows or range(self.height)
        # Making the terminals for one picture, and moving them and it, takes as long as painting it.
        cost = Cost(seconds := easel.seconds(self.width * self.height), seconds)
        work = lambda _, on_card: self._paint(share, ground, wanted, on_card)  # noqa: E731
        return on_best_backend(easel.backend, easel.instructions, cost, [share], work)[0]

    def _paint(self, share: float, ground: Ground | None, rows: range, on_card: bool) -> Packed:
        easel, materials, width, turn = self.easel, self.materials, self.width, threading.Lock()
        if on_card not in self._jobs:
            self._jobs[on_card] = easel.strokes(self.program, width, self.height, materials, on_card)
        if on_card and self._canvas is None:
            from ..raster.cuda import CardCanvas

            self._canvas = CardCanvas(materials)
        job = self._jobs[on_card]
        job, read = job._replace(number=round(share * job.number)), job.split.pixel_terminals.tolist()
        picture = np.empty(padded(width, self.height), np.int32)
        rows = (
            range(0, self.height, self.height) if self.is_working else rows[:: max(16, _BAND_PIXELS // width)]
        )

        def paint_band(top: int) -> None:
            bottom, terminals = min(rows.stop, top + rows.step), easel.terminals
            planes = (
                terminals.planes if self.is_working else terminals.band(read, width, self.height, top, bottom)
            )
            if ground:
                planes = planes.copy() if self.is_working else planes
                ground(planes[FIRST_CANVAS_TERMINAL : FIRST_CANVAS_TERMINAL + 3, : bottom - top, :width], top)
            if not on_card:
                paint_rows(materials, job, planes, width, top, bottom, picture)
                return
            with turn:
                self._canvas.show(planes, top, read)
                picture[top:bottom] = self._canvas.picture(job)[: bottom - top]

        spread_map(paint_band, rows, easel.seconds(width * rows.step))
        return picture


def render(easel: Easel, program: Program, size: int | None = None) -> Image.Image:
    """Paint with a long side of `size`. At the working size this is the picture that is scored."""
    return Rendering(easel, program, size).picture()
