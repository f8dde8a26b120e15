"""Parting a painting in a palette into its paints, each a flat ink."""

import numpy as np
from PIL import Image, ImageFilter
from scipy import ndimage

from ...imaging.oklab import levels, to_oklab
from ..colors.mixing import nearest_mixtures, stock_of
from ..easel.setup import Easel
from ..marks.paint import paint_named
from ..photo.fields import Field, blur, resized
from ..settings.declarations import PHOTO_CANVASES
from .press import Layer, light_to_dark, traced

# Lengths here are in the painting's pixels.
# An ink spreads this far under those after it, so that no paper shows between them.
_TRAP = 2
# A mixture of two paints becomes stripes of them, this far apart, unless it has less than this share of one.
# Faces, washes, drawings and premixed paints are slight tints, which count from the third number.
_STRIPES, _PURE, _PURE_IN_TINTS = 7.0, 0.2, 0.02
_STRIPE_ANGLE = np.radians(38.0)
# Against a stroke's, how harsh stripes of paints that are far apart seem.
_HARSHNESS = 0.3
# A canvas of at least this lightness is the paper, unless it is within this distance of a paint.
_PAPER, _SAME_PAINT = 0.85, 0.04
# Colours are looked up by so many of their leading bits.
_BITS = 6


def _mixtures(painting: Image.Image, colors: list[str]) -> Field:
    """Return, for each pixel, the numbers of the two colours that mix it, and the share of the second."""
    pixels = np.asarray(painting) >> (8 - _BITS)
    cells = np.ravel_multi_index(tuple(np.moveaxis(pixels, 2, 0)), (2**_BITS,) * 3)
    used, paints = np.flatnonzero(np.bincount(cells.ravel())), levels(colors)
    rgb = (np.array(np.unravel_index(used, (2**_BITS,) * 3)) + 0.5) / 2**_BITS
    *pair, shares = nearest_mixtures(rgb, paints, len(colors), 0, _HARSHNESS)
    table = np.zeros((3, used[-1] + 1), np.float32)
    table[:2, used] = [np.abs(each[:, None] - paints[:, :, None]).sum(axis=0).argmin(axis=0) for each in pair]
    table[2, used] = shares
    return table[:, cells]


def _striped(shares: Field, pure: Field | float) -> Field:
    """Return how far a second paint covers each pixel, as stripes that are as broad as its share."""
    y, x = np.ogrid[: len(shares), : shares.shape[1]]
    stripes = np.abs(2 * ((x * np.cos(_STRIPE_ANGLE) + y * np.sin(_STRIPE_ANGLE)) / _STRIPES % 1) - 1)
    return (0.5 + _STRIPES / 2 * ((shares - pure) / (1 - 2 * pure) - stripes.astype(np.float32))).clip(0, 1)


def _is_paper(canvas: str, paints: tuple[str, ...]) -> bool:
    if canvas in PHOTO_CANVASES:
        return False
    own = to_oklab(levels([canvas]))
    return own[0, 0] > _PAPER and np.linalg.norm(to_oklab(levels(paints)) - own, axis=0).min() > _SAME_PAINT


def _prepared(easel: Easel, painting: Image.Image) -> Image.Image:
    """Return the painting without bristles and grain, which are finer than a press can hold."""
    softened = painting.filter(ImageFilter.GaussianBlur(1))
    # Stripes would break up a line, or drown an eye, that is not of its paint's full strength.
    if easel.placement.is_drawing:
        return softened.filter(ImageFilter.UnsharpMask(2.5, 260, 0))
    features = Image.fromarray((255 * easel.analysis.features).astype(np.uint8)).resize(painting.size)
    return Image.composite(softened.filter(ImageFilter.UnsharpMask(6, 170, 0)), softened, features)


def separated(easel: Easel, painting: Image.Image) -> list[Layer]:
    """Return a layer for each paint, from light to dark. A light canvas is left as bare paper."""
    paints, canvas = easel.recipe.colors.paints, easel.settings.canvas
    paper = [canvas] * int(_is_paper(canvas, paints))
    colors = paper + light_to_dark(paints)
    one, other, shares = _mixtures(_prepared(easel, painting), colors)
    is_thin = paint_named(easel.settings.paint).only_darkens
    is_premixed = easel.settings.mix_paints and stock_of(paints).shape[1] > len(paints)
    tints = 1 if is_thin or is_premixed else resized(easel.analysis.skin, shares.shape)
    second, layers = _striped(shares, _PURE + (_PURE_IN_TINTS - _PURE) * tints), []
    uppermost = np.where(second > 0.5, other, one)
    for number, ink in list(enumerate(colors))[len(paper) :]:
        is_near = ndimage.maximum_filter(uppermost == number, 1 + 2 * _TRAP)
        with_later = (1 - second) * (one >= number) + second * (other >= number)
        layers.append(Layer(ink, traced(blur((is_near * with_later).astype(np.float32), 0.5))))
    return layers
