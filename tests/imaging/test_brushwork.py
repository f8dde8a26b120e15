import numpy as np
import pytest
from PIL import Image, ImageDraw
from scipy import ndimage
from support import photo

from deap_cgp_npr.imaging.brushwork import Brushwork, differences, distance
from deap_cgp_npr.imaging.counts import pack
from deap_cgp_npr.imaging.texture import UNIT, Feature


def halved(plane):
    height, width = (side // 2 - 1 for side in plane.shape)
    weights = np.outer([1, 3, 3, 1], [1, 3, 3, 1]) / 64
    return np.array(
        [
            [(plane[2 * y : 2 * y + 4, 2 * x : 2 * x + 4] * weights).sum() for x in range(width)]
            for y in range(height)
        ]
    )


def filtered(plane, down, across):
    return ndimage.correlate(plane, np.outer(down, across))[1:-1, 1:-1]


def planes_of(pixels, curve):
    red, green, blue = (filtered(pixels[:, :, each].astype(int), [1, 3, 1], [1, 3, 1]) for each in range(3))
    greys = curve[(77 * red + 150 * green + 29 * blue) // 2048].astype(float)
    return [greys, (red - green) / 6375, (red + green - 2 * blue) / 12750]


def features_of(planes):
    """Return the sums of the features over all small windows, and over all larger ones."""
    smooth, slope, curve = np.array([1, 2, 1]) / 4, np.array([-1, 0, 1]) / 2, np.array([1, -2, 1])
    pairs = (smooth, slope), (slope, smooth), (smooth, curve), (curve, smooth), (slope, slope)
    gx, gy, xx, yy, xy = (filtered(planes[0], *pair) for pair in pairs)
    lines = 0.6 * (xx**2 + yy**2 + 2 * xy**2)
    energy = np.sqrt(gx**2 + gy**2 + lines + 1e-6)
    direction = ((gx + 1j * gy) ** 2 + 0.6 * (xx + yy) * (xx - yy + 2j * xy)) / energy
    height, width = (side // 2 for side in energy.shape)

    def blocks(plane):
        return plane[: 2 * height, : 2 * width].reshape(height, 2, width, 2)

    marks = [blocks(each).mean(axis=(1, 3)) for each in (energy, energy**2, direction, lines / energy)]
    colors = [blocks(each[1:, 1:]) for each in planes[1:]]
    marks.append(
        np.sqrt(sum((c[:, 0, :, side] - c[:, 1, :, 1 - side]) ** 2 for c in colors for side in (0, 1)))
    )
    for _ in range(2):
        marks = energy, square, direction, lines, hues = list(map(halved, marks))
        shares = np.sqrt(square - energy**2), abs(direction), direction.real, direction.imag, lines
        features = np.log(energy + 0.002), *(each / (energy + 0.002) for each in shares), np.log(hues + 0.004)
        yield [each.sum() for each in features], energy.size


def test_the_sums_are_those_of_plain_numpy():
    aim, picture = photo(171, 133), photo(171, 133)[::-1, :, [1, 2, 0]]
    measure = Brushwork(aim)
    sums = measure.sums(pack(picture))
    found = iter(sums[measure._described].reshape(6, -1, Feature.ROWS).sum(axis=1) * UNIT)
    planes, wanted, errors = *(planes_of(each, measure.reference.curve) for each in (picture, aim)), []
    for _ in range(3):
        for expected, windows in features_of(planes):
            assert windows
            np.testing.assert_allclose(next(found) / windows, np.array(expected) / windows, atol=2e-4)
        light, red, yellow = np.subtract(planes, wanted)
        errors.append((abs(light).mean(), np.hypot(red, yellow).mean()))
        planes, wanted = list(map(halved, planes)), list(map(halved, wanted))
    assert measure.errors(sums) == pytest.approx(
        ((errors[1][0] + 2 * errors[2][0]) / 3, errors[2][1]), abs=2e-4
    )


def marked(step, seed):
    image, random = Image.new("RGB", (300, 200), "tan"), np.random.default_rng(seed)
    for x, y, level in random.uniform(0, [300, 200, 200], (20_000 // (3 + abs(step[0])), 3)):
        ImageDraw.Draw(image).line([(x, y), (x + step[0], y + step[1])], (int(level),) * 3, 3)
    return np.asarray(image)


def test_brushwork_tells_kinds_of_mark_apart_wherever_they_lie():
    steps = [(2, 2), (20, 20), (20, -20), (28, 0)]
    first, second = (
        [Brushwork(marked(step, seed)).of(marked(step, seed)) for step in steps] for seed in (0, 1)
    )
    table = np.array([[distance(differences(a, b)) for b in second] for a in first])
    assert 3 * table.diagonal().max() < table[~np.eye(4, dtype=bool)].min()
