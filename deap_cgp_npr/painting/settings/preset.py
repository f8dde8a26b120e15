"""Presets: a medium's settings and brushes, what it is judged by, and how it is searched."""

import copy
import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ...documents import as_meant, read_edited
from ...errors import InputError, check_choice, check_number, check_whole

type Preset = dict[str, Any]
type PresetSource = str | os.PathLike[str] | Mapping[str, Any]

_PRESETS = Path(__file__).with_name("presets")
_TABLES = ("settings", "weights", "tolerances", "search")
# What a style file has besides, so that it can serve as a preset.
_IGNORED = ("format", "version", "about", "formulas", "seed", "colors")
_COUNTS = ("nodes", "offspring", "generations", "starts", "parents", "niches")
_RATES = ("mutation_rate", "crossover_rate")


def preset_names() -> list[str]:
    return sorted(path.stem for path in _PRESETS.glob("*.json") if not path.stem.startswith("_"))


def medium_name(source: str | Mapping[str, Any]) -> str:
    """Return the bundled preset that a name or a user's preset stands on."""
    return source if isinstance(source, str) else as_meant(source.get("based_on", "oil"))


def merged(preset: Preset, changes: Mapping[str, Any]) -> Preset:
    """Return the preset with the changes, whose tables need hold only what differs."""
    for part, value in changes.items():
        check_choice("a part of a preset", part, ("based_on", "brushes", *_TABLES, *_IGNORED))
        if part in (*_TABLES, "brushes") and not isinstance(value, list if part == "brushes" else Mapping):
            wanted = "a list" if part == "brushes" else "names with values"
            raise InputError(f"a preset's {part} must be {wanted}")
    tables = {part: preset.get(part, {}) | dict(changes.get(part, {})) for part in _TABLES}
    return copy.deepcopy(tables) | {"brushes": changes.get("brushes", preset.get("brushes"))}


def _bundled(name: str) -> Preset:
    document = json.loads((_PRESETS / f"{name}.json").read_bytes())
    return merged(_bundled(document["based_on"]) if "based_on" in document else {}, document)


def _checked(preset: Preset) -> Preset:
    for part in ("weights", "tolerances"):
        preset[part] = {name: as_meant(value) for name, value in preset[part].items()}
    search = preset["search"]
    for name, value in search.items():
        check_choice("a part of a preset's search", name, (*_COUNTS, *_RATES, "genome", "start"))
        search[name] = as_meant(value)
    if not isinstance(search["start"], Mapping):
        raise InputError("a preset's start must be outputs with the names of terminals")
    search["start"] = {output: as_meant(terminal) for output, terminal in search["start"].items()}
    for name in _COUNTS:
        check_whole(f"the preset's {name}", search[name], 0 if name in ("generations", "niches") else 1)
    for name in _RATES:
        check_number(f"the preset's {name}", search[name], 0, 1)
    return preset


def preset_changes(source: PresetSource) -> str | Preset:
    """Return a bundled preset's name, or what a user's file or mapping says."""
    if isinstance(source, Mapping):
        return dict(source)
    if source in preset_names():
        return str(source)
    if not (Path(source).is_file() or Path(source).suffix):
        names = ", ".join(preset_names())
        raise InputError(f"preset is {str(source)!r}; choose from {names}, or name a file")
    document = read_edited(Path(source), "preset")
    return {part: value for part, value in document.items() if part not in _IGNORED}


def read_preset(source: PresetSource, like: bool = False) -> Preset:
    """Return a whole preset. A user's holds only how it differs from the one that it is `based_on`, or oil.

    With `like`, it judges and searches as is best for imitating a painting.
    """
    changes = preset_changes(source)
    check_choice("based_on", base := medium_name(changes), preset_names())
    preset = _bundled(base)
    if like:
        preset = merged(preset | {"weights": {}}, _bundled("_like") | {"brushes": preset["brushes"]})
    return _checked(merged(preset, {} if isinstance(changes, str) else changes))
