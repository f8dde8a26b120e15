"""A style: a program with the painter's settings, and its file."""

import dataclasses
import functools
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from deap import gp
from PIL import Image

from ..documents import Format, as_meant
from ..errors import InputError, check_whole
from ..imaging.files import Picture, read_image
from ..language.language import Language
from ..language.painting import OUTPUTS, WITH_FOCUS
from ..language.sets import primitive_set
from ..programs.formulas import read_formulas, write_formulas
from ..programs.program import Program, as_table
from ..storage import write_whole
from .brushes import MAX_BRUSHES, Brush
from .easel import Easel
from .focus import read_mask
from .settings import SETTING_NAMES, Settings, preset_names

FORMAT = Format("style", edited=True, max_bytes=256 * 1024 * 1024)
MAX_NODES = 10_000
_PARTS = {"formulas": list, "settings": dict, "seed": int, "brushes": list}


@functools.cache
def painting_set(focus: bool) -> gp.PrimitiveSet:
    return primitive_set("painting", WITH_FOCUS if focus else None)


@dataclass(frozen=True)
class Style:
    """Paints any photo, at any size. Get one from `Painter.style` or `Style.load`."""

    program: Program = dataclasses.field(repr=False)
    language: Language = dataclasses.field(repr=False)
    settings: Settings
    brushes: tuple[Brush, ...] = dataclasses.field(repr=False)
    seed: int

    @property
    def formulas(self) -> list[str]:
        return write_formulas(self.program, self.language, OUTPUTS)

    def easel(self, photo: Picture, backend: str = "auto", mask: Picture | None = None) -> Easel:
        subject = None if mask is None else read_mask(mask)
        return Easel(
            read_image(photo), self.settings, self.brushes, self.seed, self.language, backend, subject
        )

    def paint(
        self, photo: Picture, size: int | None = None, backend: str = "auto", mask: Picture | None = None
    ) -> Image.Image:
        """Return the painting with a long side of `size`; by default, the working size."""
        return self.easel(photo, backend, mask).render(self.program, size)

    def to_json(self) -> bytes:
        document = {
            "formulas": self.formulas,
            "settings": dataclasses.asdict(self.settings),
            "seed": self.seed,
            "brushes": [brush.to_json() for brush in self.brushes],
        }
        return FORMAT.encode(document)

    def save(self, path: str | os.PathLike[str]) -> None:
        write_whole(Path(path), self.to_json())

    @staticmethod
    def load(path: str | os.PathLike[str], pset: gp.PrimitiveSetTyped | None = None) -> "Style":
        """Read a style file, or the style that comes with the preset of that name.

        One that uses your own primitives needs the `pset` that has them.
        """
        if str(path) in preset_names() and not Path(path).is_file():
            path = Path(__file__).with_name("styles") / f"{path}.json"
        document = FORMAT.read(Path(path))
        try:
            return _from_document(document | {"seed": as_meant(document.get("seed"))}, pset)
        except ValueError as error:
            raise InputError(f"cannot use the style {path}: {error}") from None


def _from_document(document: Any, pset: gp.PrimitiveSetTyped | None) -> Style:
    for part, kind in _PARTS.items():
        if not isinstance(document.get(part), kind):
            raise InputError(f"{part} is missing or of the wrong type")
    if odd := sorted(set(document["settings"]) ^ set(SETTING_NAMES)):
        raise InputError(f"the setting {odd[0]!r} is {'missing' if odd[0] in SETTING_NAMES else 'unknown'}")
    if not all(isinstance(line, str) for line in document["formulas"]):
        raise InputError("each formula must be text")
    settings = Settings(**{name: as_meant(value) for name, value in document["settings"].items()})
    language = Language.of(pset or painting_set(settings.focus > 0))
    program = read_formulas(document["formulas"], language, OUTPUTS)
    check_whole("the number of nodes", len(as_table(program, language)), 1, MAX_NODES)
    check_whole("the number of brushes", len(document["brushes"]), 1, MAX_BRUSHES)
    return Style(
        program, language, settings, tuple(map(Brush.from_json, document["brushes"])), document["seed"]
    )
