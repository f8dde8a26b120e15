"""Folders in which a file adds itself by being there: placements, paints and a manner's outputs."""

import importlib
import pkgutil
from pathlib import Path
from types import ModuleType

PLACEMENTS, PAINTS, MANNER_FOLDER = "layout.placements", "marks.paints", "planning.outputs"


def plugin_names(folder: str) -> tuple[str, ...]:
    """Return the names of the folder's files, in order, without importing any."""
    path = Path(__file__).parent.joinpath(*folder.split("."))
    return tuple(each.name for each in pkgutil.iter_modules([str(path)]))


def plugin(folder: str, name: str) -> ModuleType:
    return importlib.import_module(f"{__package__}.{folder}.{name}")
