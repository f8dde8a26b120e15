"""The painter's settings, and the presets that fill them in."""

import dataclasses
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from PIL import ImageColor

from ..errors import InputError, check_choice, check_number, check_whole

PLACEMENTS = ("passes", "next", "skip", "scan")
MAX_WORKING_SIZE = 2048
MAX_STROKES = 1_000_000
# The sum of the strokes' squared lengths, to which the time for a painting is proportional.
_MAX_PAINT = 5000
_PRESETS = Path(__file__).with_name("presets")


class Pass(NamedTuple):
    share: float  # of the strokes
    length: float  # as a share of `stroke_length`
    power: float  # strokes are as dense as the remaining error to this power


@dataclass(frozen=True)
class Settings:
    """All that a painting depends on, besides the photo, program, brushes and seed.

    `docs/painting.md` describes each.
    """

    size: int
    strokes: int
    stroke_length: float
    placement: str
    passes: tuple[Pass, ...]
    coverage: float
    read_photo: str
    rotation: str
    paint: str
    canvas: str
    relief: float
    tone: float
    tint: float
    width: float
    load: float
    saturation: float
    contrast: float
    brightness: float
    focus: float

    def __post_init__(self) -> None:
        check_whole("size", self.size, 8, MAX_WORKING_SIZE)
        check_whole("strokes", self.strokes, 1, MAX_STROKES)
        check_number("stroke_length", self.stroke_length, 0.001, 2)
        check_choice("placement", self.placement, PLACEMENTS)
        check_number("coverage", self.coverage, 0.001, 1)
        check_choice("read_photo", self.read_photo, ("pixel", "center"))
        check_choice("rotation", self.rotation, ("absolute", "edges"))
        check_choice("paint", self.paint, ("replace", "blend", "glaze"))
        for name in ("relief", "tone", "tint", "focus"):
            check_number(name, getattr(self, name), 0, 1)
        for name in ("width", "load", "contrast"):
            check_number(name, getattr(self, name), 0.05, 8)
        check_number("brightness", self.brightness, -1, 1)
        check_number("saturation", self.saturation, 0, 8)
        try:
            object.__setattr__(self, "passes", tuple(Pass(*each) for each in self.passes))
        except TypeError:
            raise InputError(f"passes is {self.passes!r}; give a list of (share, length, power)") from None
        for share, length, power in self.passes:
            check_number("a pass's share", share, 1e-6, 1e6)
            check_number("a pass's length", length, 0.001, 1)
            check_number("a pass's power", power, 0, 8)
        if self.placement == "passes":
            check_whole("the number of passes", len(self.passes), 1, 32)
            if self.coverage != 1:
                raise InputError("coverage cannot stop the placement passes; choose next, skip or scan")
            squares = sum(each.share * each.length**2 for each in self.passes) / sum(
                each.share for each in self.passes
            )
            if self.strokes * squares * self.stroke_length**2 > _MAX_PAINT:
                raise InputError(
                    "so many strokes of that length would bury the canvas; use fewer, or shorter"
                )
        if self.canvas not in ("photo", "wash"):
            object.__setattr__(self, "canvas", _hex_color(self.canvas))


SETTING_NAMES = tuple(field.name for field in dataclasses.fields(Settings))


def _hex_color(color: Any) -> str:
    try:
        red, green, blue = ImageColor.getrgb(color)[:3] if isinstance(color, str) else color
        return f"#{bytes([red, green, blue]).hex()}"
    except (TypeError, ValueError):
        raise InputError(
            f"canvas is {color!r}; give photo, wash, or a colour such as ivory or #fffff0"
        ) from None


def preset_names() -> list[str]:
    return sorted(path.stem for path in _PRESETS.glob("*.json"))


def read_preset(name: str) -> dict[str, Any]:
    """Return a preset's `settings`, `brushes`, `weights`, `tolerances` and `search`."""
    check_choice("preset", name, preset_names())
    return json.loads((_PRESETS / f"{name}.json").read_bytes())


def changed_settings(preset: dict[str, Any], changes: dict[str, Any]) -> Settings:
    """Return the preset's settings with the changes that are not None."""
    for name in changes:
        check_choice("a setting", name, SETTING_NAMES)
    given = {name: value for name, value in changes.items() if value is not None}
    placement = given.get("placement", preset["settings"]["placement"])
    if given.get("placement") == "scan" or ("coverage" in given and placement != "passes"):
        # The preset's number of strokes would stop these long before they mean to.
        given.setdefault("strokes", MAX_STROKES)
    return Settings(**preset["settings"] | given)
