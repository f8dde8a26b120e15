"""Bringing HDR and wide-gamut video into sRGB.

FFmpeg's `tonemap` needs `zscale`, which the wheels of `av` lack. Their `scale` can map tones, but takes
seconds to start and leaves white a dull grey.
"""

import functools

import numpy as np
from numpy.typing import NDArray

from .files import Pixels

# H.273's numbers for transfer curves and for primaries.
PQ, HLG = 16, 18
_BT2020, _DISPLAY_P3 = 9, 12
# From linear light in those primaries to sRGB's.
_GAMUTS = {
    _BT2020: [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]],
    _DISPLAY_P3: [[1.2249, -0.2249, 0], [-0.0421, 1.0421, 0], [-0.0196, -0.0786, 1.0983]],
}
_BT2020_LUMINANCE = np.array([0.2627, 0.678, 0.0593], np.float32)
# BT.2408's white, and the share of it up to which light is left as it is.
_WHITE_NITS, _KNEE = 203, 0.45
_TOP = 2**16 - 1
# Few enough pixels to stay in the processor's cache.
_AT_ONCE = 2**14


def needs_converting(transfer: int, primaries: int) -> bool:
    return transfer in (PQ, HLG) or primaries in _GAMUTS


@functools.cache
def _lights(transfer: int) -> NDArray[np.float32]:
    """Return the linear light of each 16-bit signal: the scene's for HLG, and otherwise with white at 1."""
    signal = np.linspace(0, 1, _TOP + 1, dtype=np.float32)
    if transfer == PQ:
        power = signal ** (1 / 78.84375)
        share = ((power - 0.8359375).clip(0) / (18.8515625 - 18.6875 * power)) ** (16_384 / 2610)
        return 10_000 / _WHITE_NITS * share
    if transfer == HLG:
        return np.where(signal < 0.5, signal**2 / 3, (np.exp((signal - 0.559911) / 0.178833) + 0.284669) / 12)
    return np.where(signal < 0.04045, signal / 12.92, ((signal + 0.055) / 1.055) ** 2.4)


@functools.cache
def _srgb_levels() -> Pixels:
    light = np.linspace(0, 1, _TOP + 1)
    signal = np.where(light < 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)
    return np.rint(255 * signal).astype(np.uint8)


def to_srgb(signal: NDArray[np.uint16], transfer: int, primaries: int) -> Pixels:
    """Convert 16-bit RGB. HDR's highlights roll off towards white, and keep their hues."""
    gamut = np.array(_GAMUTS.get(primaries, np.eye(3)), np.float32)

    def converted(part: NDArray[np.uint16]) -> Pixels:
        light = _lights(transfer).take(part.T)
        if transfer == HLG:
            # As BT.2100's reference screen of 1,000 nits shows the scene.
            light *= 1000 / _WHITE_NITS * (_BT2020_LUMINANCE @ light) ** 0.2
        light = gamut @ light
        if transfer in (PQ, HLG):
            brightest = light.max(axis=0).clip(_KNEE)
            light *= (1 - (1 - _KNEE) ** 2 / (brightest + 1 - 2 * _KNEE)) / brightest
        return _srgb_levels().take((_TOP * light).astype(np.int32), mode="clip").T

    parts = np.array_split(signal.reshape(-1, 3), signal.size // 3 // _AT_ONCE + 1)
    return np.concatenate(list(map(converted, parts))).reshape(signal.shape)
