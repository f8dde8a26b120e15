import numpy as np
import pytest
from scipy import ndimage

from deap_cgp_npr.imaging.filters import bell, box, mirrored_bell, slopes


@pytest.mark.parametrize("dtype", [np.float32, np.float64, np.complex128])
def test_they_give_scipys_values_whatever_the_shape(dtype):
    random = np.random.default_rng(0)
    for shape in [(1, 1), (1, 9), (9, 1), (3, 70, 5), *random.integers(2, 90, (20, 2))]:
        real, imaginary = random.normal(size=(2, *shape))
        planes = (real + 1j * imaginary if dtype == np.complex128 else real.astype(dtype))[..., ::-1]
        sigma, reach = random.uniform(0, 3), int(random.integers(0, 30))
        options = {"axes": (-2, -1), "mode": "nearest"}
        for found, expected in (
            (bell(planes, sigma), ndimage.gaussian_filter(planes, sigma, truncate=3, **options)),
            (box(planes, reach), ndimage.uniform_filter(planes, 2 * reach + 1, **options)),
            (mirrored_bell(planes, 4 * sigma), ndimage.gaussian_filter(planes, 4 * sigma, axes=(-2, -1))),
        ):
            np.testing.assert_allclose(found, expected, 0, 8 * np.finfo(dtype).eps, strict=True)


@pytest.mark.parametrize("shape", [(1, 1), (1, 5), (40, 33)])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_slopes_are_sobels(shape, dtype):
    plane = np.random.default_rng(0).normal(size=shape).astype(dtype)
    for axis, found in enumerate(slopes(plane)):
        expected = ndimage.sobel(plane, axis, mode="nearest")
        np.testing.assert_allclose(found, expected, 0, 32 * np.finfo(dtype).eps, strict=True)
