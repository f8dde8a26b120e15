"""A painting stroke by stroke: as frames, and as a list."""

import math
from typing import Any

import numpy as np
from PIL import Image

from ..backends.evaluator import Evaluator
from ..language.painting import OUTPUTS, unit
from ..programs.program import Program
from . import sites as site
from .easel import Easel
from .strokes import SMALLEST_SCALE

FRAMES = 48
_FRAME_MS, _LAST_FRAME_MS = 90, 2500


def frames(easel: Easel, program: Program, size: int) -> list[Image.Image]:
    """Return the painting after more and more strokes: few at a time at first, while they are large."""
    counts = np.unique(np.rint(np.linspace(0, 1, FRAMES) ** 3 * easel.plan(program).strokes).astype(int))
    return [easel.render(program, size, count) for count in counts]


def animation_options(pictures: list[Image.Image]) -> dict[str, Any]:
    """Return what saving the first picture needs in order to play them all, and rest on the last."""
    durations = [_FRAME_MS] * (len(pictures) - 1) + [_LAST_FRAME_MS]
    return {"save_all": True, "append_images": pictures[1:], "duration": durations, "loop": 0}


def stroke_list(easel: Easel, program: Program) -> list[dict[str, Any]]:
    """Return the strokes in order, as `docs/formats.md` describes them."""
    plan = easel.plan(program)
    sites = plan.sites[:, : plan.strokes]
    inputs = easel.terminals.values[: len(easel.language.inputs), *site.site_pixels(sites, easel.terminals)]
    evaluator = Evaluator(easel.language, list(inputs), (plan.strokes,), np.float32, "cpu")
    outputs = unit(evaluator.values([program], len(OUTPUTS))[0])
    strokes = []
    for place, (scale, rotation, choice, *color) in zip(sites.T.tolist(), outputs.T.tolist(), strict=True):
        brush = easel.brushes[min(int(choice * len(easel.brushes)), len(easel.brushes) - 1)]
        length = place[site.LENGTH] * (SMALLEST_SCALE + (1 - SMALLEST_SCALE) * scale)
        numbers = {
            "x": place[site.X],
            "y": place[site.Y],
            "length": length,
            "width": length * easel.settings.width * brush.opacity.height / brush.opacity.width,
            "angle": math.degrees(place[site.DIRECTION] + rotation * math.pi) % 360,
            "bend": place[site.BEND] * math.cos(rotation * math.pi),
        }
        words = {"brush": brush.name, "color": f"#{bytes(round(255 * level) for level in color).hex()}"}
        strokes.append({name: round(value, 5) for name, value in numbers.items()} | words)
    return strokes
