"""The settings as keywords, for editors and type checkers. `declarations.py` declares and explains them."""

from collections.abc import Sequence
from typing import TypedDict


class SettingKeywords(TypedDict, total=False):
    """All but the three that `Painter` also takes by position. None keeps a setting as it is."""

    placement: str | None
    passes: Sequence[Sequence[float]] | str | None
    coverage: float | None
    touches: float | None
    lines: float | None
    finish: float | None
    contours: float | None
    smudge: float | None
    margin: float | None
    read_photo: str | None
    rotation: str | None
    paint: str | None
    canvas: str | None
    relief: float | None
    streaks: float | None
    surface: str | None
    grain: float | None
    pigments: int | None
    mix_paints: int | None
    tone: float | None
    tint: float | None
    width: float | None
    load: float | None
    saturation: float | None
    vividness: float | None
    contrast: float | None
    brightness: float | None
    color_strength: float | None
    levels: float | None
    keep_grey: int | None
    focus: float | None
    manner: float | None


class AllSettingKeywords(SettingKeywords, total=False):
    size: int | None
    strokes: int | None
    stroke_length: float | None
