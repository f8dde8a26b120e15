"""How dark a drawing is at each place: by its surroundings and the subject, and not by the exposure."""

import numpy as np

from .analysis import FINE_SIZE, Analysis
from .faces import around_each, from_oval, on_cheeks
from .fields import Field, blur, smooth_within_edges

# A drawing's tone is this much a place's rank among the others, and this much its gap from the lightest.
_BY_RANK, _BY_LIGHTNESS = 0.45, 0.55
# An empty sky or wall is left this much barer. Details darken or lighten the tone by this much.
_BARE_WHERE_CALM, _DETAIL = 0.45, 0.15
# The tone of the lightest complexion's cheeks, and what the darkest adds: any must carry its features.
_FAIREST, _DUSKIER = 0.09, 0.4
# The spread of the tones in a face, however flat or harsh its light.
_MODELING = 0.18


def _shares_below(values: Field, among: Field) -> Field:
    shares = np.linspace(0, 1, 33)
    # Tones that hardly differ stay alike.
    steps = np.quantile(among, shares) + 0.05 * (shares - 0.5)
    return np.interp(values, steps, shares).astype(np.float32)


def relative_lightness(analysis: Analysis) -> tuple[Field, Field]:
    """Return the lightness of the large masses, and their details at about one contrast everywhere."""
    return analysis.cache.get("relative lightness", lambda: _relative_lightness(analysis))


def _relative_lightness(analysis: Analysis) -> tuple[Field, Field]:
    lightness, unit = analysis.fine_lab[0], analysis.fine_size / FINE_SIZE
    # In proportion, as the eye sees it, so that a shadow holds as much as a light.
    ratios = np.log(lightness + 0.12)
    masses = smooth_within_edges(ratios, ratios, 16 * unit, 0.3)
    details = smooth_within_edges(ratios, ratios, 1.5 * unit, 0.04) - masses
    usual = 0.6 * blur(np.abs(details), 30 * unit) + 0.4 * np.abs(details).mean() + 0.018
    return np.exp(masses) - 0.12, details / usual


def darkness(analysis: Analysis) -> Field:
    """Return, at the fine size, 0 for bare paper and 1 for the darkest that a drawing gets."""
    return analysis.cache.get("darkness", lambda: _darkness(analysis))


def _darkness(analysis: Analysis) -> Field:
    (masses, details), among = relative_lightness(analysis), relative_lightness(analysis.whole)[0][::4, ::4]
    calm = analysis.finely(blur(analysis.calm, 4 * analysis.unit))
    low, high = np.quantile(among, [0.05, 0.95]).astype(masses.dtype)
    # A picture of about one tone has only white to be compared with.
    lightest = max(0.45, high, 1 - 10 * (high - low))
    by_rank, by_lightness = 1 - _shares_below(masses, among), ((lightest - masses) / lightest).clip(0, 1)
    tone = _BY_RANK * by_rank**1.5 + _BY_LIGHTNESS * by_lightness**1.3
    tone = 0.85 * tone * (1 - _BARE_WHERE_CALM * calm * (1 - tone)) - 0.04
    # White is bare paper, whatever it is compared with.
    tone = np.minimum(tone, 2 * (0.98 - masses))
    tone = (tone - _DETAIL * details * np.where(details < 0, 1, 0.5 + tone.clip(0, 1))).clip(0, 1)
    if analysis.faces:
        _model_faces(analysis, tone, lightest)
    return tone


def _model_faces(analysis: Analysis, tone: Field, lightest: float) -> None:
    """Give each face a portrait's tones, in place: soft planes of its complexion, and dark features."""
    skin, features = analysis.finely(np.array([analysis.skin, analysis.features]))
    for window, places, width in around_each(analysis.faces, tone.shape, analysis.fine_size, 1.2):
        lightness, oval = analysis.fine_lab[0][window], from_oval(places)
        ratios, light = np.log(lightness + 0.12), on_cheeks(lightness, places)
        shade = on_cheeks(ratios, places) - ratios
        shade /= np.sqrt(np.average(np.square(shade), weights=skin[window] * (oval < 0.9) + 1e-9)) + 0.03
        # Creases would add years, so only the features keep their details.
        planes = smooth_within_edges(shade, shade, max(1, 0.025 * width), 0.5)
        # A broad shadow is kept light, or it would make a skull.
        planes = planes - 0.4 * blur(planes.clip(-1, 2), 0.2 * width)
        shade = planes + features[window] * 1.2 * (shade - blur(shade, 0.035 * width))
        own = _FAIREST + _DUSKIER * (1 - light / lightest).clip(0) ** 1.5 + _MODELING * shade
        own += 0.6 * features[window] * (own - 0.45).clip(0)
        share = np.maximum(skin[window] * (3.4 - 2 * oval).clip(0, 1), (4 - 4 * oval).clip(0, 1))
        tone[window] += (own.clip(0, 1) - tone[window]) * (1.3 * share).clip(0, 1)
