"""A style: a program with the painter's settings and colours, and its file."""

import dataclasses
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

from deap import gp
from PIL import Image

from ...documents import Document, Format, as_meant
from ...errors import InputError, check_whole
from ...imaging.files import Picture
from ...language.language import Language
from ...programs.program import Program, as_table
from ...storage import write_whole
from ..colors.palettes import Colors, Palette, read_palette
from ..easel.setup import Recipe
from ..marks.brushes import MAX_BRUSHES, Brush
from ..output.printing import Length, Paper
from ..output.stills import read_still
from ..photo.boxes import Faces
from ..planning.vocabulary import from_formulas, to_formulas, whole_set
from ..settings.declarations import SETTINGS, Settings
from ..settings.keywords import AllSettingKeywords
from .catalog import bundled_path, style_names
from .migrations import style_from_version_1, style_from_version_2, style_from_version_3

FORMAT = Format("style", [style_from_version_1, style_from_version_2, style_from_version_3], edited=True)
MAX_NODES = 10_000
_SVG_SIZE = 2048
_PARTS = {"formulas": list, "settings": dict, "seed": int, "brushes": list, "colors": dict}


@dataclass(frozen=True)
class Style(Recipe):
    """Paints any photo, at any size. Get one from `Painter.style` or `Style.load`."""

    program: Program = dataclasses.field(repr=False)

    @property
    def formulas(self) -> list[str]:
        return to_formulas(self.program, self.language)

    def changed(
        self, seed: int | None = None, palette: Palette | None = None, **settings: Unpack[AllSettingKeywords]
    ) -> Style:
        """Return the style with another `seed`, only the paints of `palette`, or other `settings`."""
        seed = self.seed if seed is None else seed
        colors = self.colors if palette is None else Colors(read_palette(palette))
        chosen = self.settings.changed(dict(settings))
        return dataclasses.replace(self, seed=seed, colors=colors, settings=chosen)

    def paint(
        self,
        photo: Picture,
        size: int | None = None,
        backend: str = "auto",
        mask: Picture | None = None,
        faces: Faces = "auto",
        *,
        paper: str | None = None,
        paper_margin: Length | None = None,
        print_size: str | None = None,
        dpi: int | None = None,
        transparent: bool = False,
    ) -> Image.Image:
        """Return the painting with a long side of `size`; by default, the working size.

        `photo` is a path, Pillow image or array, and so is `mask`, which is white on the subject. `backend`
        is `"auto"`, `"cpu"` or `"cuda"`. `faces` is `"auto"`, `"none"`, or a list of `(left, top, width,
        height)` in the upright photo's pixels, with `"auto"` among them to add to those that are found.

        `paper`, such as `"A4"`, gives that sheet with the painting inside its `paper_margin`. `print_size`,
        such as `"70cm"`, is the painting's long side. Either sets the size with `dpi`, which the picture's
        `info` records. With `transparent`, the picture is as clear as the photo.
        """
        sizes = Paper(paper, paper_margin, print_size, dpi)
        pixels, still = read_still(photo, size, sizes, lambda _: self.settings.size, transparent=transparent)
        return still.picture(self.easel(pixels, backend, mask, faces), self.program)

    def svg(
        self,
        photo: Picture,
        size: int | None = None,
        pen: bool = False,
        mask: Picture | None = None,
        faces: Faces = "auto",
        *,
        paper: str | None = None,
        paper_margin: Length | None = None,
        print_size: str | None = None,
        pen_width: Length | None = None,
        transparent: bool = False,
    ) -> str:
        """Return the painting as SVG, with a long side of `size`; by default, 2,048.

        With `pen`, or a `pen_width` in millimetres, it is lines in an order for a plotter. A palette gives a
        layer for each paint or pen. `photo`, `mask`, `faces`, `paper`, `paper_margin`, `print_size` and
        `transparent` are as for `paint`.
        """
        sizes, pen = Paper(paper, paper_margin, print_size, None), pen or pen_width is not None
        pixels, still = read_still(photo, size, sizes, lambda _: _SVG_SIZE, True, transparent)
        still = still.with_pen(pen_width) if pen else still
        return still.svg(self.easel(pixels, mask=mask, faces=faces), self.program)

    def film(
        self,
        clip: str | os.PathLike[str],
        output: str | os.PathLike[str],
        size: int | None = None,
        backend: str = "auto",
        mask: Picture | None = None,
        faces: Faces = "auto",
    ) -> None:
        """Paint the animation or video in the file `clip` into the file `output`.

        `size` is by default the clip's. `backend`, `mask` and `faces` are as for `paint`.
        """
        from ...imaging.films import clip_for_film, write_film
        from ..output.film import painted_frames

        source = clip_for_film(Path(clip), Path(output), size)
        frames = painted_frames(self, self.program, source, size, backend, mask, faces)
        write_film(Path(output), frames, source.durations, source)

    def document(self) -> Document:
        return {
            "formulas": self.formulas,
            "settings": dataclasses.asdict(self.settings),
            "seed": self.seed,
            "brushes": [brush.to_json() for brush in self.brushes],
            "colors": self.colors.to_json(),
        }

    def to_json(self) -> bytes:
        return FORMAT.encode(self.document())

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the style file at `path`."""
        write_whole(Path(path), self.to_json())

    @staticmethod
    def load(path: str | os.PathLike[str], pset: gp.PrimitiveSetTyped | None = None) -> Style:
        """Read the style file at `path`, or the bundled style of that name.

        One that uses your own primitives needs the `pset` that has them.
        """
        if not Path(path).is_file() and as_meant(str(path)) in style_names():
            path = bundled_path(as_meant(str(path)))
        elif not (Path(path).exists() or Path(path).suffix):
            raise InputError(f"there is no style {path}; name a file, or one of {', '.join(style_names())}")
        return Style.from_document(FORMAT.read(Path(path)), path, pset)

    @staticmethod
    def bundled(name: str) -> Style:
        """Return the bundled style of that `name`, even where the working folder has such a file."""
        return Style.load(bundled_path(name))

    @staticmethod
    def from_document(document: Document, name: object, pset: gp.PrimitiveSetTyped | None = None) -> Style:
        """`name` is for messages."""
        try:
            return _from_document(document | {"seed": as_meant(document.get("seed"))}, pset)
        except ValueError as error:
            raise InputError(f"cannot use the style {name}: {error}") from None


def _from_document(document: Document, pset: gp.PrimitiveSetTyped | None) -> Style:
    for part, kind in _PARTS.items():
        if not isinstance(document.get(part), kind):
            raise InputError(f"{part} is missing or of the wrong type")
    if odd := sorted(set(document["settings"]) ^ set(SETTINGS)):
        raise InputError(f"the setting {odd[0]!r} is {'missing' if odd[0] in SETTINGS else 'unknown'}")
    if not all(isinstance(line, str) for line in document["formulas"]):
        raise InputError("each formula must be text")
    language = Language.of(whole_set(pset))
    program = from_formulas(document["formulas"], language)
    check_whole("the number of nodes", len(as_table(program, language)), 1, MAX_NODES + 100)
    check_whole("the number of brushes", len(document["brushes"]), 1, MAX_BRUSHES)
    brushes = tuple(map(Brush.from_json, document["brushes"]))
    settings, colors = Settings(**document["settings"]), Colors.from_json(document["colors"])
    return Style(language, settings, brushes, colors, document["seed"], program)
