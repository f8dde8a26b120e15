"""Paint five photos at three seeds with the defaults, and measure them: python benchmarks/quality.py DIR

It needs scikit-image, for its photos and its measures. DIR gets every run, to be looked at.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image
from skimage import color, data, metrics

import deap_cgp_npr as cgp

PHOTOS = ("coffee.png", "chelsea.png", "astronaut.png", "rocket.jpg", "motorcycle_left.png")
SEEDS = (0, 1, 2)
SIZE = 480


def shrunk(path: Path) -> np.ndarray:
    image = Image.fromarray(cgp.read_image(path))
    scale = SIZE / max(image.size)
    return np.asarray(image.resize([round(side * scale) for side in image.size], Image.Resampling.LANCZOS))


def measure(folder: Path) -> None:
    print("photo                 seed  seconds  CIE76   SSIM    dfn  photo's dfn")
    for name in PHOTOS:
        path = Path(data.data_dir, name)
        photo = shrunk(path)
        for seed in SEEDS:
            run, start = folder / f"{path.stem}-{seed}", time.perf_counter()
            command = [sys.executable, "-m", "deap_cgp_npr", "paint", path, "-o", run, "--seed", str(seed)]
            subprocess.run(command, check=True, capture_output=True)
            seconds, painting = time.perf_counter() - start, shrunk(run / "painting.png")
            error = color.deltaE_cie76(color.rgb2lab(photo), color.rgb2lab(painting)).mean()
            similarity = metrics.structural_similarity(photo, painting, channel_axis=2)
            dfn, photo_dfn = cgp.measure(painting)["dfn"], cgp.measure(photo)["dfn"]
            print(f"{name:22}{seed:4}{seconds:9.1f}{error:7.1f}{similarity:7.2f}{dfn:7.1f}{photo_dfn:13.1f}")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        measure(Path(folder))


if __name__ == "__main__":
    measure(Path(sys.argv[1]))
