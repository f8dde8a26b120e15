"""The painter's settings. Each is declared once, and its check, option and control follow from that.

The command line reads this module to write its help, so it imports nothing heavy.
"""

import dataclasses
import functools
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from ...documents import as_meant
from ...errors import InputError, check_choice, check_number, check_whole
from ..plugins import PAINTS, PLACEMENTS, plugin, plugin_names

# So a change to a help text keeps the compiled kernels.
READ_BY_KERNELS = False

MAX_WORKING_SIZE = 2048
MAX_STROKES = 1_000_000
# The canvases that are made from the photo. Any other is a colour.
PHOTO_CANVASES = ("photo", "wash")


class Pass(NamedTuple):
    share: float  # of the strokes
    length: float  # as a share of `stroke_length`
    power: float  # strokes are as dense as the remaining error to this power


class Setting(NamedTuple):
    """A number within `limits`, whole if they are; one of `choices`; or whatever `read` accepts."""

    help: str
    limits: tuple[float, float] | None = None
    choices: tuple[str, ...] = ()
    read: Callable[[Any], Any] | None = None
    # Whether a change moves the places of the strokes, which takes far longer than painting them.
    moves_sites: bool = True

    def checked(self, name: str, value: Any) -> Any:
        """Return the value in its usual form. It may be text, as typed."""
        if self.read:
            return self.read(value)
        value = as_meant(value)
        if self.limits is None:
            check_choice(name, value, self.choices)
        else:
            check: Any = check_whole if self.is_whole else check_number
            check(name, value, *self.limits)
        return value

    @property
    def is_whole(self) -> bool:
        return self.limits is not None and isinstance(self.limits[0], int)


def _setting(default: object, *declaration: Any, **more: Any) -> Any:
    return dataclasses.field(default=default, metadata={"setting": Setting(*declaration, **more)})


# A setting that changes only how the paint is laid.
_paint_setting = functools.partial(_setting, moves_sites=False)


def _read_passes(value: Any) -> tuple[Pass, ...]:
    rows = value
    if isinstance(value, str):
        rows = [row.strip(" ,[(").split(",") for row in value.replace(")", "]").replace(";", "]").split("]")]
        rows = [row for row in rows if row != [""]]
    try:
        passes = tuple(Pass(*as_meant(each)) for each in rows)
    except TypeError:
        raise InputError(f"passes is {value!r}; give a list of (share, length, power)") from None
    for share, length, power in passes:
        check_number("a pass's share", share, 1e-6, 1e6)
        check_number("a pass's length", length, 0.001, 1)
        check_number("a pass's power", power, 0, 8)
    return passes


def hex_color(color: Any) -> str:
    """Return `#rrggbb` for an opaque colour's name, code or levels; raise ValueError for any other."""
    from PIL import ImageColor

    if isinstance(color, str):
        # People write `light blue`, and copy codes without their `#`.
        text = re.sub(r"(?<=[a-z])\s+(?=[a-z])", "", color.strip().lower())
        color = ImageColor.getrgb(f"#{text}" if re.fullmatch("[0-9a-f]{6}", color.strip().lower()) else text)
    try:
        red, green, blue, *alpha = color
        code = f"#{bytes([red, green, blue]).hex()}"
    except TypeError:
        raise ValueError(color) from None
    if alpha not in ([], [255]):
        raise ValueError(color)
    return code


def _read_canvas(value: Any) -> str:
    try:
        return as_meant(value) if as_meant(value) in PHOTO_CANVASES else hex_color(value)
    except ValueError:
        advice = "give photo, wash, or an opaque colour such as ivory or #fffff0"
        raise InputError(f"canvas is {value!r}; {advice}") from None


@dataclass(frozen=True)
class Settings:
    """All that a painting depends on, besides the photo, program, brushes, colours and seed."""

    size: int = _setting(384, "The long side in pixels while evolving.", (8, MAX_WORKING_SIZE))
    strokes: int = _setting(
        5400, "The number of strokes, before touches, lines and finish.", (1, MAX_STROKES)
    )
    stroke_length: float = _setting(0.45, "The longest stroke, as a share of the long side.", (0.001, 2))
    placement: str = _setting("passes", "How strokes get their places.", choices=plugin_names(PLACEMENTS))
    passes: tuple[Pass, ...] = _setting(
        ((1, 1, 0),), "SHARE,LENGTH,POWER for each pass, with semicolons between.", read=_read_passes
    )
    coverage: float = _setting(1, "Stop when this share of the pixels is painted.", (0.001, 1))
    touches: float = _setting(0, "Places for touches all over the picture, for each stroke.", (0.0, 20))
    lines: float = _setting(0, "Places for lines along the edges, for each stroke.", (0.0, 20))
    finish: float = _setting(0, "The most small strokes on a face's features, for each stroke.", (0.0, 20))
    contours: float = _setting(1, "How many of the photo's edges the placement hatching draws.", (0.0, 4))
    smudge: float = _setting(0, "Soft tone under the lines of the placement hatching.", (0.0, 1))
    margin: float = _setting(0, "Bare paper around washes, as a share of the long side.", (0.0, 0.2))
    read_photo: str = _paint_setting("center", "Where a stroke reads the photo.", choices=("pixel", "center"))
    rotation: str = _setting("edges", "What a stroke's angle starts from.", choices=("absolute", "edges"))
    paint: str = _setting("blend", "How paint meets the canvas.", choices=plugin_names(PAINTS))
    canvas: str = _setting("wash", "A colour, photo, or wash (the photo, blurred).", read=_read_canvas)
    relief: float = _paint_setting(0, "How strongly light catches the paint.", (0.0, 1))
    streaks: float = _paint_setting(
        0, "Streaks of other colours within a stroke, and of the paint beneath.", (0.0, 2)
    )
    surface: str = _paint_setting("none", "What the paint lies on.", choices=("none", "weave", "paper"))
    grain: float = _paint_setting(0, "How much paint catches on the surface's grain.", (0.0, 2))
    pigments: int = _paint_setting(
        0, "Paint with this many pigments, chosen for the photo; 0 mixes any.", (0, 32)
    )
    mix_paints: int = _paint_setting(
        1, "With 1, steps are mixed between a palette's paints where they are far apart.", (0, 1)
    )
    tone: float = _setting(0, "Random differences in lightness between strokes.", (0.0, 1))
    tint: float = _setting(0, "Random differences in hue between strokes.", (0.0, 1))
    width: float = _setting(1, "Multiplies the strokes' width.", (0.05, 8))
    load: float = _setting(1, "Multiplies the paint's opacity.", (0.05, 8))
    saturation: float = _setting(1, "Multiplies the colours' strength.", (0.0, 8))
    vividness: float = _paint_setting(
        1, "Multiplies saturation as the paint is laid, so that no stroke moves.", (0.0, 8)
    )
    contrast: float = _setting(1, "Multiplies the differences of light and dark.", (0.05, 8))
    brightness: float = _setting(0, "Lightens or darkens every colour.", (-1.0, 1))
    color_strength: float = _setting(
        1, "How far colours move toward a painting's or a colour target's; 0 keeps the photo's.", (0.0, 1)
    )
    levels: float = _setting(0, "How far a dark or faded photo is brought to a full range.", (0.0, 1))
    keep_grey: int = _paint_setting(0, "With 1, a grey photo gives a grey picture, paper and all.", (0, 1))
    focus: float = _setting(1, "How much more care the subject gets than the rest.", (0.0, 1))
    manner: float = _paint_setting(
        1, "How far strokes follow the evolved manner; 0 paints plainly.", (0.0, 2)
    )

    def __post_init__(self) -> None:
        for name, setting in SETTINGS.items():
            object.__setattr__(self, name, setting.checked(name, getattr(self, name)))
        if self.pigments == 1:
            raise InputError("pigments is 1; give at least 2, or 0 for any colour")
        plugin(PLACEMENTS, self.placement).PLACEMENT.check(self)

    @staticmethod
    def of(values: dict[str, Any]) -> Settings:
        for name in values:
            check_choice("a setting", name, SETTINGS)
        return Settings(**values)

    def changed(self, changes: dict[str, Any]) -> Settings:
        """Return these settings with the changes that are not None."""
        for name in changes:
            check_choice("a setting", name, SETTINGS)
        given = {name: SETTINGS[name].checked(name, new) for name, new in changes.items() if new is not None}
        given = plugin(PLACEMENTS, given.get("placement", self.placement)).PLACEMENT.implied(given) | given
        # These ask for colour.
        if given.get("tint") or given.get("canvas", "wash") not in PHOTO_CANVASES:
            given.setdefault("keep_grey", 0)
        return dataclasses.replace(self, **given)

    def places(self, for_each_stroke: float) -> int:
        return min(MAX_STROKES, round(self.strokes * for_each_stroke))

    @property
    def for_sites(self) -> tuple[Any, ...]:
        """The values of those that move the sites."""
        return tuple(getattr(self, name) for name, setting in SETTINGS.items() if setting.moves_sites)


SETTINGS: dict[str, Setting] = {each.name: each.metadata["setting"] for each in dataclasses.fields(Settings)}
