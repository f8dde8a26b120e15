import functools
import http.server
import threading

import numpy as np
import pytest
from skimage.metrics import structural_similarity
from support import genomes, photo

import deap_cgp_npr as cgp
from deap_cgp_npr.imaging import nima


@pytest.mark.parametrize("size", [(11, 11), (27, 12), (300, 200)])
def test_ssim_agrees_with_scikit_image(size):
    a = photo(*size)
    noise = np.random.default_rng(0).integers(0, 256, a.shape, np.uint8)
    for first, second in [(a, a), (a, a[::-1]), (a, noise), (a | 240, a * 0 + 255), (a // 64, a * 0)]:
        expected = structural_similarity(
            first, second, channel_axis=2, gaussian_weights=True, sigma=1.5, use_sample_covariance=False
        )
        assert cgp.ssim(first, second) == pytest.approx(expected, abs=1e-4)


def test_nima_meets_its_check_values(shared, nima_weights):
    pictures = [cgp.sample_photo(), shared / "photos/chelsea.png", np.zeros((9, 9)), np.full((9, 9), 128)]
    assert list(map(cgp.nima, pictures)) == pytest.approx([5.1654, 5.1172, 2.8514, 3.6816], abs=0.002)


def test_ssim_and_nima_serve_as_painting_objectives(nima_weights):
    painter = cgp.Painter(photo(), size=60, strokes=100, weights={"ssim": 1, "nima": 2})
    (genome,) = genomes(painter.grid, 1)
    picture = np.asarray(painter.render(genome))
    assert painter(genome)[-2:] == pytest.approx(
        (1 - cgp.ssim(picture, photo()), 10 - cgp.nima(picture)), abs=1e-4
    )


def test_the_download_is_checked_and_cached(nima_weights, tmp_path, monkeypatch):
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=nima_weights.parent)
    monkeypatch.setenv("CGP_NPR_CACHE", str(tmp_path))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setattr(nima, "URL", f"http://127.0.0.1:{server.server_port}/LICENSE")
        with pytest.raises(cgp.InputError, match="not NIMA's weights"):
            nima._published_weights()
        assert not list(tmp_path.glob("nima*"))
        monkeypatch.setattr(nima, "URL", f"http://127.0.0.1:{server.server_port}/{nima_weights.name}")
        cached = nima._published_weights()
        server.shutdown()
    assert nima._published_weights().read_bytes() == nima_weights.read_bytes()
    cached.write_bytes(b"damaged")
    with pytest.raises(cgp.InputError, match=r"cannot download.*CGP_NPR_NIMA_WEIGHTS"):
        nima._published_weights()


def test_a_named_file_that_is_not_the_weights(monkeypatch):
    monkeypatch.setenv("CGP_NPR_NIMA_WEIGHTS", __file__)
    with pytest.raises(cgp.InputError, match="not NIMA's"):
        cgp.nima(photo())
