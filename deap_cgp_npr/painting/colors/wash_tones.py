"""The tones that a watercolour aims at. A tone is the logarithm of how much a wash divides the light by."""

import numpy as np
from PIL import ImageColor

from ..photo.analysis import Analysis
from ..photo.fields import Field, spread_over
from ..settings.declarations import PHOTO_CANVASES, Settings
from .grading import graded, luminance, planned_grading

# A watercolour is lighter than its scene, above all in the shadows, where a face must still show.
# It raises the grey to this power. No channel is darker than the second.
_LIFT, _DARKEST = 0.72, 0.06
# The share by which a face's contrast grows, and the tone that the palest skin does.
_MODELING, _FLESH = 0.2, 0.07
# No pigment is as pure as a screen's colours: its channels' tones differ by at most this much.
_PUREST = 1.9


def wash_tones(analysis: Analysis, settings: Settings, colors: Field) -> Field:
    """Return the tone of each channel that the paper should get. The lights are left bare."""
    fine = analysis.fine + (analysis.finely(colors - analysis.colors) if colors is not analysis.colors else 0)
    grey = luminance(fine).clip(0.004, 1)
    lifted = grey**_LIFT
    if settings.focus and analysis.faces:
        skin, features = settings.focus * analysis.finely(np.array([analysis.skin, analysis.features]))
        # A face gets back the modelling that this takes from it, and is never left as bare paper.
        shade = -np.log(grey + 0.05)
        modeling = _MODELING * (shade - spread_over(shade[None], skin, 14 * analysis.unit)[0]).clip(-1, 1)
        lifted *= np.exp(-skin * (modeling * (1 + features) + _FLESH * lifted**4 * (1 - features)))
        lifted = lifted.clip(0, 1)
    fine = lifted + (fine - grey) * ((lifted + 0.05) / (grey + 0.05)) ** 0.8
    is_paper = settings.canvas not in PHOTO_CANVASES
    paper = np.reshape(ImageColor.getrgb(settings.canvas if is_paper else "white"), (3, 1, 1)) / 255
    aim = np.array(graded(fine, *planned_grading(settings)), np.float32)
    tones = np.log((paper + 1e-3) / aim.clip(_DARKEST, 1), dtype=np.float32).clip(0)
    least = tones.min(axis=0)
    return least + _PUREST * np.tanh((tones - least) / _PUREST)
