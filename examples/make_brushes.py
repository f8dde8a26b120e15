"""Draw the bundled brushes: python examples/make_brushes.py [FOLDER]

Each is a stroke from left to right, dark on white. u runs along it from 0 to 1, and v across it
from -1 to 1. The painter also reads darkness as the paint's thickness, which it can light.
"""

import sys
import zlib
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from scipy import ndimage

LENGTH = 1536
Field = Any


class Sheet:
    """The coordinates and the randomness for one brush."""

    def __init__(self, name: str, aspect: float) -> None:
        self.random = np.random.RandomState(zlib.crc32(name.encode()))
        self.shape = (round(LENGTH / aspect), LENGTH)
        self.v, self.u = np.meshgrid(
            np.linspace(-1, 1, self.shape[0]), np.linspace(0, 1, LENGTH), indexing="ij"
        )

    def noise(self, along: float, across: float, v: Field = None) -> Field:
        """Return smooth noise of spread 1 with about that many bumps each way, flowing along `v`."""
        knots = self.random.normal(size=(int(2 * across) + 4, int(along) + 4))
        places = [((self.v if v is None else v) + 2) * across / 2 + 1, self.u * along + 1]
        return ndimage.map_coordinates(knots, places, order=3, mode="reflect")

    def tooth(self, grains: int) -> Field:
        """Return the grain of paper or canvas."""
        across = grains * self.shape[0] / LENGTH
        return 0.8 * self.noise(grains, across) + 0.5 * self.noise(2.3 * grains, 2.3 * across)

    def across(self, half_width: Field, sway: float) -> Field:
        """Return v for a stroke that sways, scaled so that its edges are at ±1."""
        middle = sway * self.noise(2.5, 0)
        return (self.v - middle) / np.maximum(half_width * (0.86 + 0.035 * self.noise(5, 1.5)), 1e-3)

    def bristles(self, v: Field) -> Field:
        """Return the furrows that hairs leave, in clumps and singly."""
        return 0.6 * self.noise(2, 8, v) + 0.55 * self.noise(3, 22, v) + 0.4 * self.noise(6, 70, v)


def ramp(value: Field, low: float, high: float) -> Field:
    share = np.clip((value - low) / (high - low), 0, 1)
    return share * share * (3 - 2 * share)


def rounded(distance: Field, radius: float) -> Field:
    """Return the half width of a round end at that distance from its tip."""
    return np.sqrt(1 - (1 - np.clip(distance / radius, 0, 1)) ** 2)


def bristle(sheet: Sheet, nose: float, taper: float, fray: float, dryness: float = 0.0) -> Field:
    """Return a stroke that lands with a round `nose`, narrows by `taper` and lifts off over `fray`."""
    u = sheet.u
    v = sheet.across(rounded(u - 0.01, nose) * (1 - taper * ramp(u, 0.3, 1.1)), sway=0.05)
    hairs = sheet.bristles(v)
    # The outer hairs leave the canvas first.
    end = 0.97 - fray * (0.45 - 0.22 * hairs + 0.4 * v**2).clip(0, 2)
    start = 0.025 + 0.006 * hairs
    body = ramp(1 - abs(v) + 0.035 * hairs, 0, 0.035) * ramp(u - start, 0, 0.006) * ramp(end - u, 0, 0.03)
    load = 2.6 - 2.2 * u - dryness + 0.9 * hairs + 0.45 * sheet.tooth(110)
    # Paint is pushed up where the brush lands and along its edges.
    ridges = 0.06 * ramp(u, 0.2, 0.04) + 0.04 * ramp(abs(v), 0.6, 0.9)
    return body * ramp(load, -1.3, -0.6) * (0.88 + 0.05 * hairs + ridges)


def knife(sheet: Sheet, slant: float, taper: float) -> Field:
    """Return a flat slab with raised edges, which breaks up on the canvas as the paint runs out."""
    u = sheet.u
    v = sheet.across(rounded(u, 0.03) * (1 - taper * u), sway=0.025)
    start = 0.03 + slant * (v + 1).clip(0, 2) / 2 + 0.005 * sheet.noise(0, 9)
    body = ramp(1 - abs(v) + 0.015 * sheet.noise(30, 3), 0, 0.02) * ramp(u - start, 0, 0.004)
    load = (0.86 - u) * 11 + 0.8 * sheet.noise(4, 7, v) + 0.5 * sheet.noise(18, 12) + 0.35 * sheet.tooth(90)
    scrapes = 0.025 * sheet.noise(2, 6, v) + 0.05 * ramp(sheet.noise(2, 45, v), 0.9, 1.8)
    ridges = 0.1 * ramp(v, 0.65, 0.9) + 0.1 * ramp(u - start, 0.06, 0.01)
    return body * ramp(load, -0.1, 0.15) * ramp(u, 1, 0.98) * (0.89 + scrapes + ridges)


def wash(sheet: Sheet) -> Field:
    """Return a thin pool whose pigment has crept to its edge and settled in the paper."""
    shore = 0.85 - (abs(2 * sheet.u - 1) ** 3 + abs(sheet.v) ** 2.4) ** 0.4
    shore += 0.05 * sheet.noise(5, 3) + 0.018 * sheet.noise(22, 11) + 0.005 * sheet.tooth(100)
    pigment = 0.42 + 0.09 * sheet.noise(3, 2) + 0.04 * sheet.noise(11, 6) + 0.025 * sheet.tooth(170)
    return ramp(shore, 0, 0.008) * (pigment + 0.33 * np.exp(-shore.clip(0) / 0.035))


def stick(sheet: Sheet, grains: int, pressure: float, nose: float) -> Field:
    """Return a dry stick's mark, which reaches into the paper's tooth only where it is pressed."""
    v = sheet.across(rounded(sheet.u, nose) * rounded(1 - sheet.u, 2 * nose), sway=0.07)
    force = pressure * (1 - 0.5 * sheet.u) + 0.45 * sheet.noise(3, 12, v) - 3.2 * abs(v).clip(0, 2) ** 3
    return ramp(force + sheet.tooth(grains), -0.7, 1.1) * ramp(abs(v), 1.2, 0.95)


def dab(sheet: Sheet) -> Field:
    """Return the blob of a loaded brush pressed down once."""
    v = sheet.across(rounded(sheet.u - 0.02, 0.4) * rounded(0.98 - sheet.u, 0.56), sway=0.02)
    hairs = sheet.bristles(0.5 * v.clip(-2, 2) + 0.5 * sheet.v)
    body = ramp(1 - abs(v) + 0.09 * hairs * sheet.u, 0, 0.03) * ramp(0.48 - abs(sheet.u - 0.5), 0, 0.002)
    return body * (0.88 + 0.045 * hairs + 0.08 * ramp(abs(v), 0.6, 0.95))


def fan(sheet: Sheet) -> Field:
    """Return separate hairs that spread from one end."""
    v = sheet.across(0.3 + 0.7 * sheet.u, sway=0.03)
    hairs = sheet.bristles(v)
    reach = ramp(0.92 + 0.04 * hairs - 0.15 * v**2 - sheet.u, 0, 0.1) * ramp(
        sheet.u - 0.04 * v**2, 0.01, 0.04
    )
    return (
        ramp(1 - abs(v), 0, 0.06)
        * reach
        * ramp(hairs + 1.6 - 2.2 * sheet.u, -0.5, 0.4)
        * (0.9 + 0.05 * hairs)
    )


def loaded(sheet: Sheet, nose: float, taper: float, fray: float, dryness: float = 0.0) -> Field:
    """Return a stroke of wet paint, which runs out along its bristles' tracks and nowhere else."""
    u = sheet.u
    v = sheet.across(rounded(u - 0.01, nose) * (1 - taper * ramp(u, 0.3, 1.1)), sway=0.05)
    hairs = sheet.bristles(v) + 0.25 * sheet.noise(14, 130, v)
    end = 0.98 - fray * (0.45 - 0.26 * hairs + 0.45 * v**2).clip(0, 2)
    sides = 1 - abs(v) + 0.06 * hairs * (0.4 + u) + 0.012 * sheet.noise(45, 9)
    body = ramp(sides, 0, 0.09) * ramp(u - 0.025 - 0.007 * hairs, 0, 0.014) * ramp(end - u, 0, 0.09)
    load = 3.2 - 2.2 * u - dryness + 0.9 * hairs + 0.3 * sheet.noise(30, 100, v)
    return body * ramp(load, -1.2, 0.4) * (0.93 + 0.025 * hairs + 0.04 * ramp(u, 0.2, 0.04))


def slab(sheet: Sheet) -> Field:
    """Return a knife's smear, with one clean edge and one that is dragged."""
    u = sheet.u
    v = sheet.across(rounded(u, 0.04) * (1 - 0.15 * u), sway=0.025)
    drags = 0.7 * sheet.noise(3, 7, v) + 0.4 * sheet.noise(6, 30, v) + 0.2 * sheet.noise(30, 70, v)
    start = 0.03 + 0.06 * (v + 1).clip(0, 2) + 0.005 * sheet.noise(0, 9)
    body = ramp(1 - v, 0, 0.02) * ramp(1 + v + 0.05 * drags, 0, 0.1) * ramp(u - start, 0, 0.006)
    return (
        body
        * ramp((0.87 - u) * 14 + drags, -0.3, 0.5)
        * ramp(u, 1, 0.98)
        * (0.93 + 0.07 * ramp(v, 0.7, 0.95))
    )


def spot(sheet: Sheet) -> Field:
    """Return the touch of a small, soft brush."""
    radius = np.hypot(2 * sheet.u - 1, sheet.v) + 0.035 * sheet.noise(3, 3) + 0.02 * sheet.noise(3, 16)
    return ramp(radius, 0.96, 0.72)


def line(sheet: Sheet, start: float, end: float, softness: float, unevenness: float) -> Field:
    """Return a drawn line that swells over `start` and lifts off over `end`. Any grain is the paper's."""
    u = sheet.u
    pressure = np.sqrt(ramp(u, 0, start) * ramp(u, 1, 1 - end)) * (1 + 0.06 * sheet.noise(7, 0))
    v = sheet.across(0.12 + 0.95 * pressure, sway=0.04)
    body = ramp(1 - abs(v), 0, softness) * ramp(0.5 - abs(u - 0.5), 0, 0.012)
    return body * (
        1 - unevenness * (1.2 - pressure + 0.3 * sheet.noise(3, 7, v) + 0.15 * sheet.noise(9, 0)).clip(0, 2)
    )


def stump(sheet: Sheet) -> Field:
    """Return a rubbed patch with no edge at all."""
    radius = np.hypot(2 * sheet.u - 1, sheet.v)
    return ramp(radius, 1, 0.1) * (0.85 + 0.1 * sheet.noise(2, 11))


# Name: how many times longer than wide, and the drawing.
BRUSHES: dict[str, tuple[float, Any]] = {
    "flat-bristle": (2.8, lambda sheet: bristle(sheet, nose=0.05, taper=0.1, fray=0.16)),
    "flat-worn": (2.8, lambda sheet: bristle(sheet, nose=0.09, taper=0.15, fray=0.3, dryness=0.5)),
    "filbert": (2.8, lambda sheet: bristle(sheet, nose=0.2, taper=0.25, fray=0.18)),
    "round-bristle": (3.2, lambda sheet: bristle(sheet, nose=0.16, taper=0.5, fray=0.22)),
    "round-pointed": (3.4, lambda sheet: bristle(sheet, nose=0.3, taper=0.88, fray=0.08)),
    "dry-brush": (3.0, lambda sheet: bristle(sheet, nose=0.07, taper=0.1, fray=0.25, dryness=2.3)),
    "fan": (2.2, fan),
    "palette-knife": (2.6, lambda sheet: knife(sheet, slant=0.12, taper=0.15)),
    "knife-edge": (4.5, lambda sheet: knife(sheet, slant=0.3, taper=0.6)),
    "wash": (2.0, wash),
    "charcoal": (5.0, lambda sheet: stick(sheet, grains=200, pressure=1.9, nose=0.08)),
    "chalk": (3.0, lambda sheet: stick(sheet, grains=120, pressure=1.1, nose=0.04)),
    "dab": (1.5, dab),
    "wet-knife": (2.6, slab),
    "wet-flat": (2.8, lambda sheet: loaded(sheet, nose=0.05, taper=0.1, fray=0.16)),
    "wet-worn": (2.8, lambda sheet: loaded(sheet, nose=0.09, taper=0.15, fray=0.3, dryness=0.8)),
    "wet-filbert": (2.8, lambda sheet: loaded(sheet, nose=0.2, taper=0.25, fray=0.18)),
    "wet-round": (3.2, lambda sheet: loaded(sheet, nose=0.16, taper=0.5, fray=0.22)),
    "wet-pointed": (3.4, lambda sheet: loaded(sheet, nose=0.3, taper=0.85, fray=0.08)),
    "spot": (1.0, spot),
    "nib": (8.0, lambda sheet: line(sheet, start=0.14, end=0.4, softness=0.15, unevenness=0)),
    "graphite": (8.0, lambda sheet: line(sheet, start=0.1, end=0.35, softness=0.6, unevenness=0.45)),
    "stick": (4.0, lambda sheet: line(sheet, start=0.04, end=0.16, softness=0.45, unevenness=0.5)),
    "stump": (2.2, stump),
}


def draw(name: str) -> Image.Image:
    aspect, drawing = BRUSHES[name]
    paint = np.rint(255 * drawing(Sheet(name, aspect)).clip(0, 1)).astype(np.uint8)
    return Image.fromarray(255 - paint).crop(Image.fromarray(paint).getbbox())


if __name__ == "__main__":
    folder = Path(sys.argv[1] if len(sys.argv) > 1 else "brushes")
    folder.mkdir(exist_ok=True)
    for brush in BRUSHES:
        draw(brush).save(folder / f"{brush}.png", optimize=True)
