import naive
import numpy as np
import pytest
from support import photo

import deap_cgp_npr as cgp


def assert_close(ours, expected):
    assert list(ours) == list(expected)
    for name, value in expected.items():
        tolerance = {"mean": 0.002, "sd": 0.002, "dfn": 0.02 * value + 0.2}.get(name, 0.0002)
        assert ours[name] == pytest.approx(value, abs=tolerance), name


def test_the_check_values_of_coffee():
    expected = {"mean": 2.5188, "sd": 1.0273, "dfn": 23.76, "chistq": 0, "lum": 0, "color": 0}
    assert_close(cgp.measure(cgp.sample_photo(), cgp.sample_photo()), expected)


def test_the_check_values_of_chelsea(shared):
    expected = {
        "mean": 2.3360,
        "sd": 0.8025,
        "dfn": 15.90,
        "chistq": 0.09800,
        "lum": 0.23381,
        "color": 0.25175,
    }
    assert_close(
        cgp.measure(shared / "photos/chelsea.png", cgp.read_image(cgp.sample_photo())[:300, :451]), expected
    )


@pytest.mark.parametrize("size", [(1, 1), (1, 40), (128, 96), (97, 63), (320, 200)])
def test_measures_match_the_definitions(size):
    source = photo(*size)
    noise = np.random.default_rng(0).integers(0, 256, source.shape, np.uint8)
    stripes = np.zeros_like(source)
    stripes[::2] = 255
    for picture in (source[::-1], noise, np.full_like(source, 7), stripes):
        assert_close(cgp.measure(picture, source), naive.measures(picture, source))


def test_a_source_is_scaled_but_not_stretched():
    assert cgp.measure(photo(150, 100), cgp.sample_photo())["color"] < 0.01
    with pytest.raises(cgp.InputError, match="same shape"):
        cgp.measure(photo(100, 100), cgp.sample_photo())
