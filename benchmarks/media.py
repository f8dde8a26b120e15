"""Each medium as a print, an SVG and a film, through the command line."""

import functools
import io
import tempfile
from pathlib import Path

import numpy as np
import resvg_py
from PIL import Image, ImageDraw
from skimage import color, data
from timing import command, peak_megabytes, seconds

import deap_cgp_npr as cgp
from deap_cgp_npr.imaging.clips import Clip
from deap_cgp_npr.imaging.films import write_film

MEDIA = ("oil", "watercolor", "ink", "pencil", "charcoal", "pastel", "pointillist")
FRAMES, SIZE = 100, (1280, 720)


def small(picture: Image.Image) -> np.ndarray:
    return color.rgb2lab(np.asarray(picture.convert("RGB").resize((250, 167), Image.Resampling.LANCZOS)))


def stills(folder: Path) -> None:
    photo = folder / "photo.jpg"
    Image.fromarray(data.chelsea()).resize((6000, 4000)).save(photo)
    print("medium       6,000×4,000       SVG: seconds     MB  CIE76")
    for medium in MEDIA:
        command("apply", medium, photo, "-o", folder / "small.png", "--output-size", 2048)
        arguments, peaks = ["cgp-npr", "apply", medium, str(photo), "-o", str(folder / "print.png")], []
        script = f"import sys; sys.argv = {arguments}; from deap_cgp_npr.cli.main import main; main()"
        took = seconds(lambda script=script, peaks=peaks: peaks.append(peak_megabytes(script)))
        vectors = seconds(
            functools.partial(command, "apply", medium, photo, "-o", folder / "a.svg", "--output-size", 2048)
        )
        svg = (folder / "a.svg").read_text()
        drawn = Image.open(io.BytesIO(bytes(resvg_py.svg_to_bytes(svg_string=svg))))
        error = np.linalg.norm(small(drawn) - small(Image.open(folder / "small.png")), axis=2).mean()
        print(
            f"{medium:12}{took:5.1f} s{peaks[0]:5.0f} MB{vectors:16.1f}{len(svg) / 1e6:7.1f}{error:7.1f}",
            flush=True,
        )


def films(folder: Path) -> None:
    scene = Image.open(cgp.sample_photo()).convert("RGB").resize((1700, 1133), Image.Resampling.BICUBIC)
    y, x = np.indices(SIZE[::-1])

    def ball(number: int) -> Image.Image:
        frame = scene.crop((200, 200, 1480, 920))
        ImageDraw.Draw(frame).ellipse((40 + 11 * number, 100, 120 + 11 * number, 180), "#2060d0")
        return frame

    def pan(number: int) -> Image.Image:
        return scene.crop((3 * number, 200, 3 * number + 1280, 920))

    def ripple(number: int) -> Image.Image:
        rows, columns = (
            y + 200 + 14 * np.sin(x / 170 + number / 5),
            x + 200 + 18 * np.sin(y / 130 + number / 4),
        )
        return Image.fromarray(np.asarray(scene)[rows.astype(int), columns.astype(int)])

    for clip in (ball, pan, ripple):
        write_film(folder / f"{clip.__name__}.mp4", map(clip, range(FRAMES)), [40] * FRAMES)
    command("apply", "oil", folder / "ball.mp4", "-o", folder / "film.mp4", "--output-size", 200)
    for medium, clip in (
        ("oil", ball),
        ("oil", pan),
        ("oil", ripple),
        ("ink", pan),
        ("watercolor", pan),
        ("ink", ball),
    ):
        took = seconds(
            functools.partial(
                command, "apply", medium, folder / f"{clip.__name__}.mp4", "-o", folder / "film.mp4"
            )
        )
        painted, remark = list(Clip(folder / "film.mp4").frames()), ""
        changes = [np.abs(painted[n].astype(int) - painted[n - 1]).max(axis=2) > 4 for n in range(1, FRAMES)]
        if clip is ball:
            far = [each[np.hypot(x - 80 - 11 * n, y - 140) > 160].mean() for n, each in enumerate(changes, 1)]
            remark = f"; {np.mean(far):.2%} of the pixels far from it change"
        elif clip is pan:
            moved = [
                np.abs(painted[n][:, :1100].astype(int) - painted[n - 1][:, 3:1103]).mean()
                for n in range(1, FRAMES)
            ]
            still = [np.abs(painted[n].astype(int) - painted[n - 1]).mean() for n in range(1, FRAMES)]
            remark = f"; a frame differs from the last by {np.mean(still):.1f} levels, and by {np.mean(moved):.1f} once that is panned"
        print(f"{medium}, {clip.__name__}: {FRAMES / took:.1f} frames a second{remark}", flush=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        stills(Path(name))
        films(Path(name))
