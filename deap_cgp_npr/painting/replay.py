"""A painting stroke by stroke: as frames, and as a list."""

import itertools
from typing import Any

import numpy as np
from PIL import Image

from ..programs.program import Program
from .easel import Easel
from .shape import Mark, outline_of

FRAMES = 48
_FRAME_MS, _LAST_FRAME_MS = 90, 2500


def frames(easel: Easel, program: Program, size: int) -> list[Image.Image]:
    """Return the painting after more and more strokes: few at a time at first, while they are large."""
    return easel.in_progress(program, size, (np.linspace(0, 1, FRAMES) ** 3).tolist())


def animation_options(pictures: list[Image.Image]) -> dict[str, Any]:
    """Return what saving the first picture needs in order to play them all, and rest on the last."""
    durations = [_FRAME_MS] * (len(pictures) - 1) + [_LAST_FRAME_MS]
    return {"save_all": True, "append_images": pictures[1:], "duration": durations, "loop": 0}


def stroke_list(easel: Easel, program: Program) -> list[dict[str, Any]]:
    """Return the strokes in order, as `docs/formats.md` describes them."""
    plan = easel.plan(program)[1]
    marks = plan.table[:, : plan.count]
    firsts = [*np.flatnonzero(marks[Mark.FROM] == 0).tolist(), plan.count]
    colors = marks[Mark.SHIFT : Mark.SHIFT + 3] + (
        0 if easel.colors.paints else marks[Mark.COLOR : Mark.COLOR + 3]
    )
    codes, columns, strokes = np.rint(255 * colors.clip(0, 1)).astype(np.uint8).T, marks.T.tolist(), []
    for first, end in itertools.pairwise(firsts):
        brush = easel.brushes[int(columns[first][Mark.BRUSH])]
        shape = outline_of(
            columns[first:end], brush.opacity.width / brush.opacity.height, easel.width, easel.height
        )
        rounded = {name: np.round(value, 5).tolist() for name, value in shape.items()}
        strokes.append(rounded | {"brush": brush.name, "color": f"#{codes[first].tobytes().hex()}"})
    return strokes
