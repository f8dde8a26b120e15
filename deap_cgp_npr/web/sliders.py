"""The page's plain sliders. Each runs from -1 to 1, and none moves a stroke, so that they answer at once."""

import dataclasses
from collections.abc import Callable
from typing import NamedTuple

from ..language.painting import OUTPUTS
from ..painting.layout.placement import placement_of
from ..painting.planning.vocabulary import from_formulas
from ..painting.settings.declarations import SETTINGS
from ..painting.styles.style import Style
from ..programs.formulas import formula_names


def _with(style: Style, **settings: float) -> Style:
    limits = {name: SETTINGS[name].limits or (0, 1) for name in settings}
    return style.changed(
        **{name: round(min(max(settings[name], low), high), 3) for name, (low, high) in limits.items()}  # type: ignore[arg-type]
    )


def _is_manner(style: Style) -> bool:
    return set(OUTPUTS).isdisjoint(formula_names(style.formulas))


def _fineness(style: Style, amount: float) -> Style:
    if not _is_manner(style):
        # Bakurov's genome has no say in this, so its strokes do move.
        return _with(style, stroke_length=style.settings.stroke_length * 0.55**amount)
    formulas = dict(line.split(" = ", 1) for line in style.formulas)
    placement = placement_of(style.settings)
    for name, offset in (placement.finer if amount > 0 else placement.looser).items():
        added = round(offset * abs(amount), 3)
        formulas[name] = f"add({added}, {formulas[name]})" if name in formulas else str(added)
    lines = [f"{name} = {text}" for name, text in formulas.items()]
    return dataclasses.replace(style, program=from_formulas(lines, style.language))


def _color(style: Style, amount: float) -> Style:
    return _with(style, vividness=style.settings.vividness * (1 + 0.8 * amount))


def _texture(style: Style, amount: float) -> Style:
    old, more = style.settings, max(amount, 0)
    return _with(
        style,
        relief=old.relief * (1 + 1.3 * more + 0.9 * min(amount, 0)),
        streaks=old.streaks * (1 + 0.7 * amount),
        grain=old.grain * (1 + 0.9 * min(amount, 0)) + 0.4 * more,
    )


def _boldness(style: Style, amount: float) -> Style:
    return _with(style, manner=style.settings.manner * (1 + 0.65 * amount))


class Slider(NamedTuple):
    label: str
    ends: tuple[str, str]
    move: Callable[[Style, float], Style]
    # Whether it would change anything in that style.
    suits: Callable[[Style], object]


SLIDERS = {
    "fineness": Slider("Strokes", ("Looser", "Finer"), _fineness, lambda style: True),
    "color": Slider(
        "Colour",
        ("Muted", "Vivid"),
        _color,
        lambda style: style.settings.saturation and not style.colors.paints,
    ),
    "texture": Slider(
        "Texture",
        ("Smooth", "Rough"),
        _texture,
        lambda style: style.settings.relief or style.settings.streaks or style.settings.surface != "none",
    ),
    "boldness": Slider(
        "Character", ("Subtle", "Bold"), _boldness, lambda style: style.formulas and _is_manner(style)
    ),
}
