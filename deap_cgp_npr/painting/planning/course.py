"""Planning one stroke, from its site and a program's outputs there, on the CPU or on a card."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...compiling import library  # noqa: F401  (teaches Symbols arctan2)
from ...compiling.cache import Kernel
from ...compiling.memory import Lanes, Memory, row_numbers
from ...compiling.symbols import Symbol, clamp
from ...compiling.target import Target
from ...language.builtin import Value
from ...language.painting import CHANNELS, unit
from ..colors.grading import luminance
from ..layout import sites as site
from ..layout.sites import TOUCH, Sites
from ..marks.atlas import LEVEL_ASPECT, LEVELS
from ..marks.medium import Amount
from ..marks.shape import Mark
from .palette import choose_paint
from .split import STROKE_OUTPUTS
from .stroke import Stroke
from .vocabulary import MANNER

Rows = dict[int, Value]

SMALLEST_SCALE = 0.35
_PLAIN_SCALE = (1 + SMALLEST_SCALE) / 2
# The rows that follow a mark's: whether it is laid, and how a long stroke finds its way.
Course = row_numbers("LAID SWIRL SLANT_X SLANT_Y TURN_COS TURN_SIN FOLLOW CURL BREADTH TOLERANCE", Mark.ROWS)
# A traced stroke is at least so many times as long as it is broad.
LEAST_ASPECT = 1.15
# How red, green and blue change toward warm.
_WARM = (0.8, -0.15, -1.3)
# The radians of a stroke that goes wholly astray, and the bend of one that curls most.
_ASTRAY, _CURL = 1.4, 0.35
# A touch is at most so broad on an edge, and so much more in a calm place.
_BROADEST = (0.009, 0.025)
# How far the colour under a touch may change before it ends, and how much less on the subject.
_TOLERANCE = (0.08, 0.05)


class SiteTables(NamedTuple):
    """All that planning reads but the program. `values` are the terminals at the `sites`.

    Group g is the columns `groups[g, 0]` to `groups[g, 1]`, and its layer is `groups[g, 2]`.
    """

    sites: Sites
    values: NDArray[np.float32]
    groups: NDArray[np.int64]
    guide: NDArray[np.float32]
    levels: NDArray[np.float32]
    amounts: NDArray[np.float32]
    pairs: NDArray[np.float32]


def _size(stroke: Stroke, scale: Value, levels: Memory) -> Rows:
    row, care, amounts, is_traced = stroke.row, stroke.care, stroke.amounts, stroke.layer >= TOUCH
    brushes = amounts[Amount.BRUSHES]
    brush = np.floor(clamp(unit(stroke.brush) * brushes, 0, brushes - 1))
    # Past the last site, a lane may hold anything.
    shape = clamp(row(site.SHAPE), 0, levels.size(1).astype(np.float32) / LEVELS - brushes)
    brush = np.where(shape > 0, brushes - 1 + shape, brush)
    aspect = levels[LEVEL_ASPECT, brush.astype(np.int32) * LEVELS]

    # Touches and lines are smaller on the subject.
    broadest = (_BROADEST[0] + _BROADEST[1] * stroke.calm) * (1 - 0.7 * care * care)
    breadth = np.minimum(stroke.trail_breadth * (1 + 0.25 * row(site.CHANCE + 1)), broadest)
    breadth *= np.sqrt(amounts[Amount.WIDTH])
    length = row(site.LENGTH) * stroke.trail_length * (1 - 0.65 * care * care)
    length = np.maximum(length, LEAST_ASPECT * breadth)

    # The plain scale gives a stroke with a breadth of its own the length that it was planned with.
    has_breadth, width = row(site.BREADTH) > 0, amounts[Amount.WIDTH] * np.exp(stroke.log_width)
    scale = SMALLEST_SCALE + (1 - SMALLEST_SCALE) * unit(scale)
    scale = np.where(has_breadth, scale / _PLAIN_SCALE, scale)
    width = np.where(has_breadth, width * row(site.BREADTH) / (row(site.LENGTH) * scale) * aspect, width)
    share = np.where(stroke.is_touch, stroke.share / (length * breadth), stroke.share)
    length, breadth = length * (1 - row(site.FINER)), breadth * (1 - row(site.FINER))
    return {
        Mark.LENGTH: np.where(is_traced, length, stroke.length),
        Mark.SCALE: np.where(is_traced, 1, scale),
        Mark.WIDTH: np.where(is_traced, breadth / length * aspect, width),
        Mark.BRUSH: brush,
        Mark.SPREAD: stroke.spread * row(site.HELD),
        Mark.FINE: (has_breadth | (row(site.FINER) > 0)).astype(np.float32) - row(site.HELD),
        Course.LAID: (row(site.RANK) < share).astype(np.float32),
        Course.BREADTH: breadth,
        Course.TOLERANCE: _TOLERANCE[0] - _TOLERANCE[1] * care * care,
    }


def _direction(stroke: Stroke, rotation: Value) -> Rows:
    row, rotation = stroke.row, unit(rotation) * math.pi
    heading, slant = (
        row(site.DIRECTION) + rotation,
        [stroke.slant * f(stroke.slant_angle) for f in (np.cos, np.sin)],
    )
    pull = np.where(stroke.is_line, 0, row(site.PULL))
    pull_x, pull_y = (pull * (stroke.swirl * row(site.SWIRL + axis) + slant[axis]) for axis in range(2))
    cos, sin = np.cos(2 * heading), np.sin(2 * heading)
    drawn = np.arctan2(pull_y * cos - pull_x * sin, 1 + pull_x * cos + pull_y * sin) / 2
    turn = np.where(stroke.is_line, 0, (stroke.turn + _ASTRAY * stroke.astray) * stroke.free)
    # A line keeps to its contour.
    unheeded = {
        Course.SWIRL: stroke.swirl,
        Course.SLANT_X: slant[0],
        Course.SLANT_Y: slant[1],
        Course.CURL: stroke.curl,
    }
    return {name: np.where(stroke.is_line, 0, value) for name, value in unheeded.items()} | {
        Mark.COS: np.cos(heading + (drawn + turn)),
        Mark.SIN: np.sin(heading + (drawn + turn)),
        # A stroke that is turned off the edge no longer follows its curve, and half a turn mirrors it.
        Mark.BEND: row(site.BEND) * np.cos(rotation) * stroke.follow + _CURL * stroke.curl,
        Mark.ASTRAY: abs(stroke.astray) + 0.5 * abs(stroke.curl),
        Course.TURN_COS: np.cos(turn),
        Course.TURN_SIN: np.sin(turn),
        Course.FOLLOW: np.where(stroke.is_line, 1, stroke.follow),
    }


def _color(stroke: Stroke, rgb: list[Value]) -> Rows:
    """Changes are in proportion to the room that a colour has, so that none burns out."""
    row, rows = stroke.row, {Mark.RELIEF: stroke.relief, Mark.LOAD: stroke.load}
    accent = [row(site.ACCENT + channel) for channel in range(3)]
    grey, accent_grey = luminance(rgb), luminance(accent)
    # Strokes that differ in lightness alone look like camouflage, so their hues differ too.
    accent_hue = np.maximum(stroke.accent_hue, 0.45 * stroke.accent_light)
    boldness = stroke.amounts[Amount.STREAKS] * (1 - 0.6 * stroke.care) * (1 - row(site.PLAIN))
    for channel, level in enumerate(rgb):
        rows[Mark.COLOR + channel], rows[Mark.TONE + channel] = level, row(site.TONE + channel) * stroke.tone
        rows[Mark.STREAK + channel] = boldness * (
            1.7 * accent[channel] - accent_grey + row(site.PICKED + channel)
        )
        rows[Mark.SHIFT + channel] = (
            stroke.lighter * np.where(stroke.lighter > 0, 0.8 * (1 - level) * (0.3 + level), level)
            + (stroke.accent_light * accent_grey + accent_hue * (accent[channel] - accent_grey))
            + (stroke.richer * (level - grey) + stroke.warmer * grey * (1 - grey) * _WARM[channel])
        )
    return rows


def _rows(stroke: Stroke, outputs: Mapping[str, Value], levels: Memory) -> Rows:
    heed = stroke.amounts[Amount.MANNER] * (1 - stroke.row(site.PLAIN))
    for each in MANNER:
        amount = outputs[each.name]
        each.effect(stroke, clamp(np.where(np.isnan(amount), 0, amount), -1, 1) * heed)
    rows = {
        Mark.X: stroke.row(site.X),
        Mark.Y: stroke.row(site.Y),
        Mark.LAYER: stroke.layer.astype(np.float32),
    }
    rows |= {Mark.FROM: stroke.number(0), Mark.SPAN: stroke.number(1)}
    rows |= _size(stroke, outputs["plain scale"], levels) | _direction(stroke, outputs["plain rotation"])
    rows |= _color(stroke, [unit(outputs[f"plain {name}"]) for name in CHANNELS])
    outline = {Mark.COS: 1, Mark.SIN: 0, Mark.BEND: 0, Mark.SCALE: 1, Mark.WIDTH: 1, Mark.ASTRAY: 0}
    for name, value in (outline | {Mark.LENGTH: stroke.row(site.LENGTH)}).items():
        rows[name] = np.where(stroke.row(site.HELD) > 0, value, rows[name])
    return rows


def stroke_planner(target: Target) -> Kernel:
    """Return `plan_stroke(tables, first, layer, registers, slot, course)`, for that target's kernels.

    In each lane it takes a site, from `first` on, and the program's outputs, from `slot` on in the
    registers. It fills that column of `course`, whose rows are `Mark`'s and then `Course`'s.
    """

    @target.lanewise
    def shape(
        tables: tuple[Memory, ...],
        first: Symbol,
        layer: Symbol,
        registers: Memory,
        slot: Symbol,
        course: Memory,
    ) -> None:
        sites, levels, amounts = tables
        outputs = {name: registers[Lanes(at * target.tile + slot)] for at, name in enumerate(STROKE_OUTPUTS)}
        stroke = Stroke(lambda row: sites[row, Lanes(first)], layer, amounts, outputs["plain brush"])
        for row, value in _rows(stroke, outputs, levels).items():
            course[row, Lanes(slot)] = value

    choose = target.lanewise(choose_paint)

    @target.function
    def plan_stroke(
        tables: SiteTables,
        first: int,
        layer: int,
        registers: NDArray[np.float32],
        slot: int,
        course: NDArray[np.float32],
    ) -> None:
        shape((tables.sites, tables.levels, tables.amounts), first, layer, registers, slot, course)
        if tables.pairs.size:
            choose(tables.sites, first, slot, tables.amounts, tables.pairs, course)

    return plan_stroke
