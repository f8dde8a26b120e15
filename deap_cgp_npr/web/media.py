"""The bundled styles as the page offers them, and the searches that can begin from a style."""

import dataclasses
import functools
from typing import NamedTuple

from ..documents import Document
from ..painting.settings.declarations import Settings
from ..painting.settings.preset import preset_names, read_preset
from ..painting.styles.catalog import about, style_names
from ..painting.styles.style import FORMAT, Style

# Plenty for a screen. A download is painted at its own size.
_OUTPUT_SIZE = 2048
_REACH, _BRUSHWORK_TOLERANCE = 2.8, 0.16
# Where a person chooses, only what has lost the photo need be kept from them.
_BY_EYE = {"forms": 1.0, "hues": 1.5, "weakness": 0.8}
_MEDIA = ("oil", "watercolor", "pastel", "ink", "pencil", "charcoal", "pointillist", "thesis")


class Bundled(NamedTuple):
    style: Style
    parts: tuple[bytes, list[str]]
    name: str
    about: str
    shelf: str


def medium_title(medium: str) -> str:
    return {"watercolor": "Watercolour"}.get(medium, medium.capitalize())


def parts_of(style: Style) -> tuple[bytes, list[str]]:
    """Return the file of all but its formulas, which its variations share, and its formulas."""
    document = style.document()
    return FORMAT.encode(document | {"formulas": []}), document["formulas"]


@functools.cache
def bundled() -> list[Bundled]:
    found = []
    for name in sorted(style_names(), key=lambda name: _MEDIA.index(name) if name in _MEDIA else -1):
        style = Style.bundled(name)
        shelf = "media" if name in preset_names() else "masters" if style.colors.samples else "brushwork"
        found.append(Bundled(style, parts_of(style), medium_title(name), about(name), shelf))
    return found


@functools.cache
def _presets() -> dict[str, Settings]:
    return {name: Settings.of(read_preset(name)["settings"]) for name in preset_names()}


def medium_of(style: Style) -> str:
    """Return the preset whose settings are most like the style's."""

    def differences(name: str) -> tuple[bool, int]:
        own, theirs = vars(style.settings), vars(_presets()[name])
        return own["paint"] != theirs["paint"], sum(own[each] != theirs[each] for each in own)

    return min(_presets(), key=differences)


def exploring(style: Style | None = None, like: bool = False) -> Document:
    """Return the options of a search for new manners, with the style's settings, brushes and paints."""
    if style is None or (like and medium_of(style) == "thesis"):
        return {"preset": "oil", "output_size": _OUTPUT_SIZE}
    options = dataclasses.asdict(style.settings) | {
        "preset": medium_of(style),
        "output_size": _OUTPUT_SIZE,
        "brushes": [brush.to_json() for brush in style.brushes],
        "palette": list(style.colors.paints) or None,
        "seed": style.seed,
        "manner": 1,
    }
    # Imitation works at a size of its own.
    return options | {"size": None} if like else options


def _starting(style: Style) -> Document:
    """Return the options of a job whose first individual paints as the style does."""
    return {"preset": medium_of(style), "output_size": _OUTPUT_SIZE, "start": style.document()}


def varying(style: Style) -> Document:
    return _starting(style) | {"tolerances": _BY_EYE}


def refining(style: Style) -> Document:
    return _starting(style) | {"reach": _REACH, "tolerances": {"brushwork": _BRUSHWORK_TOLERANCE}}
