"""A palette in the media that have no white: a drawing's pens, and a watercolour's washes."""

import dataclasses

import numpy as np

from ...imaging.oklab import levels
from ..photo.fields import Field, blur
from ..photo.resemblance import ramp
from ..settings.declarations import Settings
from .grading import luminance

# A pen is as dark as this if its paints allow, and is at most so many times as strong as the tint it draws.
_PEN_LEVEL, _STRONGEST = 0.3, 8
# A tint has a hue to go by only when it is darker than the lightest paint by between these.
_FAINT = 0.02, 0.1
# Washes are lighter and purer than their scene. This much less saturation, more contrast and less brightness
# bring the darkest of them back to their paints.
_WASH_SATURATION, _WASH_CONTRAST, _WASH_BRIGHTNESS = 0.8, 1.12, -0.08


def for_paints(settings: Settings, is_drawing: bool) -> Settings:
    """Return the settings with which a medium shows a palette's paints as they are."""
    if is_drawing:
        return dataclasses.replace(settings, saturation=settings.saturation or 1)
    if settings.placement != "washes":
        return settings
    return dataclasses.replace(
        settings,
        saturation=settings.saturation * _WASH_SATURATION,
        contrast=min(8, settings.contrast * _WASH_CONTRAST),
        brightness=max(-1, settings.brightness + _WASH_BRIGHTNESS),
    )


def pens(mixtures: Field, paints: tuple[str, ...], unit: float) -> Field:
    """Return, for a picture in mixtures of the paints, each mixture without its lightest paint.

    In a drawing the paper between the lines stands for that one. `unit` is the analysis's.
    """
    pure = levels(paints)
    darkest, lightest = pure.T[np.argsort(luminance(pure), kind="stable")[[0, -1]], :, None, None]
    tint = lightest - blur(mixtures, 1.5 * unit)
    depth = np.maximum(luminance(tint), 1e-3)
    room = (np.maximum(lightest, 1e-3) / np.maximum(tint, 1e-3)).min(axis=0)
    strength = np.minimum((luminance(lightest) - _PEN_LEVEL) / depth, room).clip(1, _STRONGEST)
    return darkest + ((lightest - strength * tint).clip(0, 1) - darkest) * ramp(depth, *_FAINT)
