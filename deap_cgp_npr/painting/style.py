"""A style: a program with the painter's settings, and its file."""

import dataclasses
import functools
import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from deap import gp
from PIL import Image

from ..errors import InputError, check_whole
from ..imaging.files import Picture, read_image
from ..language.language import Language
from ..language.painting import OUTPUTS
from ..language.sets import primitive_set
from ..programs.formulas import read_formulas, write_formulas
from ..programs.program import Program
from ..storage import write_whole
from .brushes import Brush, load_brushes
from .easel import Easel
from .settings import SETTING_NAMES, Settings

FORMAT, VERSION = "deap_cgp_npr style", 1
_PARTS = {"formulas": list, "settings": dict, "seed": int, "brushes": list}


@functools.cache
def painting_set() -> gp.PrimitiveSet:
    return primitive_set("painting")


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

    def paint(self, photo: Picture, size: int | None = None, backend: str = "auto") -> Image.Image:
        """Return the painting with a long side of `size`; by default, the working size."""
        easel = Easel(read_image(photo), self.settings, self.brushes, self.seed, self.language, backend)
        return easel.render(self.program, size)

    def save(self, path: str | os.PathLike[str]) -> None:
        document = {
            "format": FORMAT,
            "version": VERSION,
            "formulas": self.formulas,
            "settings": dataclasses.asdict(self.settings),
            "seed": self.seed,
            "brushes": [brush.to_json() for brush in self.brushes],
        }
        # `default` turns NumPy's numbers into Python's.
        text = json.dumps(document, indent=2, default=lambda number: number.item())
        write_whole(Path(path), f"{text}\n".encode())

    @staticmethod
    def load(path: str | os.PathLike[str], pset: gp.PrimitiveSetTyped | None = None) -> "Style":
        """Read a style file. One that uses your own primitives needs the `pset` that has them."""
        try:
            return _from_document(json.loads(Path(path).read_bytes()), Language.of(pset or painting_set()))
        except OSError as error:
            raise InputError(f"cannot read {path}: {error.strerror}") from None
        except InputError as error:
            raise InputError(f"cannot use the style {path}: {error}") from None
        except (ValueError, RecursionError) as error:
            raise InputError(f"{path} is damaged, or is not a style file: {error}") from None


def _from_document(document: Any, language: Language) -> Style:
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError("it is not a style file; give a style.json that `cgp-npr paint` wrote")
    check_whole("version", document.get("version"), 1)
    if document["version"] > VERSION:
        raise InputError(
            f"its version is {document['version']}, and this release reads {VERSION}; upgrade deap_cgp_npr"
        )
    for part, kind in _PARTS.items():
        if not isinstance(document.get(part), kind):
            raise InputError(f"{part} is missing or of the wrong type")
    if odd := sorted(set(document["settings"]) ^ set(SETTING_NAMES)):
        raise InputError(f"the setting {odd[0]!r} is {'missing' if odd[0] in SETTING_NAMES else 'unknown'}")
    if not all(isinstance(line, str) for line in document["formulas"]):
        raise InputError("each formula must be text")
    return Style(
        read_formulas(document["formulas"], language, OUTPUTS),
        language,
        Settings(**document["settings"]),
        load_brushes([Brush.from_json(entry) for entry in document["brushes"]]),
        document["seed"],
    )
