"""What a program's outputs make of one stroke. An output of 0 changes nothing, to the last bit."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ...compiling import library  # noqa: F401  (teaches Symbols arctan2)
from ...compiling.memory import Lanes, row_numbers
from ...compiling.symbols import clamp
from ...compiling.target import CPU
from ...language.builtin import Value
from ...language.painting import CHANNELS, unit
from ..layout import sites as site
from ..layout.sites import BODY, LINE, TOUCH
from ..marks.atlas import LEVEL_ASPECT, LEVELS
from ..marks.medium import Amount, luminance
from ..marks.shape import Mark
from .split import STROKE_OUTPUTS

SMALLEST_SCALE = 0.35
_PLAIN_SCALE = (1 + SMALLEST_SCALE) / 2
# The rows that follow a mark's: whether it is laid, and how a long stroke finds its way.
Course = row_numbers("LAID SWIRL SLANT_X SLANT_Y TURN_COS TURN_SIN FOLLOW CURL BREADTH TOLERANCE", Mark.ROWS)


def _more(output: Value) -> Value:
    return np.maximum(output, 0)


def _less(output: Value) -> Value:
    """Return 1 for an output that is not negative, and 0 for -1."""
    return 1 + np.minimum(output, 0)


def _color_change(
    rgb: list[Value],
    accent: list[Value],
    say: Callable[[str], Value],
    here: Callable[[int], Value],
    is_line: Value,
) -> list[Value]:
    """Changes are in proportion to the room that a colour has, so that none burns out."""
    free, care, rank = map(here, (site.FREE, site.CARE, site.RANK))
    grey, accent_grey = luminance(rgb), luminance(accent)
    light = np.where(
        is_line, (0.35 * say("own_light") - 0.5) * (1.1 - 0.6 * rank), 0.2 * say("own_light") * free
    )
    tone = 2.2 * _more(say("own_tone")) * free
    # Strokes that differ in lightness alone look like camouflage, so their hues differ too.
    broken = np.maximum(2 * _more(say("broken")) * free, 0.45 * tone)
    vivid = 0.5 * _more(say("vivid")) + 0.08 * np.minimum(say("vivid"), 0)
    warmth = 0.3 * np.maximum(say("warmth"), care - 1) * free * grey * (1 - grey)
    return [
        light * np.where(light > 0, 0.8 * (1 - level) * (0.3 + level), level)
        + (tone * accent_grey + broken * (shade - accent_grey))
        + (vivid * (level - grey) + warmth * toward_warm)
        for level, shade, toward_warm in zip(rgb, accent, (0.8, -0.15, -1.3), strict=True)
    ]


@CPU.lanewise
def decide(
    sites: Any, first: Any, layer: Any, registers: Any, slot: Any, levels: Any, amounts: Any, course: Any
) -> None:
    """Fill columns of `course` from the sites from `first` on, and their outputs in the registers."""

    def output(name: str) -> Value:
        return registers[Lanes(STROKE_OUTPUTS.index(name) * CPU.tile + slot)]

    def say(name: str) -> Value:
        return clamp(np.where(np.isnan(output(name)), 0, output(name)), -1, 1) * heed

    def here(row: int) -> Value:
        return sites[row, Lanes(first)]

    heed = amounts[Amount.MANNER] * (1 - here(site.PLAIN))
    is_touch, is_line, is_traced = layer == TOUCH, layer == LINE, layer >= TOUCH
    calm, care, chance = here(site.CALM), here(site.CARE), here(site.CHANCE + 1)
    free = here(site.FREE)
    brushes = amounts[Amount.BRUSHES]
    brush = np.floor(clamp(unit(output("brush") + 0.55 * say("own_brush")) * brushes, 0, brushes - 1))
    # Past the last site, a lane may hold anything.
    shape = clamp(here(site.SHAPE), 0, levels.size(1).astype(np.float32) / LEVELS - brushes)
    brush = np.where(shape > 0, brushes - 1 + shape, brush)

    # A pass's strokes may always shrink, but grow only as far as they are free.
    longer, wider = say("own_length"), say("own_width")
    longer_now = np.where(longer > 0, longer * free, longer * np.where(layer == BODY, 0.5, 1 + 0 * longer))
    wider_now = np.where(wider > 0, wider * free, wider * np.where(layer == BODY, 0.8, 1.2 + 0 * wider))
    length = here(site.LENGTH) * np.exp(0.8 * longer_now)
    width = amounts[Amount.WIDTH] * np.exp(wider_now - 0.8 * longer_now)
    scale = SMALLEST_SCALE + (1 - SMALLEST_SCALE) * unit(output("scale"))
    # Touches and lines have sizes of their own, as shares of the long side.
    own_length = (
        here(site.LENGTH)
        * np.where(is_line, 0.075 * np.exp(0.5 * longer), 0.036 * np.exp(1.75 * longer))
        * (1 - 0.65 * care * care)
    )
    breadth = np.where(is_line, 0.0042 * np.exp(0.6 * wider), 0.0085 * np.exp(1.15 * wider)) * (
        1 + 0.25 * chance
    )
    breadth = np.minimum(breadth, (0.009 + 0.025 * calm) * (1 - 0.7 * care * care)) * np.sqrt(
        amounts[Amount.WIDTH]
    )
    own_length = np.maximum(own_length, 1.15 * breadth)
    aspect = levels[LEVEL_ASPECT, brush.astype(np.int32) * LEVELS]

    has_breadth, is_held = here(site.BREADTH) > 0, here(site.HELD) > 0
    # The plain scale gives such a stroke the length that it was planned with.
    scale = np.where(has_breadth, scale / _PLAIN_SCALE, scale)
    width = np.where(has_breadth, width * here(site.BREADTH) / (here(site.LENGTH) * scale) * aspect, width)

    laid = say("own_laid")
    share = np.where(layer == BODY, 0.12 + 0.88 * _less(laid), 0.06 + 0.94 * np.square(_less(laid)))
    # For touches, the output is how many times they cover the canvas.
    share = np.where(
        is_touch, 3.2 * _more(laid) / (own_length * breadth), np.where(is_line, _more(laid), share)
    )

    rotation = unit(output("rotation")) * math.pi
    heading = here(site.DIRECTION) + rotation
    swirl, slant, angle = (
        7 * np.square(_more(say("swirl"))),
        7 * np.square(_more(say("slant"))),
        math.pi * say("angle"),
    )
    slant_x, slant_y = slant * np.cos(1.2 * angle), slant * np.sin(1.2 * angle)
    pull = np.where(is_line, 0, here(site.PULL))
    pull_x, pull_y = (
        pull * (swirl * here(site.SWIRL) + slant_x),
        pull * (swirl * here(site.SWIRL + 1) + slant_y),
    )
    cos, sin = np.cos(2 * heading), np.sin(2 * heading)
    drawn = np.arctan2(pull_y * cos - pull_x * sin, 1 + pull_x * cos + pull_y * sin) / 2
    is_crossing = abs(here(site.CHANCE + 2)) < say("cross") - 0.45
    astray = np.square(_more(say("scatter"))) * chance + np.where(is_crossing, 1, 0 * chance)
    turn = np.where(is_line, 0, (0.8 * say("turn") + 1.4 * astray) * free)
    follow, curl = (
        _less(say("curve")),
        np.square(_more(say("curve")))
        * free
        * np.where(chance * here(site.CHANCE + 2) > 0, 1, 0 * chance - 1),
    )
    # A stroke that is turned off the edge no longer follows its curve, and half a turn mirrors it.
    bend = here(site.BEND) * np.cos(rotation) * follow + 0.35 * curl

    rgb = [unit(output(name)) for name in CHANNELS]
    accent = [here(site.ACCENT + channel) for channel in range(3)]
    shift = _color_change(rgb, accent, say, here, is_line)
    boldness = amounts[Amount.STREAKS] * (1 - 0.6 * care) * (1 - here(site.PLAIN))
    streak = [
        boldness * (1.7 * accent[channel] - luminance(accent) + here(site.PICKED + channel))
        for channel in range(3)
    ]
    rows = {
        Mark.X: here(site.X),
        Mark.Y: here(site.Y),
        Mark.COS: np.cos(heading + (drawn + turn)),
        Mark.SIN: np.sin(heading + (drawn + turn)),
        Mark.LENGTH: np.where(is_traced, own_length, length),
        Mark.BEND: bend,
        Mark.FROM: 0 * calm,
        Mark.SPAN: 0 * calm + 1,
        Mark.SCALE: np.where(is_traced, 1, scale),
        Mark.WIDTH: np.where(is_traced, breadth / own_length * aspect, width),
        Mark.BRUSH: brush,
        Mark.LAYER: layer.astype(np.float32),
        Mark.RELIEF: amounts[Amount.RELIEF]
        * (_less(say("relief")) + 1.1 * _more(say("relief")) * (1 - 0.7 * care)),
        Mark.LOAD: amounts[Amount.LOAD]
        * (1 - here(site.FAINT))
        * np.exp(np.where(say("own_opacity") > 0, 0.3, 0 * calm + 0.9) * say("own_opacity")),
        **{Mark.TONE + channel: here(site.TONE + channel) * _less(say("own_tone")) for channel in range(3)},
        **{Mark.SHIFT + channel: shift[channel] for channel in range(3)},
        **{Mark.COLOR + channel: rgb[channel] for channel in range(3)},
        **{Mark.STREAK + channel: streak[channel] for channel in range(3)},
        Mark.SPREAD: wider * (0.3 + 1.7 * free) * here(site.HELD),
        Mark.FINE: has_breadth.astype(np.float32) - here(site.HELD),
        Mark.ASTRAY: abs(astray) + 0.5 * abs(curl),
        Course.LAID: (here(site.RANK) < share).astype(np.float32),
        Course.SWIRL: np.where(is_line, 0, swirl),
        Course.SLANT_X: np.where(is_line, 0, slant_x),
        Course.SLANT_Y: np.where(is_line, 0, slant_y),
        Course.TURN_COS: np.cos(turn),
        Course.TURN_SIN: np.sin(turn),
        Course.FOLLOW: np.where(is_line, 1, follow),
        Course.CURL: np.where(is_line, 0, curl),
        Course.BREADTH: breadth,
        Course.TOLERANCE: 0.08 - 0.05 * care * care,
    }
    outline = {Mark.COS: 1, Mark.SIN: 0, Mark.BEND: 0, Mark.SCALE: 1, Mark.WIDTH: 1, Mark.ASTRAY: 0}
    for row, value in (outline | {Mark.LENGTH: here(site.LENGTH)}).items():
        rows[row] = np.where(is_held, value, rows[row])
    for row, value in rows.items():
        course[row, Lanes(slot)] = value
