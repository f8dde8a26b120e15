"""A painting run's pictures: any style, with the user's changes, on the run's photo."""

import dataclasses
import functools
import hashlib
import io
import json
import weakref
from collections.abc import Hashable
from typing import Any

from PIL import Image

from ..documents import DAMAGE, Document
from ..errors import InputError, check_choice, check_number
from ..imaging.files import Pixels, encoded, open_image, read_image
from ..painting.colors.palettes import Colors
from ..painting.easel.rendering import render
from ..painting.easel.setup import Easel
from ..painting.photo.analysis import Analysis
from ..painting.photo.boxes import FaceOrder, read_faces
from ..painting.photo.cache import Cache
from ..painting.photo.faces import Face
from ..painting.planning.vocabulary import from_formulas
from ..painting.search.encoding import can_be_bred
from ..painting.styles.style import FORMAT, Style
from ..programs.program import Program
from ..runs.breeding import variations
from ..runs.choices import Choice, Choices
from ..runs.island import RANDOM_LOCK
from ..runs.painting_job import PaintingJob
from . import media
from .bench import Bench
from .close_up import close_up
from .recent import Recent
from .sliders import SLIDERS

# Each search from a photo is a new run, so the open runs of one photo share what is known of it.
_PHOTOS: weakref.WeakValueDictionary[Any, Cache] = weakref.WeakValueDictionary()
_LARGEST_KEPT_TILE = 512


def _kind_of(colors: Colors) -> str:
    return "paints" if colors.paints else "picture" if colors.samples else "photo"


class PaintingBench(Bench):
    """A source is a style's `formulas`, and the file of its `base`: all the rest.

    The changes are `settings`, `sliders` and `seed`, and the files of `colors` and a `mask`.
    """

    def __init__(self, job: PaintingJob, choices: Choices) -> None:
        super().__init__(job)
        self.photo: Pixels = job.pictures["photo"]
        self._choices = choices
        self._bases: Recent[Style] = Recent(40)
        self._programs: Recent[Program] = Recent(200)
        key = self.photo.shape, hashlib.sha256(self.photo.tobytes()).digest()
        self._analyses = _PHOTOS.setdefault(key, Cache())
        own, self._face_order = job.problem.analysis, read_faces(job.options["faces"])
        if own.mask is not None:
            self.changes = {"mask": self.held_mask(own.mask)}
        self._analyses.get(self._analysis_key(own.size, self.changes, own.faces), lambda: own)
        self._bundled = [
            (Choice(self._source(*each.parts), {}, each.name), {"about": each.about, "shelf": each.shelf})
            for each in media.bundled()
        ]

    def held_mask(self, mask: Image.Image) -> str:
        return self._choices.hold(encoded(mask, "PNG", icc_profile=None), ".png")

    def held_colors(self, colors: Colors) -> str:
        return self._choices.hold(json.dumps(colors.to_json()).encode(), ".json")

    def _source(self, base: bytes, formulas: list[str]) -> Document:
        return {"base": self._choices.hold(base, ".json"), "formulas": formulas}

    def source_of(self, style: Style) -> Document:
        return self._source(*media.parts_of(style))

    def source(self, individual: Any) -> Document:
        return self.source_of(self.job.problem.style(individual))

    def bundled(self) -> list[tuple[Choice, Document]]:
        return self._bundled

    def _before_sliders(self, choice: Choice) -> Style:
        name, changes, file = choice.source["base"], choice.changes, self._choices.file
        style = self._bases.get(name, lambda: Style.from_document(FORMAT.decode(file(name), name), name))
        formulas = tuple(choice.source["formulas"])
        program = self._programs.get(formulas, lambda: from_formulas(formulas, style.language))
        style = dataclasses.replace(style, program=program)
        if "colors" in changes:
            style = dataclasses.replace(style, colors=Colors.from_json(json.loads(file(changes["colors"]))))
        settings = style.settings.changed(changes.get("settings", {}))
        if "mask" in changes and not settings.focus:
            settings = settings.changed({"focus": 1})
        return dataclasses.replace(style, settings=settings).changed(changes.get("seed"))

    def style(self, choice: Choice) -> Style:
        try:
            style = self._before_sliders(choice)
            for name, amount in sorted(choice.changes.get("sliders", {}).items()):
                check_choice("a slider", name, SLIDERS)
                check_number(name, amount, -1, 1)
                style = SLIDERS[name].move(style, amount)
        except InputError:
            raise
        except DAMAGE as error:
            raise InputError(f"that picture is damaged ({error!r})") from None
        return style

    def mask(self, choice: Choice) -> Image.Image | None:
        name = choice.changes.get("mask")
        return name and open_image(io.BytesIO(self._choices.file(name)), name, ["PNG"]).convert("L")

    @functools.cached_property
    def faces(self) -> tuple[Face, ...]:
        """The run's faces. If its own medium needed none, they are found now for the others."""
        order = self._face_order
        return self._analyses.get(order, lambda: order.faces_in(Image.fromarray(self.photo)))

    def _analysis_key(self, size: int, changes: Document, faces: tuple[Face, ...]) -> Hashable:
        return size, self._choices.file(changes["mask"]) if changes.get("mask") else None, faces

    def analysis(self, choice: Choice, size: int) -> Analysis:
        key = self._analysis_key(size, choice.changes, self.faces)
        return self._analyses.get(key, lambda: Analysis(self.photo, size, self.mask(choice), self.faces))

    def easel(self, choice: Choice) -> tuple[Easel, Style]:
        style = self.style(choice)
        return style.easel(self.analysis(choice, style.settings.size)), style

    def render(self, choice: Choice, size: int) -> Image.Image:
        easel, style = self.easel(choice)
        return render(easel, style.program, size)

    def tile(self, choice: Choice, side: int) -> Image.Image:
        def paint() -> Image.Image:
            easel, style = self.easel(choice)
            return close_up(easel, style.program, side)

        if side > _LARGEST_KEPT_TILE or all(choice.source != each.source for each, _ in self._bundled):
            return paint()
        style = self.style(choice)
        return self.analysis(choice, style.settings.size).cache.get(("tile", style, side), paint)

    def job_for(self, choice: Choice, options: Document, size: int | None, **more: Pixels) -> PaintingJob:
        """Return a job on this photo and its faces, with the choice's mask, at any known working `size`."""
        mask = self.mask(choice)
        pictures = {"photo": self.photo, **more} | ({"mask": read_image(mask)} if mask else {})
        options = options | {"faces": FaceOrder(known=self.faces).to_json()}
        return PaintingJob(options, pictures, self.analysis(choice, size) if size else None)

    def variations(self, choice: Choice, seed: int) -> list[Document]:
        """Each has the choice's base, so that the same changes can be made to it."""
        style = self._before_sliders(choice)
        job = self.job_for(choice, media.varying(style), style.settings.size)
        with RANDOM_LOCK:
            parent = job.individual(0)
        return [choice.source | {"formulas": job.formulas(each)} for each in variations(job, parent, seed)]

    def text(self, choice: Choice) -> bytes:
        return self.style(choice).to_json()

    def medium(self, choice: Choice) -> str:
        return media.medium_title(media.medium_of(self._before_sliders(choice)))

    def describe(self, choice: Choice) -> Document:
        plain, style, changes = self._before_sliders(choice), self.style(choice), choice.changes
        return {
            "formulas": style.formulas,
            "breeds": can_be_bred(plain),
            "medium": self.medium(choice),
            "settings": vars(plain.settings),
            "changed": list(changes.get("settings", {})),
            "sliders": {
                name: changes.get("sliders", {}).get(name, 0) if slider.suits(plain) else None
                for name, slider in SLIDERS.items()
            },
            "paints": style.colors.paints,
            "colors": _kind_of(style.colors) if "colors" in changes else "own",
            "mask": changes.get("mask"),
        }
