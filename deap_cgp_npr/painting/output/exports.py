"""The files of a painting's strokes: its time-lapse and its list."""

import json
from collections.abc import Sequence
from pathlib import Path

from ...imaging.films import write_film
from ...ownership import marked
from ...programs.program import Program
from ...storage import write_whole
from ..easel.setup import Easel
from . import replay

TIME_LAPSE_SIZE = 720
_VIDEO_FRAME_MS = 40


def time_lapse_durations(suffix: str, seconds: float = replay.USUAL_SECONDS) -> list[float]:
    return replay.durations(seconds, _VIDEO_FRAME_MS if suffix.endswith("mp4") else replay.FRAME_MS)


def write_time_lapse(
    easel: Easel, program: Program, path: Path, size: int, durations: Sequence[float]
) -> None:
    write_film(path, replay.frames(easel, program, size, len(durations)), durations)


def write_stroke_list(easel: Easel, program: Program, path: Path) -> None:
    strokes = json.dumps(replay.stroke_list(easel, program)).replace("}, {", "},\n{")
    write_whole(path, marked(strokes.encode(), ".json"))
