"""Bringing earlier releases' styles up to date. The names here are those releases', for good."""

import re

from ...documents import Document, plain_name
from ...errors import InputError
from ...programs.formulas import formula_names

# Values that change nothing. Version 1's six outputs make no manner.
SETTINGS_SINCE_VERSION_1 = {"manner": 1, "contours": 1, "surface": "none"} | dict.fromkeys(
    ("touches", "lines", "finish", "smudge", "margin", "streaks", "grain", "pigments", "levels", "keep_grey"),
    0,
)
SETTINGS_SINCE_VERSION_3 = {"color_strength": 1, "mix_paints": 0}
_OUTPUTS = ("scale", "rotation", "brush", "red", "green", "blue")


def _unused(lines: list[str]) -> str | None:
    """Return a step that no formula reads, which version 1 allowed."""
    used = {word for line in lines for word in re.findall(r"\w+", line.partition("=")[2])}
    return next((name for name in formula_names(lines) if name not in (*_OUTPUTS, *used)), None)


def style_from_version_1(style: Document) -> Document:
    lines = style["formulas"]
    if not (isinstance(lines, list) and all(isinstance(line, str) for line in lines)):
        raise InputError("formulas must be a list of text")
    names = formula_names(lines)
    if missing := [name for name in _OUTPUTS if name not in names]:
        raise InputError(f"there is no formula for {missing[0]}")
    while unused := _unused(lines):
        lines = [line for line in lines if formula_names([line]) != [unused]]
    # A name that someone gave to a step may now be that of a terminal or an output.
    for name in set(names) - set(_OUTPUTS):
        if not re.fullmatch(r"t\d+", name):
            lines = [re.sub(rf"\b{re.escape(name)}\b(?!\s*\()", f"own_{name}", line) for line in lines]
    settings = {**style["settings"], **SETTINGS_SINCE_VERSION_1}
    return style | {"formulas": lines, "settings": settings, "colors": {}}


def style_from_version_2(style: Document) -> Document:
    return style | {"settings": {"vividness": 1} | style["settings"]}


def style_from_version_3(style: Document) -> Document:
    """Return the style with the later settings, and any step called `face`, now a terminal, renamed."""
    if isinstance(style.get("settings"), dict):
        style = style | {"settings": SETTINGS_SINCE_VERSION_3 | style["settings"]}
    lines = style.get("formulas")
    if not (isinstance(lines, list) and all(isinstance(line, str) for line in lines)):
        return style
    if "face" not in map(plain_name, formula_names(lines)):
        return style
    prefix = "own_"
    while any(f"{prefix}face" in line.lower() for line in lines):
        prefix += "own_"
    return style | {"formulas": [re.sub(r"(?i)\b(?=face\b(?!\s*\())", prefix, line) for line in lines]}
