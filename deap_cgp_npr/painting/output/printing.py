"""The size of a print."""

import re
from typing import NamedTuple

from ...errors import InputError

USUAL_DPI = 300
_MILLIMETERS = {"mm": 1, "cm": 10, "in": 25.4}


class Print(NamedTuple):
    """`millimeters` is the long side."""

    millimeters: float
    dpi: int

    @staticmethod
    def read(size: str, dpi: int | None) -> Print:
        found = re.fullmatch(r"\s*(\d*[.,]?\d+)\s*(mm|cm|in)\s*", size.lower())
        # A comma before three digits may mark thousands or a fraction.
        if not found or re.search(r",\d{3}\b", found[1]) or not float(found[1].replace(",", ".")):
            advice = "give the long side and its unit, as in 70cm or 24in"
            raise InputError(f"the print size is {size!r}; {advice}")
        return Print(float(found[1].replace(",", ".")) * _MILLIMETERS[found[2]], dpi or USUAL_DPI)

    @staticmethod
    def of_pixels(pixels: int, dpi: int) -> Print:
        return Print(pixels / dpi * 25.4, dpi)

    def pixels(self, most: int) -> int:
        pixels = round(self.millimeters / 25.4 * self.dpi)
        if not 1 <= pixels <= most:
            raise InputError(
                f"{self.millimeters / 10:g} cm at {self.dpi} dpi is {pixels:,} px, and a painting has "
                f"from 1 to {most:,}; lower the dpi or the print size"
            )
        return pixels
