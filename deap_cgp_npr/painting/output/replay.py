"""A painting stroke by stroke: as frames, and as a list."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ...errors import check_number
from ...language.painting import mix
from ...programs.program import Program
from ..colors.grading import lit, luminance
from ..easel.rendering import Rendering
from ..easel.setup import Easel
from ..marks.medium import as_graded
from ..marks.paint import paint_named
from ..marks.shape import Mark, outline_of, stroke_spans
from ..planning.terminals import Planes
from ..settings.declarations import PHOTO_CANVASES

FRAME_MS, _LAST_FRAME_MS = 80, 2000
USUAL_SECONDS = 6.0
# A ground made from the photo fades in over this part of the time, when it shows only between strokes.
_GROUND_TIMES = (0.5, 0.9)
_PRIMER = np.array([0.95, 0.93, 0.89], np.float32)[:, None, None]


def durations(seconds: float = USUAL_SECONDS, frame_ms: int = FRAME_MS) -> list[float]:
    """Return each frame's milliseconds, for a time-lapse that rests on its last."""
    check_number("the time-lapse's seconds", seconds, 0.5, 600)
    count = max(2, round((1000 * seconds - min(_LAST_FRAME_MS, 300 * seconds)) / frame_ms))
    return [*[frame_ms] * count, 1000 * seconds - count * frame_ms]


def frames(easel: Easel, program: Program, size: int, count: int) -> Iterator[Image.Image]:
    """Yield the painting after more and more strokes: few at a time at first, while they are large."""
    rendering, is_primed = Rendering(easel, program, size), easel.settings.canvas in PHOTO_CANVASES
    for time in np.linspace(0, 1, count).tolist():
        shown = float(np.interp(time, _GROUND_TIMES, (0, 1))) if is_primed else 1

        def primed(canvas: Planes, top: int, shown: float = shown) -> None:
            canvas[:] = mix(_PRIMER, canvas, np.float32(shown))

        yield rendering.picture(time**3, primed if shown < 1 else None)


def painted_colors(easel: Easel, marks: NDArray[np.float32]) -> NDArray[np.float32]:
    """Return each mark's colour at its middle, after the medium's grading and its own tone."""
    materials, colors = easel.working, marks[Mark.SHIFT : Mark.SHIFT + 3]
    if not easel.paints:
        colors = (colors + marks[Mark.COLOR : Mark.COLOR + 3]).clip(0, 1)
    rows = as_graded(colors, materials.amounts) if materials.medium.graded else colors
    colors = np.array([lit(row, marks[Mark.TONE + channel], channel) for channel, row in enumerate(rows)])
    colors = paint_named(materials.medium.paint).as_seen(colors, marks[Mark.LOAD])
    return np.array([luminance(colors)] * 3) if easel.is_grey else colors


def stroke_list(easel: Easel, program: Program) -> list[dict[str, Any]]:
    """Return the strokes in order, as `docs/formats.md` describes them."""
    plan = easel.plan(program)[1]
    marks = plan.table[:, : plan.count]
    codes = np.rint(255 * painted_colors(easel, marks)).astype(np.uint8).T
    columns, strokes = marks.T.tolist(), []
    for first, end in stroke_spans(marks):
        brush = easel.shapes[int(columns[first][Mark.BRUSH])]
        shape = outline_of(columns[first:end], brush.aspect, easel.width, easel.height)
        rounded = {name: np.round(value, 5).tolist() for name, value in shape.items()}
        strokes.append(rounded | {"brush": brush.name, "color": f"#{codes[first].tobytes().hex()}"})
    return strokes
