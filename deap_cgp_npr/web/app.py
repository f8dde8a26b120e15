"""The page's requests. `run` and `picture` in an address say what each is about."""

import importlib.util
import io
import random
import tempfile
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from flask import Flask, Response, request, send_file
from PIL import Image

from ..documents import Document
from ..errors import InputError, check_choice, check_whole
from ..imaging.files import encoded, open_image, read_image, sample_photo
from ..painting.colors import Colors, listed_paints, read_palette, sampled
from ..painting.settings import SETTINGS
from ..runs.choices import Choice
from . import beginnings, downloads, steering, uploads
from .guard import guard
from .library import ROOT
from .paintings import PaintingBench
from .session import Session
from .sliders import SLIDERS
from .studio import Studio
from .views import run_view
from .warming import Warming

_LARGEST, _COVER_SIZE = 8000, 560
_FOR_GOOD = "private, max-age=31536000, immutable"


def _size() -> int:
    check_whole("size", size := request.args.get("size", 1400, int), 1, _LARGEST)
    return size


def _shown(image: Image.Image, kind: str = "JPEG", **options: Any) -> Response:
    """An address always gives the same picture, so the browser may keep it."""
    content = encoded(image, kind, **{"quality": 90, "subsampling": 0} if kind == "JPEG" else options)
    return Response(content, mimetype=f"image/{kind.lower()}", headers={"Cache-Control": _FOR_GOOD})


def _shrunk(image: Image.Image, size: int) -> Image.Image:
    image.thumbnail((size, size))
    return image


def _given() -> Document:
    if not isinstance(given := request.get_json(), dict):
        raise InputError("send names with values")
    return given


class _Request:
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


def _add_library(app: Flask, studio: Studio, asked: _Request, warming: Warming) -> None:
    library = studio.library

    @app.get("/api/runs")
    def runs() -> Document:
        found = [studio.summary(*each) for each in library.folders().items()]
        deleted = [
            library.summary(each) | {"name": name} for name, each in library.folders(deleted=True).items()
        ]
        return {"runs": sorted(found, key=lambda each: -each["made"]), "deleted": deleted}

    @app.get("/api/readiness")
    def readiness() -> Document:
        return {"compiling": warming.is_compiling, "ready": warming.is_done}

    @app.get("/api/controls")
    def controls() -> Document:
        return {
            "settings": [
                {"name": name, "help": each.help, "limits": each.limits, "choices": each.choices}
                for name, each in SETTINGS.items()
            ],
            "sliders": [
                {"name": name, "label": each.label, "ends": each.ends} for name, each in SLIDERS.items()
            ],
            "video": bool(importlib.util.find_spec("av")),
            "isRun": ROOT in library.folders(),
        }

    @app.get("/api/cover")
    def cover() -> Response:
        folder = library.folder(asked.run, "deleted" in request.args)
        if not (path := library.cover(folder, library.summary(folder))):
            raise InputError("this run has no picture yet")
        return _shown(_shrunk(open_image(path, path.name).convert("RGB"), _COVER_SIZE))

    @app.post("/api/rename")
    def rename() -> Document:
        studio.rename(asked.run, request.form["title"])
        return {}

    @app.post("/api/delete")
    def delete() -> Document:
        return {"run": studio.delete(asked.run)}

    @app.post("/api/restore")
    def restore() -> Document:
        return {"run": studio.restore(asked.run)}


def _add_searching(app: Flask, studio: Studio, asked: _Request) -> None:
    @app.post("/api/runs")
    @studio.attention.urgent()
    def paint_photo() -> Document:
        """Paint an upload or the bundled photo: in a style that is sent or named, or else in oil."""
        files, look = request.files, None
        if "style" in files:
            look = uploads.title(files["style"]), uploads.style(files["style"])
        elif "run" in request.args:
            _, choice, bench = asked.painting()
            look = choice.name, bench.style(choice)
        if "photo" in files:
            title, (photo, is_frame) = uploads.title(files["photo"]), uploads.picture(files["photo"])
        else:
            title, photo, is_frame = "coffee", read_image(sample_photo()), False
        name, key = beginnings.from_photo(studio, title, photo, look)
        studio.evolver.go(name, first="later" not in request.form)
        return {"run": name, "picture": key, "isFrame": is_frame}

    @app.post("/api/evolve")
    @studio.attention.urgent()
    def evolve() -> Document:
        title, form = asked.summary()["title"], request.form
        if "like" in request.files:
            painting = uploads.title(request.files["like"]), uploads.picture(request.files["like"])[0]
            name = beginnings.like(studio, title, *asked.painting(), *painting, "keep_colors" in form)
        elif "explore" in form:
            name = beginnings.explore(studio, title, *asked.painting())
        else:
            name = beginnings.refine(studio, title, *asked.picture())
        studio.evolver.go(name)
        return {"run": name}

    @app.post("/api/pause")
    def pause() -> Document:
        studio.evolver.pause(asked.run)
        return {}

    @app.post("/api/go")
    def go() -> Document:
        steering.extend(studio.session(asked.run))
        studio.evolver.go(asked.run)
        return {}

    @app.post("/api/steer")
    @studio.attention.urgent()
    def steer() -> Document:
        steering.steer(studio.session(asked.run), given := _given())
        if "weights" in given:
            studio.evolver.write_results(asked.run)
        return {}


def _add_choosing(app: Flask, studio: Studio, asked: _Request) -> None:
    urgent = studio.attention.urgent

    @app.get("/api/state")
    def state() -> Document:
        return asked.view()

    @app.post("/api/choose")
    @urgent()
    def choose() -> Document:
        session, choice = asked.picture()
        session.keep(choice)
        return {}

    @app.post("/api/vary")
    @urgent()
    def vary() -> Document:
        session, choice = asked.picture()
        session.vary(choice)
        return {}

    @app.post("/api/adjust")
    @urgent()
    def adjust() -> Document:
        """An empty setting, and a slider at 0, are the style's own."""
        (session, choice, _), given = asked.painting(), _given()
        changes: Document = (
            {"seed": random.SystemRandom().randrange(1, 2**32)} if given.get("shuffle") else {}
        )
        for part, nothing in (("sliders", 0), ("settings", "")):
            if not isinstance(values := given.get(part, {}), dict):
                raise InputError(f"send {part} as names with values")
            merged = choice.changes.get(part, {}) | values
            changes[part] = {name: value for name, value in merged.items() if value != nothing}
        changes = dict.fromkeys(("sliders", "settings", "seed")) if given.get("reset") else changes
        return {"picture": session.changed(choice, "Adjusted", **changes).key}

    @app.post("/api/colors")
    @urgent()
    def recolor() -> Document:
        (session, choice, bench), files = asked.painting(), request.files
        check_choice(
            "colors", kind := request.form["colors"], ("own", "photo", "paints", "swatches", "picture")
        )
        if kind == "picture":
            colors = Colors(samples=sampled(uploads.picture(files["file"])[0]))
        elif kind == "swatches":
            colors = Colors(read_palette(uploads.picture(files["file"])[0]))
        else:
            colors = Colors(listed_paints(request.form["paints"]) if kind == "paints" else ())
        held = None if kind == "own" else bench.held_colors(colors)
        return {"picture": session.changed(choice, "Other colours", colors=held).key}

    @app.post("/api/mask")
    @urgent()
    def mark_subject() -> Document:
        session, choice, bench = asked.painting()
        held = bench.held_mask(uploads.mask(request.files["mask"])) if "mask" in request.files else None
        return {"picture": session.changed(choice, "Subject marked" if held else "No subject", mask=held).key}

    @app.post("/api/style")
    @urgent()
    def wear_style() -> Document:
        (session, choice, bench), file = asked.painting(), request.files["style"]
        worn = Choice(bench.source_of(uploads.style(file)), choice.of_the_photo, uploads.title(file))
        return {"picture": session.offer(worn).key}


def _add_pictures(app: Flask, studio: Studio, asked: _Request) -> None:
    attention = studio.attention

    @app.get("/api/picture")
    @attention.urgent()
    def picture() -> Response:
        session, choice = asked.picture()
        return _shown(session.bench.render(choice, _size()))

    @app.get("/api/tile")
    def tile() -> Response:
        """The header says how much it is wanted; in the address, that would defeat the browser's cache."""
        need = {"action": attention, "filling": studio.filling}.get(request.headers.get("Need", ""))
        if need is not attention:
            attention.give_way()
        with need.urgent() if need else nullcontext():
            session, choice = asked.picture()
            return _shown(session.bench.tile(choice, _size()))

    @app.get("/api/photo")
    def photo() -> Response:
        return _shown(_shrunk(Image.fromarray(asked.painting()[2].photo), _size()))

    @app.get("/api/mask")
    def mask() -> Response:
        _, choice, bench = asked.painting()
        return _shown(bench.mask(choice) or Image.new("L", (1, 1)), "PNG", icc_profile=None)

    @app.post("/api/mask-preview")
    def mask_preview() -> Response:
        return _shown(uploads.mask(request.files["mask"]), "PNG", icc_profile=None)

    @app.post("/api/download")
    def download() -> Response:
        (session, choice), order, clip = asked.picture(), request.form, request.files.get("clip")
        name = downloads.file_name(asked.summary()["title"], choice, order)
        with (
            tempfile.TemporaryDirectory() as folder,
            uploads.saved(clip) if clip else nullcontext() as source,
        ):
            downloads.write(session.bench, choice, order, Path(folder, name), source)
            return send_file(
                io.BytesIO(Path(folder, name).read_bytes()), download_name=name, as_attachment=True
            )


def create_app(studio: Studio, warming: Warming) -> Flask:
    app, asked = Flask(__name__), _Request(studio)
    guard(app)
    app.add_url_rule("/", "page", lambda: app.send_static_file("index.html"))
    _add_library(app, studio, asked, warming)
    for add in (_add_searching, _add_choosing, _add_pictures):
        add(app, studio, asked)
    return app
