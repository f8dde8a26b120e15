"""Sizes on paper: of a print, of the sheet that it lies on, and of a pen."""

import re
from typing import NamedTuple

from ...errors import InputError, check_whole

USUAL_DPI, USUAL_MARGIN = 300, 10
_MILLIMETERS = {"mm": 1, "cm": 10, "in": 25.4, '"': 25.4}
_LENGTH = r"""\s*(\d*[.,]?\d+)\s*(mm|cm|in|")?\s*"""
_A_SERIES = 1189, 841, 594, 420, 297, 210, 148, 105
_SHEETS = {"letter": (215.9, 279.4), "legal": (215.9, 355.6), "tabloid": (279.4, 431.8)}
_SHEETS |= {f"a{number}": (_A_SERIES[number + 1], _A_SERIES[number]) for number in range(7)}
# A pen's width as a share of the picture's long side: 0.4 mm on A4, and then its limits.
USUAL_PEN, _FINEST_PEN, _BROADEST_PEN = 0.0013, 1 / 6000, 1 / 50
# SVG's own.
_PIXELS_PER_INCH = 96

# Text with its unit, or millimetres.
type Length = str | float


def _millimeters(length: Length, unit: str | None = None) -> float | None:
    """Return None for what is no length. `unit` serves where it names none."""
    found = re.fullmatch(_LENGTH, str(length).lower())
    # A comma before three digits may mark thousands or a fraction.
    if not found or re.search(r",\d{3}\b", found[1]) or not (unit := found[2] or unit):
        return None
    return float(found[1].replace(",", ".")) * _MILLIMETERS[unit]


def _sheet(name: str) -> tuple[float, float]:
    """Return its short side and its long side."""
    text = str(name).strip().lower()
    if text in _SHEETS:
        return _SHEETS[text]
    first, _, second = text.replace("×", "x").partition("x")
    found = re.fullmatch(_LENGTH, second)
    if found and (one := _millimeters(first, found[2])) and (other := _millimeters(second)):
        return min(one, other), max(one, other)
    raise InputError(
        f"the paper is {name!r}; give A0 to A6, letter, legal, tabloid, or a size such as 30x40cm"
    )


class Print(NamedTuple):
    """`millimeters` is the picture's long side. It is centred on any `sheet`, a width and a height."""

    millimeters: float
    dpi: int
    sheet: tuple[float, float] | None = None

    @staticmethod
    def read(size: str, dpi: int | None) -> Print:
        if not (millimeters := _millimeters(size)):
            advice = "give the long side and its unit, as in 70cm or 24in"
            raise InputError(f"the print size is {size!r}; {advice}")
        return Print(millimeters, dpi or USUAL_DPI)

    @staticmethod
    def of_pixels(pixels: int, dpi: int) -> Print:
        return Print(pixels / dpi * 25.4, dpi)

    def in_pixels(self, millimeters: float) -> int:
        return round(millimeters / 25.4 * self.dpi)

    def pixels(self, most: int) -> int:
        """Return the picture's long side, if it and its sheet have from 1 to `most` pixels."""
        for millimeters in (max(self.sheet or [self.millimeters]), self.millimeters):
            if not 1 <= (pixels := self.in_pixels(millimeters)) <= most:
                raise InputError(
                    f"{millimeters / 10:g} cm at {self.dpi} dpi is {pixels:,} px, and a painting has "
                    f"from 1 to {most:,}; lower the dpi or the size on paper"
                )
        return pixels


class Paper:
    """What was asked for on paper, before the picture's shape is known. Each part may be None."""

    def __init__(
        self, paper: str | None, margin: Length | None, print_size: str | None, dpi: int | None
    ) -> None:
        check_whole("dpi", USUAL_DPI if dpi is None else dpi, 1, 10_000)
        self.dpi, self.sheet = dpi, None if paper is None else _sheet(paper)
        self.print = None if print_size is None else Print.read(print_size, dpi)
        if margin is not None and not self.sheet:
            raise InputError("a paper margin needs a paper, such as A4")
        millimeters = _millimeters(USUAL_MARGIN if margin is None else margin, "mm")
        if millimeters is None:
            raise InputError(f"the paper margin is {margin!r}; give a length such as 15mm, 1in or 0")
        if self.sheet and 2 * millimeters >= self.sheet[0]:
            raise InputError(f"a margin of {millimeters:g} mm leaves no room on the paper {paper}; lower it")
        self.margin = millimeters

    @property
    def sets_size(self) -> bool:
        return bool(self.sheet or self.print)

    def print_of(self, width: int, height: int, pixels: int) -> Print | None:
        """Return the print of a picture of that shape, whose long side is `pixels` unless this sets it."""
        if not self.sheet:
            return self.print or (Print.of_pixels(pixels, self.dpi) if self.dpi else None)
        short, long = (side - 2 * self.margin for side in self.sheet)
        most = min(long, short * max(width, height) / min(width, height))
        if self.print and self.print.millimeters > most + 1e-6:
            raise InputError(
                f"the print size does not fit the paper, whose margins leave {int(most)} mm for this picture"
            )
        sheet = (self.sheet[1], self.sheet[0]) if width > height else self.sheet
        return Print(self.print.millimeters if self.print else most, self.dpi or USUAL_DPI, sheet)


def pen_share(width: Length | None, pixels: int, paper: Print | None) -> float:
    """Return a pen's width as a share of the long side of an SVG, which is the print's or else `pixels`."""
    if width is None:
        return USUAL_PEN
    if not (millimeters := _millimeters(width, "mm")):
        raise InputError(f"the pen width is {width!r}; give millimetres, such as 0.5")
    side = (paper or Print.of_pixels(pixels, _PIXELS_PER_INCH)).millimeters
    if not _FINEST_PEN <= millimeters / side <= _BROADEST_PEN:
        limits = f"from {side * _FINEST_PEN:.2g} to {side * _BROADEST_PEN:.3g} mm"
        raise InputError(f"the pen width is {millimeters:g} mm; a picture of {side:.0f} mm takes {limits}")
    return millimeters / side
