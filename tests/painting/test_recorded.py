"""Mixed settings, vectors, films and scores, against what they were recorded to give.

The bundled styles do not reach these. After a change that is meant, run this file as a script.
"""

import json
import random
import re
import tempfile
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
from PIL import Image, ImageDraw
from skimage import data
from support import photo

import deap_cgp_npr as cgp

RECORD = Path(__file__).with_name("recorded.json")
FACE = np.asarray(Image.fromarray(data.astronaut()[20:260, 100:340]).reduce(2))
MASK = Image.new("L", (120, 120))
ImageDraw.Draw(MASK).ellipse((30, 10, 90, 90), fill=200)


def small(name, **changes):
    return cgp.Style.load(name).changed(**{"size": 96, "strokes": 500} | changes)


def blocks(picture):
    """Return the mean colour of each quarter, and how rough the picture is."""
    pixels = np.asarray(picture.convert("RGB"), float)
    quarters = pixels.reshape(2, len(pixels) // 2, 2, -1, 3).mean(axis=(1, 3))
    return [*quarters.ravel(), *(np.abs(np.diff(pixels, axis=axis)).mean() for axis in (0, 1))]


def painted(name, picture=FACE, mask=None, **changes):
    return lambda: blocks(small(name, **changes).paint(picture, 128, mask=mask))


def drawn(name, pen):
    def numbers():
        with mock.patch("deap_cgp_npr.painting.output.vectors._MATCHED_SIZE", 200):
            text = small(name).svg(FACE, pen=pen)
        steps = np.array(re.findall(r"-?\d+", " ".join(re.findall(r' d="([^"]*)', text))), float)
        fills = [int(each, 16) for each in re.findall(r'fill="#..(..)', text)] or [0]
        return [text.count("<path"), len(steps), np.abs(steps).mean(), np.mean(fills)]

    return numbers


def filmed(name):
    def numbers():
        frames = [Image.fromarray(photo(150, 100)).crop((3 * at, 0, 120 + 3 * at, 90)) for at in range(6)]
        for at, frame in enumerate(frames):
            frame.paste("red", (10 * at, 30, 10 * at + 15, 50))
        with tempfile.TemporaryDirectory() as folder:
            frames[0].save(f"{folder}/a.png", save_all=True, append_images=frames[1:], duration=40)
            small(name).film(f"{folder}/a.png", f"{folder}/b.png")
            with Image.open(f"{folder}/b.png") as film:
                return [each for at in (2, 5) for each in film.seek(at) or blocks(film)]

    return numbers


def scored(preset, **options):
    def numbers():
        random.seed(0)
        painter = cgp.Painter(FACE, preset, 96, 300, **options)
        first = [painter.initGenome(cgp.Genome, 0.5) for _ in range(4)]
        children = [painter.mutate(each, strength=3)[0] for each in painter.mate(*first[:2])]
        found = painter.map(painter, children + first[2:])
        return [
            min(value, 1e9) for each in found for value in (*each, *(getattr(each, "measures", None) or ()))
        ]

    return numbers


CASES = {
    "brushes as washes": painted("watercolor", placement="passes"),
    "washes with a margin and a mask": painted("watercolor", margin=0.1, mask=MASK),
    "hatched washes": painted("watercolor", placement="hatching"),
    "a masked drawing": painted("charcoal", mask=MASK, contours=2),
    "a coloured drawing": painted("pencil", saturation=0.8),
    "a masked oil": painted("swirls", mask=MASK, tint=0.3),
    "a dark photo": painted("outlines", FACE // 3),
    "a faded grey photo": painted("oil", np.dstack([FACE[:, :, 1] // 2 + 90] * 3)),
    "on the photo": painted("crosshatch", canvas="photo", strokes=60),
    "a palette": painted("dabs", palette="navy,tan,ivory,firebrick"),
    "skipping": painted("oil", placement="skip", coverage=0.8),
    "scanning": painted("thesis", placement="scan", stroke_length=0.1, strokes=None),
    **{
        f"{name}, pen={pen}": drawn(name, pen)
        for name in ("swirls", "watercolor", "ink")
        for pen in (False, True)
    },
    **{f"a film in {name}": filmed(name) for name in ("swirls", "ink")},
    "scores": scored("oil", mask=MASK, weights={"forms": 1, "hues": 1, "weakness": 1}),
    "scores of Bakurov's": scored("thesis", color_target=photo()),
    "scores like a painting": scored("oil", like=photo(90, 90), keep_colors=True),
    "scores near a style": scored("oil", start=small("swirls"), reach=2.5),
}


@pytest.mark.parametrize("name", CASES)
def test_it_gives_what_was_recorded(name):
    assert CASES[name]() == pytest.approx(json.loads(RECORD.read_text())[name], rel=1e-4, abs=2e-3)


if __name__ == "__main__":
    lines = [
        f"{json.dumps(name)}: {json.dumps(np.round(case(), 4).tolist())}" for name, case in CASES.items()
    ]
    RECORD.write_text("{\n" + ",\n".join(lines) + "\n}\n")
