"""A plain NumPy painter: one stroke at a time, with the whole program run at every pixel.

It takes from the real one only what no program changes: the terminals, the sites and the brushes.
"""

import math

import numpy as np
from naive import clamp, run_genome

from deap_cgp_npr.painting.layout import sites as site
from deap_cgp_npr.painting.layout.sites import TOUCH
from deap_cgp_npr.painting.marks.atlas import _pyramid
from deap_cgp_npr.painting.marks.paint import paint_named
from deap_cgp_npr.painting.marks.shape import Mark

OPACITY, CANVAS = 2, slice(6, 9)


def bakurov(preset):
    return {"based_on": preset, "search": {"genome": "bakurov", "nodes": 100}}


class NaivePainter:
    def __init__(self, painter):
        self.easel, self.settings = painter._easel, painter._easel.settings
        self.terminals = self.easel.terminals.values[: painter.grid.terminals]
        self.height, self.width = self.terminals.shape[1:]

    def footprint(self, genome, place):
        """Return the rows and columns that a stroke paints, its opacity and shade, and its terminals."""
        x, y = place[site.X] * self.width, place[site.Y] * self.height
        at_center = self.terminals[:, int(y), int(x)]
        scale, rotation, choice = (clamp(v[0]) for v in run_genome(genome, at_center[:, None], slice(3)))
        brush = self.easel.recipe.brushes[
            min(int(choice * len(self.easel.recipe.brushes)), len(self.easel.recipe.brushes) - 1)
        ]
        length = place[site.LENGTH] * self.settings.size * (0.35 + 0.65 * scale)
        levels = _pyramid(brush, paint_named(self.settings.paint).texture(self.settings))
        level = next((each for each in levels if each.shape[1] - 2 >= length), levels[-1])
        texels = np.ascontiguousarray(level[1:-1, 1:-1]).view(np.uint8).reshape(len(level) - 2, -1, 4)

        angle = place[site.DIRECTION] + rotation * math.pi
        rows, columns = np.mgrid[
            max(0, int(y - length)) : min(self.height, int(y + length) + 1),
            max(0, int(x - length)) : min(self.width, int(x + length) + 1),
        ]
        offsets = (columns + 0.5 - x + 1j * (rows + 0.5 - y)) * np.exp(-1j * angle) / (length / 2)
        u = offsets.real
        v = offsets.imag - place[site.BEND] * math.cos(rotation * math.pi) * u**2
        v = v * brush.opacity.width / brush.opacity.height / self.settings.width
        inside = (abs(u) < 1) & (abs(v) < 1)
        found = texels[
            *(
                # A stroke along an axis has pixels just between two texels, where float32's rounding decides.
                ((each[inside].astype(np.float32) + 1) * np.float32(size / 2) + 1).astype(int).clip(1, size)
                - 1
                for each, size in zip((v, u), texels.shape, strict=False)
            )
        ].astype(np.float32)
        slope = (found[:, 1] - 128 + 1j * (found[:, 2] - 128)) / 127 * np.exp(1j * angle)
        shade = (
            self.settings.relief * (0.6 * slope.real + 0.8 * slope.imag)
            + place[site.TONE : site.TONE + 3, None]
        )
        wet = found[:, 0] > 0
        return rows[inside][wet], columns[inside][wet], found[wet, 0] / 255, shade[:, wet], at_center

    def places(self, painted):
        """Yield each stroke's site; the caller marks `painted` in between."""
        if self.settings.placement == "passes":
            for layer, sites in self.easel.layout.groups:
                # Only a manner lays touches and lines.
                yield from sites.T if layer < TOUCH else ()
            return
        cells, order = self.easel.layout.groups[0][1], self.easel.layout.coverage.order
        flat, count = painted.reshape(-1), 0
        for pixel in order:
            if count == self.settings.strokes or flat.mean() >= self.settings.coverage:
                return
            if self.settings.placement == "next":
                pixel = (pixel + np.argmin(np.roll(flat, -pixel))) % len(flat)
            if self.settings.placement != "skip" or not flat[pixel]:
                flat[pixel], count = True, count + 1
                yield cells[:, pixel]

    def paint(self, genome):
        canvas, painted = self.terminals[CANVAS].copy(), np.zeros((self.height, self.width), bool)
        for place in self.places(painted):
            rows, columns, opacity, shade, at_center = self.footprint(genome, place)
            painted[rows, columns] = True
            inputs = self.terminals[:, rows, columns]
            if self.settings.read_photo == "center":
                inputs[:] = at_center[:, None]
            inputs[OPACITY], inputs[CANVAS] = opacity, canvas[:, rows, columns]
            color = clamp(np.array(run_genome(genome, inputs, slice(3, 6))))
            grey, medium = np.array([0.299, 0.587, 0.114]) @ color, self.settings
            color = clamp(
                (grey + (color - grey) * medium.saturation - 0.5) * medium.contrast + 0.5 + medium.brightness
            )
            color = clamp(color + shade * np.array([[1.1], [1.0], [0.8]]) * (0.35 + 0.55 * color))
            old, cover = canvas[:, rows, columns], opacity * medium.load
            if medium.paint == "blend":
                color = old + (color - old) * np.minimum(cover, 1)
            elif medium.paint == "glaze":
                color = clamp(old + (np.minimum(old, color) - old) * cover)
            canvas[:, rows, columns] = color
        return np.floor(np.moveaxis(canvas, 0, 2) * 255 + 0.5).astype(np.uint8)


def paint_marks(painter, genome):
    """Paint the marks that the real planner lists, each over the whole canvas, in blending paint."""
    easel = painter._easel
    plan = easel.plan(painter.key(genome))[1]
    canvas, (rows, columns) = (
        easel.terminals.values[CANVAS].astype(float),
        np.indices((easel.height, easel.width)),
    )
    for mark in plan.table.T[: plan.count].astype(float):
        brush, span = easel.recipe.brushes[int(mark[Mark.BRUSH])], mark[Mark.SPAN]
        length = mark[Mark.LENGTH] * mark[Mark.SCALE] * easel.settings.size
        levels = _pyramid(brush, paint_named(easel.settings.paint).texture(easel.settings))
        level = next((each for each in levels if each.shape[1] - 2 >= length / span), levels[-1])
        texels = np.ascontiguousarray(level[1:-1, 1:-1]).view(np.uint8).reshape(len(level) - 2, -1, 4)
        direction = complex(mark[Mark.COS], mark[Mark.SIN])
        offsets = columns + 0.5 - mark[Mark.X] * easel.width + 1j * (rows + 0.5 - mark[Mark.Y] * easel.height)
        offsets = offsets / direction / (length / 2)
        u = offsets.real
        v = (offsets.imag - mark[Mark.BEND] * u**2) * span / mark[Mark.WIDTH]
        v *= brush.opacity.width / brush.opacity.height
        inside = (abs(u) < 1) & (abs(v) < 1)
        shares = (v[inside] + 1) / 2, mark[Mark.FROM] + span * (u[inside] + 1) / 2
        found = texels[
            *(
                (each * size).astype(int).clip(0, size - 1)
                for each, size in zip(shares, texels.shape, strict=False)
            )
        ].astype(float)
        slope = (found[:, 1] - 128 + 1j * (found[:, 2] - 128)) / 127 * direction
        tone, shift, color = (mark[row : row + 3, None] for row in (Mark.TONE, Mark.SHIFT, Mark.COLOR))
        shade, color = mark[Mark.RELIEF] * (0.6 * slope.real + 0.8 * slope.imag) + tone, clamp(color + shift)
        color = clamp(color + shade * np.array([[1.1], [1.0], [0.8]]) * (0.35 + 0.55 * color))
        canvas[:, inside] += (color - canvas[:, inside]) * np.minimum(found[:, 0] / 255 * mark[Mark.LOAD], 1)
    return np.floor(np.moveaxis(canvas, 0, 2) * 255 + 0.5).astype(np.uint8)
