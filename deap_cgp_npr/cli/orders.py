"""What `apply` makes of one photo or clip. All that can be wrong is found before any painting."""

import functools
import os
import sys
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tqdm import tqdm

from ..backends.choice import check_backend
from ..errors import InputError
from ..imaging.clips import Clip, is_clip, is_video
from ..imaging.files import WITH_RESOLUTION, check_format
from ..imaging.films import check_film, clip_for_film, write_film
from ..painting.easel.rendering import MAX_OUTPUT_SIZE, check_output_size
from ..painting.easel.setup import Easel
from ..painting.output import exports, replay
from ..painting.output.printing import Paper
from ..painting.output.stills import Still, read_still
from ..painting.output.transparency import WITH_OPACITY
from ..painting.photo.boxes import FaceOrder, read_faces
from ..painting.photo.subject import check_boxes_count, check_mask_counts, read_mask
from ..painting.styles.style import Style
from .effects import check_settings_show
from .faces import report_faces
from .options import DEFAULT_OUTPUT_SIZE
from .outputs import check_replaceable


def _suffix_for(photo: Path, pen: bool) -> str:
    if is_clip(photo):
        return ".mp4" if is_video(photo) else ".gif" if photo.suffix.lower() == ".gif" else ".png"
    return ".svg" if pen else ".png"


def destinations(photos: list[Path], output: str, pen: bool) -> list[Path]:
    path = Path(output)
    if path.is_dir() or not path.suffix or output.endswith(("/", os.sep)):
        paths = [path / (photo.stem + _suffix_for(photo, pen)) for photo in photos]
    elif len(photos) == 1:
        paths = [path]
    else:
        raise InputError(f"{len(photos)} photos cannot all go to {output}; name a folder")
    # Some file systems ignore letter case.
    name, uses = Counter(each.name.casefold() for each in paths).most_common(1)[0]
    if uses > 1:
        raise InputError(f"{uses} photos would be written as {name}; rename them, or paint them one by one")
    return paths


def _usual_size(photo_side: int) -> int:
    return min(max(photo_side, DEFAULT_OUTPUT_SIZE), MAX_OUTPUT_SIZE)


def _with_progress(frames: Iterable[Any], count: int) -> Iterable[Any]:
    return tqdm(
        frames, total=count, unit="frame", file=sys.stdout, mininterval=0.2 if sys.stdout.isatty() else 10
    )


@dataclass
class Order:
    """`changed` names the settings that were set. The fields after `output` are the command's options."""

    style: Style
    changed: list[str]
    inputs: list[Path]
    output: Path
    output_size: int | None
    print_size: str | None
    dpi: int | None
    paper: str | None
    paper_margin: str | None
    pen: bool
    pen_width: str | None
    transparent: bool
    mask: Path | None
    faces: str
    animate: bool
    animate_size: int | None
    animate_seconds: float | None
    animate_format: str | None
    stroke_list: bool
    backend: str

    def __post_init__(self) -> None:
        self.sizes = Paper(self.paper, self.paper_margin, self.print_size, self.dpi)
        if self.sizes.sets_size and self.output_size is not None:
            raise InputError(f"give {'--paper' if self.paper else '--print-size'} or --output-size, not both")
        self.pen |= self.pen_width is not None
        if self.pen and self.transparent:
            raise InputError("--pen leaves the paper bare, so --transparent does nothing; leave it out")
        for size in (self.output_size, self.animate_size):
            check_output_size(1 if size is None else size)
        self.animate |= any(
            each is not None for each in (self.animate_size, self.animate_seconds, self.animate_format)
        )
        self.time_lapse = f".strokes.{self.animate_format or 'gif'}"
        self.durations = exports.time_lapse_durations(
            self.time_lapse, replay.USUAL_SECONDS if self.animate_seconds is None else self.animate_seconds
        )
        if self.animate:
            check_film(Path(f"NAME{self.time_lapse}"), self.animate_size or 1)
        if self.mask is not None:
            check_mask_counts(self.style.settings)
        self.subject = None if self.mask is None else read_mask(self.mask)
        self.face_order = read_faces(self.faces)
        check_boxes_count(self.face_order, self.style.settings)
        check_backend(self.backend)

    def checked(self, photo: Path, path: Path) -> Callable[[], None]:
        """Return the work of painting it."""
        others = [self.time_lapse] * self.animate + [".strokes.json"] * self.stroke_list
        for each in (path, *map(path.with_suffix, others)):
            check_replaceable(each, self.inputs, each == self.output)
        is_svg = path.suffix.lower() == ".svg"
        if self.pen and not is_svg:
            raise InputError(f"--pen draws a photo as an SVG, which {path} is not")
        film = is_clip(photo)
        # A time-lapse or a stroke list beside a plot shows the painting.
        check_settings_show(self.changed, self.style, self.pen and not others, film)
        if film:
            if others or self.sizes.sets_size or self.dpi or self.transparent:
                refused = "--print-size, --paper, --dpi, --transparent, --animate or --stroke-list"
                raise InputError(f"{photo} is a clip, whose film takes no {refused}")
            clip = clip_for_film(photo, path, self.output_size)
            return functools.partial(self._paint_film, clip, self.face_order.placed(clip.size), path)
        self._check_format(path, is_svg)
        pixels, still = read_still(photo, self.output_size, self.sizes, _usual_size, is_svg, self.transparent)
        faces = self.face_order.placed((pixels.shape[1], pixels.shape[0]))
        if self.pen:
            still = still.with_pen(self.pen_width)
        elif not is_svg:
            check_format(path, still.long_side)
        # In a list that painting empties, so that the photo's memory is free for the picture.
        held = [pixels]
        return lambda: self._paint_still(
            self.style.easel(held.pop(), self.backend, self.subject, faces), photo, path, still
        )

    def _check_format(self, path: Path, is_svg: bool) -> None:
        if is_svg:
            if self.dpi and self.sizes.sets_size:
                raise InputError("an SVG has no pixels for --dpi to set; give --print-size or --paper alone")
            return
        kind = check_format(path, self.output_size or 1)
        if kind not in WITH_RESOLUTION and self.dpi and not self.sizes.sets_size:
            raise InputError(f"{path} cannot record --dpi; add --print-size, or end it in .png, .jpg or .tif")
        if self.transparent and kind not in WITH_OPACITY:
            raise InputError(f"{path} cannot be --transparent; end it in .png, .webp, .tif or .svg")

    def _paint_film(self, clip: Clip, faces: FaceOrder, path: Path) -> None:
        from ..painting.output.film import painted_frames

        frames = painted_frames(
            self.style, self.style.program, clip, self.output_size, self.backend, self.subject, faces
        )
        write_film(path, _with_progress(frames, len(clip.durations)), clip.durations, clip)

    def _paint_still(self, easel: Easel, photo: Path, path: Path, still: Still) -> None:
        if easel.settings.focus:
            report_faces(self.face_order, easel.analysis, photo)
        program = self.style.program
        still.write(easel, program, path)
        if self.animate:
            size = self.animate_size or min(still.size, exports.TIME_LAPSE_SIZE)
            exports.write_time_lapse(easel, program, path.with_suffix(self.time_lapse), size, self.durations)
        if self.stroke_list:
            exports.write_stroke_list(easel, program, path.with_suffix(".strokes.json"))
