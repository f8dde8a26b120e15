"""The canvas before any stroke."""

import numpy as np
from PIL import ImageColor

from ...imaging.filters import mirrored_bell
from ..photo.analysis import Analysis
from ..photo.fields import Field
from ..settings.declarations import Settings

_WASH_BLUR = 0.025


def ground(analysis: Analysis, colors: Field, settings: Settings) -> Field:
    """Return the canvas under a picture of those colours."""
    if settings.canvas == "wash":
        radius = _WASH_BLUR * settings.size
        # The colours are kept with it, so that no others can take their id.
        return analysis.cache.get(("wash", id(colors)), lambda: (colors, mirrored_bell(colors, radius)))[1]
    if settings.canvas == "photo":
        return colors
    return np.broadcast_to(np.reshape(ImageColor.getrgb(settings.canvas), (3, 1, 1)) / 255, colors.shape)
