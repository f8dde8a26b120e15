"""The folder that a run writes."""

import contextlib
import csv
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from ..errors import InputError

LOG, PLOT, GALLERY_SHEET, GALLERY, FRAMES = "log.csv", "fitness.png", "gallery.png", "gallery", "frames"
PAINTING, STYLE = "painting.png", "style.json"
_RESULTS = (STYLE, PAINTING, LOG, PLOT, GALLERY_SHEET, GALLERY, FRAMES)


def check_unused(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file; name a folder for the results")
    for name in _RESULTS:
        if (folder / name).exists():
            raise InputError(
                f"{folder} already holds {name}, which a run would overwrite; choose another folder"
            )


@contextlib.contextmanager
def open_log(folder: Path, columns: Sequence[str]) -> Iterator[Callable[[Sequence[object]], object]]:
    """Claim the folder by creating its log, and yield a function that adds a row."""
    check_unused(folder)
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / LOG).open("x", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(columns)
        yield writer.writerow
