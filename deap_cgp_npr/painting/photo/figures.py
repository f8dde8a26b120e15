"""Where people are, beyond their faces: their hair and their bare limbs."""

import numpy as np

from .analysis import Analysis
from .faces import around_each, feature_zones, from_oval, on_cheeks
from .fields import Field, blur, smooth_within_edges
from .resemblance import ramp, resemblance

# In widths of a face: how far to each side and how far down its owner's hands can be.
_ARMS_REACH, _LEGS_REACH = 3.6, 8.0
# Skin that is out of everyone's reach counts this much, since its face may have been missed.
_STRANGER = 0.65
# A limb differs from its face more in the logarithm of lightness than in hue; hair is told by its lightness.
_LIMB_SPREADS, _HAIR_SPREADS = (0.26, 0.018, 0.018), (0.2, 0.05, 0.05)
# What is this much lighter than a face's cheeks, or this far from their hue, is no part of it.
_FOREIGN = 0.65, 0.09
# Skin of any shade has about this hue in degrees and this chroma for its lightness, give or take the second.
_SKIN_HUE, _SKIN_CHROMA = (52, 36), (0.085, 0.06)
# Skin is smoother than this, where fur, wood and stone are not.
_SKIN_GRAIN = 0.02


def _shades(analysis: Analysis) -> Field:
    """Return colours in which light and shade change only the first channel."""
    lab = blur(analysis.lab, 0.7 * analysis.unit)
    return np.array([np.log(lab[0] + 0.1), *(lab[1:] / (lab[0] + 0.1))])


def _faces_alone(analysis: Analysis, shades: Field) -> Field:
    """Return the skin of faces and necks, less what shows beside the cheek of a head that is turned."""
    alike = np.zeros(shades.shape[1:])
    for window, places, _ in around_each(analysis.faces, alike.shape, analysis.size, 1.2):
        gaps = shades[:, *window] - on_cheeks(shades[:, *window], places)
        gap = np.maximum(gaps[0] / _FOREIGN[0], np.hypot(gaps[1], gaps[2]) / _FOREIGN[1])
        # Eyes and lips are of any colour.
        inner = np.maximum(ramp(from_oval(places), 0.55, 0.35), ramp(feature_zones(places), 0.6, 1) ** 2)
        alike[window] = np.maximum.reduce([alike[window], inner, ramp(gap, 1.3, 0.7)])
    return ramp(analysis.skin, 0.45, 0.95) * alike


def _whereabouts(analysis: Analysis) -> Field:
    """Return planes for the places of faces, hair, heads, limbs, what is around heads, and what is far."""
    planes = np.zeros((7, analysis.height, analysis.width), np.float32)
    for window, places, _ in around_each(analysis.faces, planes.shape[1:], analysis.size, _LEGS_REACH):
        crown, across, down = from_oval(places + 0.12j), np.abs(places.real), places.imag
        body = (down > 0.3) & (across < 0.7 * _ARMS_REACH)
        own = (
            ramp(from_oval(places), 0.95, 0.7),
            ramp(crown, 1.35, 1.1) * (down < 0),
            ramp(crown, 2.6, 1.6) * ramp(down, 1, 0.3),
            ramp(down, _LEGS_REACH, 0.7 * _LEGS_REACH) * ramp(across, 1.4 * _ARMS_REACH, 0.8 * _ARMS_REACH),
            ramp(crown, 3, 2),
            (crown < 1.5) | body,
            np.maximum(ramp(crown, 7, 5), body),
        )
        planes[:, *window] = np.maximum(planes[:, *window], own)
    *places_of_people, near, taken, in_reach = planes
    # A raised arm is within reach, and a wall goes on to the picture's edge.
    rim = np.ones(near.shape, np.float32)
    rim[(edge := 1 + analysis.size // 25) :, edge:-edge] = 0
    far = 1 - in_reach + (1 - taken) * (0.1 + 3 * rim)
    return np.array([*places_of_people, near * (1 - taken), far])


def figures(analysis: Analysis) -> tuple[Field, Field]:
    """Return how surely each pixel is the skin of someone whose face is known, and their skin or hair."""
    shades, (ovals, hair, heads, limbs, around, far) = _shades(analysis), _whereabouts(analysis)
    faces = _faces_alone(analysis, shades)
    bare = ramp(resemblance(shades, ovals * faces, 0.6 * far, _LIMB_SPREADS, 0.02), 0.2, 0.65)
    # The places of hair hold some of the wall too, but less of it than those around them.
    around *= 3 * hair.sum() / (around.sum() + 1)
    head = resemblance(shades, np.maximum(hair, ovals * faces), around, _HAIR_SPREADS, 0.02)
    head = ramp(head, 0.35, 0.8)
    # In a grey photo a wall may well be like skin, and must then be so all over, or heads would have halos.
    bare *= 1 if analysis.is_grey else np.maximum(limbs, _STRANGER)
    skin = np.maximum(faces * np.maximum(ovals, head), bare)
    found = np.array([skin, np.maximum(skin, heads * head)])
    # Smoothing alone would let the surroundings into a small face.
    skin, whole = smooth_within_edges(found, shades[0], 2 * analysis.unit, 0.06).clip(ovals * faces, 1)
    return skin, whole


def skin_colored(analysis: Analysis) -> Field:
    """Return how much each pixel of the subject looks like skin, in case its face was not found."""
    lightness, a, b = blur(analysis.lab.astype(np.float32), analysis.unit)
    hue = np.abs(np.degrees(np.arctan2(b, a)) - _SKIN_HUE[0]) / _SKIN_HUE[1]
    chroma = np.abs(np.hypot(a, b) / (lightness + 0.1) - _SKIN_CHROMA[0]) / _SKIN_CHROMA[1]
    found = ramp(np.maximum(hue, chroma), 1.15, 0.75)
    # Sand, walls and tables run out of the picture.
    rim = np.concatenate([found[0], found[:, 0], found[:, -1]]).mean()
    grain = np.abs(analysis.lab[0] - lightness, dtype=np.float32) / (lightness + 0.1)
    # Edges and features are few, and must not count for much.
    usual = np.square(
        blur(np.sqrt(grain) * found, 7 * analysis.unit) / (blur(found, 7 * analysis.unit) + 1e-3)
    )
    smooth = ramp(usual, 1.7 * _SKIN_GRAIN, _SKIN_GRAIN)
    return found * smooth * ramp(rim, 0.55, 0.3) * ramp(analysis.focus, 0.1, 0.35)
