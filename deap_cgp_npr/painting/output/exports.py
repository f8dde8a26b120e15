"""The files that one painting can be written as."""

import json
from collections.abc import Sequence
from pathlib import Path

from ...imaging.files import write_image
from ...imaging.films import write_film
from ...ownership import marked
from ...programs.program import Program
from ...storage import write_whole
from ..easel.rendering import render
from ..easel.setup import Easel
from . import replay
from .printing import Print

TIME_LAPSE_SIZE = 720
_VIDEO_FRAME_MS = 40


def write_still(
    easel: Easel, program: Program, path: Path, size: int, paper: Print | None = None, pen: bool = False
) -> None:
    """Write a picture or an SVG, as the name says, with a long side of `size` pixels."""
    if path.suffix.lower() == ".svg":
        from .pens import for_pen
        from .vectors import for_editors

        text = (for_pen if pen else for_editors)(easel, program, f"{paper.millimeters}mm" if paper else size)
        write_whole(path, marked(text.encode(), ".svg"))
    else:
        write_image(render(easel, program, size), path, **{"dpi": (paper.dpi,) * 2} if paper else {})


def time_lapse_durations(suffix: str, seconds: float = replay.USUAL_SECONDS) -> list[float]:
    return replay.durations(seconds, _VIDEO_FRAME_MS if suffix.endswith("mp4") else replay.FRAME_MS)


def write_time_lapse(
    easel: Easel, program: Program, path: Path, size: int, durations: Sequence[float]
) -> None:
    write_film(path, replay.frames(easel, program, size, len(durations)), durations)


def write_stroke_list(easel: Easel, program: Program, path: Path) -> None:
    strokes = json.dumps(replay.stroke_list(easel, program)).replace("}, {", "},\n{")
    write_whole(path, marked(strokes.encode(), ".json"))
