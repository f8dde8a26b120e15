"""Reading a request, and answering with a picture."""

from typing import Any

from flask import Response, request
from PIL import Image

from ...documents import Document
from ...errors import InputError, check_whole
from ...imaging.files import encoded
from ...runs.choices import Choice
from ..paintings import PaintingBench
from ..session import Session
from ..studio import Studio
from ..views import run_view

_LARGEST = 8000
_FOR_GOOD = "private, max-age=31536000, immutable"


def asked_size() -> int:
    check_whole("size", size := request.args.get("size", 1400, int), 1, _LARGEST)
    return size


def as_picture(image: Image.Image, kind: str = "JPEG", **options: Any) -> Response:
    """An address always gives the same picture, so the browser may keep it."""
    content = encoded(image, kind, **{"quality": 90, "subsampling": 0} if kind == "JPEG" else options)
    return Response(content, mimetype=f"image/{kind.lower()}", headers={"Cache-Control": _FOR_GOOD})


def shrunk(image: Image.Image, size: int) -> Image.Image:
    image.thumbnail((size, size))
    return image


def given_values() -> Document:
    if not isinstance(given := request.get_json(), dict):
        raise InputError("send names with values")
    return given


class Asked:
    """What the request in hand names."""

    def __init__(self, studio: Studio) -> None:
        self._studio = studio

    @property
    def run(self) -> str:
        return request.args["run"]

    def picture(self) -> tuple[Session, Choice]:
        session = self._studio.session(self.run)
        return session, session.find(request.args.get("picture"))

    def painting(self) -> tuple[Session, Choice, PaintingBench]:
        session, choice = self.picture()
        if not isinstance(session.bench, PaintingBench):
            raise InputError("this run evolves expressions, which have no strokes or photo")
        return session, choice, session.bench

    def summary(self) -> Document:
        return self._studio.summary(self.run, self._studio.library.folder(self.run))

    def view(self) -> Document:
        # The state first, so that a run that is said to have finished shows what it finished with.
        return self.summary() | run_view(*self.picture(), "own" in request.args)
