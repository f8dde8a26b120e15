"""A photo set up for painting: from a Program to its strokes, and from those to a picture."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np
from PIL import Image

from ..backends.choice import check_backend, use_cuda
from ..backends.instructions import Instructions, instructions_of
from ..backends.threads import spread
from ..compiling.target import CPU, Target
from ..errors import InputError, check_whole
from ..imaging.counts import Packed, padded
from ..imaging.files import Pixels, fitted
from ..language.language import Language
from ..language.painting import TERMINALS
from ..programs.program import Program
from .atlas import Atlas, make_atlas
from .brushes import Brush
from .coverage import CoveragePlanner
from .cpu import Strokes, paint_rows
from .plan import PassPlanner
from .settings import Settings
from .stages import pixel_leaves, stages
from .terminals import Terminals

MAX_OUTPUT_SIZE = 20_000
_BAND_PIXELS = 400_000
_SECONDS_PER_PIXEL = 1e-8


def check_output_size(size: int) -> None:
    check_whole("the output size", size, 1, MAX_OUTPUT_SIZE)


class Easel:
    """Everything about a painting but its program."""

    def __init__(
        self,
        photo: Pixels,
        settings: Settings,
        brushes: tuple[Brush, ...],
        seed: int,
        language: Language,
        backend: str,
    ) -> None:
        check_backend(backend)
        check_whole("seed", seed, 0, 2**32 - 1)
        if language.inputs != TERMINALS:
            raise InputError(
                "a painting's primitive set must begin as primitive_set('painting'); add to that"
            )
        self.settings, self.brushes, self.seed, self.language, self.backend = (
            settings,
            brushes,
            seed,
            language,
            backend,
        )
        self.instructions = self._instructions(CPU)
        # NumPy promises that RandomState's numbers never change, and stored styles depend on them.
        random = np.random.RandomState(seed)
        self.terminals = terminals = Terminals(photo, settings, constant=random.uniform())
        self.width, self.height = terminals.width, terminals.height
        self.leaves, self.replace = pixel_leaves(settings), settings.paint == "replace"
        self.atlas = self._atlas(settings.size)
        self.plan = (
            PassPlanner(terminals, settings, language, self.instructions, random)
            if settings.placement == "passes"
            else CoveragePlanner(terminals, settings, self.instructions, random, brushes)
        )

    def _instructions(self, target: Target) -> Instructions:
        instructions = instructions_of(self.language, target)
        if None in instructions:
            name = self.language.operations[instructions.index(None)].name
            raise InputError(
                f"Numba cannot compile the primitive {name!r} for {target.name}, and Python is too slow "
                "to paint; write it with arithmetic, `if` and math"
            )
        return instructions

    def _atlas(self, long_side: int) -> Atlas:
        return make_atlas(self.brushes, self.settings.stroke_length * long_side, self.settings.relief > 0)

    def _strokes(self, program: Program, width: int, height: int, atlas: Atlas) -> Strokes:
        split = stages(program, self.language, self.leaves)
        plan = self.plan(split)
        return Strokes(
            split, plan.strokes, plan.placed(width, height, atlas, self.settings.relief), plan.outputs
        )

    def seconds(self, pixels: int | None = None) -> float:
        """Return roughly how long one thread takes to paint that many pixels, or the working size."""
        return (pixels or self.width * self.height) * _SECONDS_PER_PIXEL + min(
            self.settings.strokes, 20_000
        ) * 1e-7

    def paint(self, program: Program) -> Packed:
        """Paint at the working size, on the calling thread."""
        job = self._strokes(program, self.width, self.height, self.atlas)
        picture = np.empty(self.terminals.planes.shape[1:], np.int32)
        paint_rows(
            self.instructions,
            job,
            self.atlas.texels,
            False,
            self.replace,
            self.terminals.planes,
            self.width,
            0,
            self.height,
            picture,
        )
        return picture

    def _card_canvas(self, atlas: Atlas, smooth: bool, planes: Any, top: int) -> Any:
        from .cuda import CUDA, CardCanvas

        return CardCanvas(self._instructions(CUDA), atlas.texels, smooth, self.replace, planes, top)

    @functools.cached_property
    def _working_card_canvas(self) -> Any:
        return self._card_canvas(self.atlas, False, self.terminals.planes, 0)

    def paint_on_card(self, programs: Sequence[Program]) -> Any:
        """Plan on the CPU's threads and paint at the working size; the pictures stay on the card."""
        batch: list[Any] = [None] * len(programs)

        def plan(first: int, last: int) -> None:
            batch[first:last] = [
                self._strokes(p, self.width, self.height, self.atlas) for p in programs[first:last]
            ]

        spread(plan, len(programs), len(programs) * 2e-4)
        return self._working_card_canvas.paint(batch)

    def render(self, program: Program, size: int | None = None) -> Image.Image:
        """Paint with a long side of `size`. At the working size this is the picture that is scored."""
        size = self.settings.size if size is None else size
        check_output_size(size)
        width, height = fitted(*self.terminals.photo.size, size)
        on_card = use_cuda(self.backend, self.language, self.seconds(width * height))
        if size != self.settings.size:
            picture = self._enlarge(program, width, height, on_card)
        else:
            picture = self.paint_on_card([program]).copy_to_host()[0] if on_card else self.paint(program)
        return Image.frombytes(
            "RGB", (width, height), picture.data.cast("B"), "raw", "RGBX", picture.strides[0]
        )

    def _enlarge(self, program: Program, width: int, height: int, on_card: bool) -> Packed:
        """Paint band by band, so that the terminals are never held at full size."""
        atlas = self._atlas(max(width, height))
        job = self._strokes(program, width, height, atlas)
        picture = np.empty(padded(width, height), np.int32)
        tops = range(0, height, max(16, _BAND_PIXELS // width))

        def paint_bands(first: int, last: int) -> None:
            for top in tops[first:last]:
                bottom = min(height, top + tops.step)
                planes = self.terminals.band(job.stages.pixel_terminals.tolist(), width, height, top, bottom)
                if on_card:
                    band = self._card_canvas(atlas, True, planes, top).paint([job])
                    picture[top:bottom] = band.copy_to_host()[0, : bottom - top]
                else:
                    paint_rows(
                        self.instructions,
                        job,
                        atlas.texels,
                        True,
                        self.replace,
                        planes,
                        width,
                        top,
                        bottom,
                        picture,
                    )

        spread(paint_bands, len(tops), 0 if on_card else self.seconds(width * height))
        return picture
