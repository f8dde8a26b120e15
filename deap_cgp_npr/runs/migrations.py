"""Bringing earlier releases' run folders up to date. The names here are those releases', for good."""

from ..documents import Document
from ..painting.styles.migrations import (
    SETTINGS_SINCE_VERSION_1,
    SETTINGS_SINCE_VERSION_3,
    style_from_version_3,
)

_WINDOWS = [f"{name}{size}" for name in ("mean", "sd", "min", "max") for size in (5, 7, 9, 11, 13)]
_TERMINALS = "x y opacity photo_red photo_green photo_blue canvas_red canvas_green canvas_blue"
_PAINTING = (
    "add sub mul div neg abs min max sin cos avg round exp log iflez brighten darken burn dodge "
    "normal_blend difference_blend overlay_blend"
)
_TENSOR = (
    "add sub neg abs min max exp mult div sin cos tan log pow sqrt sign mdist len mod frac clip _if _and "
    "_or xor step sstep sstepp lerp"
)


def _grid(terminals: list[str], functions: list[str], nodes: int, **shape: int) -> Document:
    usual = {"columns": nodes, "rows": 1, "levels_back": nodes, "constants": 0, "colors": 0, "scaled": False}
    return {"terminals": terminals, "functions": functions, "shape": usual | shape}


def from_version_1(run: Document) -> Document:
    """Return the run with the later options, and the `grid` that says what version 1's genes stood for."""
    options, grid = run["options"], None
    if run["kind"] == "paint":
        terminals = [*_TERMINALS.split(), *_WINDOWS, "luminance", "constant"]
        terminals += ["focus"] * (options["focus"] > 0)
        start = {"rotation": "sd5", "red": "photo_red", "green": "photo_green", "blue": "photo_blue"}
        search = {"genome": "bakurov", "start": {} if options["preset"] == "thesis" else start}
        preset = {"based_on": options["preset"], "search": search}
        options = options | SETTINGS_SINCE_VERSION_1 | {"preset": preset}
        options["weights"] = {**options["weights"], "brushwork": 0}
        grid = _grid(terminals, _PAINTING.split(), options["nodes"], outputs=6)
    else:
        usual = _TENSOR.split() + ["warp"] * (options["dialect"] == "thesis")
        names = usual if options["operators"] is None else options["operators"]
        functions = list(dict.fromkeys(f"_{name}" if f"_{name}" in usual else name for name in names))
        options = options | {"operators": functions, "supersample": 1, "palette": None}
        if options["graphs"]:
            grid = _grid(["x", "y"], functions, options["nodes"], outputs=1, constants=8, colors=2)
    return run | {"options": options, "grid": grid, "problem": None}


def from_version_2(run: Document) -> Document:
    """Return the run with its faces still to be found. Its `grid` says that no gene meant `face`."""
    if run["kind"] != "paint":
        return run
    options = run["options"] | {"faces": ["auto"]} | SETTINGS_SINCE_VERSION_3
    if options.get("start"):
        options["start"] = style_from_version_3(options["start"])
    return run | {"options": options}
