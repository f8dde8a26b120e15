"""Refusing the settings that cannot show in what is to be made."""

from collections.abc import Sequence

from ..errors import InputError
from ..painting.plugins import PLACEMENTS, plugin, plugin_names
from ..painting.styles.style import Style

# The rest are about paint, colour and the surface.
_PLACING_LINES = "size strokes stroke_length placement passes coverage touches lines finish contours"
_SHOWN_BY_A_PEN = (*_PLACING_LINES.split(), "rotation", "levels", "focus", "manner")


def _no_colors_to_take(style: Style) -> str:
    if style.colors.paints:
        return "with a palette, which gives the only paints"
    return "where the photo keeps its own colours; it is for --like, --color-target or a style such as night"


def check_settings_show(names: Sequence[str], style: Style, pen: bool, film: bool) -> None:
    """`style` has the changes to those settings already."""
    placement = style.settings.placement
    owners = {
        setting: each
        for each in (plugin_names(PLACEMENTS) if names else ())
        for setting in plugin(PLACEMENTS, each).PLACEMENT.own_settings
    }
    for name in names:
        if pen and name not in _SHOWN_BY_A_PEN:
            reason = "with --pen, which draws lines of one width"
        elif film and name == "margin":
            reason = "in a film, which fills its frame"
        elif name == "pigments" and style.colors.paints:
            reason = "with a palette, which gives the paints"
        elif name == "color_strength" and not style.colors.samples:
            reason = _no_colors_to_take(style)
        elif name == "mix_paints" and not style.colors.paints:
            reason = "without a palette"
        # A pen draws the contours of any style.
        elif owners.get(name, placement) != placement and not (pen and name == "contours"):
            reason = f"in the placement {placement}, but only in {owners[name]}"
        else:
            continue
        raise InputError(f"the setting {name} does nothing {reason}; leave it out")
