"""How dark a drawing is at each place: by its surroundings and the subject, and not by the exposure."""

import numpy as np

from .analysis import FINE_SIZE, Analysis
from .fields import Field, blur, smooth_within_edges

# A drawing's tone is this much a place's rank among the others, and this much its gap from the lightest.
_BY_RANK, _BY_LIGHTNESS = 0.45, 0.55
# An empty sky or wall is left this much barer. Details darken or lighten the tone by this much.
_BARE_WHERE_CALM, _DETAIL = 0.45, 0.15


def _shares_below(values: Field) -> Field:
    shares = np.linspace(0, 1, 33)
    # Tones that hardly differ stay alike.
    steps = np.quantile(values[::4, ::4], shares) + 0.05 * (shares - 0.5)
    return np.interp(values, steps, shares).astype(np.float32)


def relative_lightness(analysis: Analysis) -> tuple[Field, Field]:
    """Return the lightness of the large masses, and their details at about one contrast everywhere."""
    return analysis.cache.get("relative lightness", lambda: _relative_lightness(analysis))


def _relative_lightness(analysis: Analysis) -> tuple[Field, Field]:
    lightness, unit = analysis.fine_lab[0], max(analysis.fine.shape[1:]) / FINE_SIZE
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
    masses, details = relative_lightness(analysis)
    skin, calm = analysis.finely(np.array([analysis.skin, blur(analysis.calm, 4 * analysis.unit)]))
    low, high = np.quantile(masses[::4, ::4], [0.05, 0.95]).astype(masses.dtype)
    # A picture of about one tone has only white to be compared with.
    lightest = max(0.45, high, 1 - 10 * (high - low))
    by_rank, by_lightness = 1 - _shares_below(masses), ((lightest - masses) / lightest).clip(0, 1)
    tone = _BY_RANK * by_rank**1.5 + _BY_LIGHTNESS * by_lightness**1.3
    tone = 0.85 * tone * (1 - _BARE_WHERE_CALM * calm * (1 - tone)) - 0.04
    # Skin of any shade is light enough to carry its features, and darker skin is still darker.
    weights = skin**2 + 1e-9
    usual, light = np.average(tone, weights=weights), np.average(masses, weights=weights)
    on_skin = 0.06 + 0.25 * usual + 0.55 * np.tanh(1.6 * (light - masses) / light)
    tone += (np.minimum(on_skin, tone + 0.15) - tone) * (1.4 * skin).clip(0, 1)
    # White is bare paper, whatever it is compared with or taken for.
    tone = np.minimum(tone, 2 * (0.98 - masses))
    return (tone - _DETAIL * details * np.where(details < 0, 1, 0.5 + tone.clip(0, 1))).clip(0, 1)
