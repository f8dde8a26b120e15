"""The page's requests."""

import io
import secrets
from pathlib import Path
from typing import Any

from flask import Flask, Response, request, send_file
from PIL import Image

from ..errors import InputError, check_whole
from ..imaging.files import Pixels, encoded, open_image, read_image, sample_photo
from ..painting.focus import read_mask
from ..painting.preset import preset_names, read_preset
from ..painting.replay import durations
from ..painting.settings import SETTINGS
from ..runs.breeding import descendants, variations
from ..runs.evolution import Evolution
from ..runs.painting_job import PaintingJob
from .guard import guard
from .session import Session
from .studio import Studio

# Plenty for a print, since strokes are drawn at the output's size whatever the photo's.
_PHOTO_SIZE = 2560
_OUTPUT_SIZE, _PREVIEW_SIZE, _REPLAY_SIZE, _LARGEST = 2048, 1400, 640, 8000


def _uploaded(field: str) -> Image.Image:
    file = request.files[field]
    return open_image(file.stream, file.filename)


def _shrunk(pixels: Pixels, size: int) -> Image.Image:
    image = Image.fromarray(pixels)
    image.thumbnail((size, size))
    return image


def _send(content: bytes, name: str) -> Response:
    return send_file(io.BytesIO(content), download_name=name, as_attachment="download" in request.args)


def create_app(studio: Studio) -> Flask:
    app = Flask(__name__)
    guard(app)

    def session() -> Session:
        return studio.session(request.args["run"])

    def chosen(painting: bool = False) -> tuple[Any, Any]:
        """Return the request's job and individual."""
        job = session().evolution.job
        if painting and not isinstance(job, PaintingJob):
            raise InputError("this run evolves expressions, which have no strokes or photo")
        return job, session().individual(request.args["key"])

    @app.get("/")
    def page() -> Response:
        return app.send_static_file("index.html")

    @app.get("/api/runs")
    def runs() -> dict[str, Any]:
        return {
            "runs": list(studio.folders()),
            "presets": sorted(preset_names(), key=lambda name: (name != "oil", name == "thesis")),
            "settings": [
                {
                    "name": name,
                    "whole": each.is_whole,
                    "help": each.help,
                    "limits": each.limits,
                    "choices": each.choices,
                }
                for name, each in SETTINGS.items()
            ],
            "defaults": {name: read_preset(name)["settings"] for name in preset_names()},
        }

    @app.post("/api/runs")
    def start() -> dict[str, str]:
        """Paint an upload, another run's photo, or else the bundled one."""
        preset = request.form["preset"]
        if "photo" in request.files:
            title, photo = (
                Path(request.files["photo"].filename or "").stem,
                read_image(_shrunk(read_image(_uploaded("photo")), _PHOTO_SIZE)),
            )
        elif "run" in request.args:
            title, photo = request.args["run"], chosen(painting=True)[0].pictures["photo"]
        else:
            title, photo = "coffee", read_image(sample_photo())
        pictures, options = {"photo": photo}, {"preset": preset, "output_size": _OUTPUT_SIZE}
        options |= {name: request.form[name] for name in SETTINGS if request.form.get(name)}
        if "mask" in request.files:
            pictures["mask"] = read_image(read_mask(_uploaded("mask")))
            options.setdefault("focus", 1)
        job = PaintingJob(options, pictures)
        return {"run": studio.start(title, Evolution(job, job.search()))}

    @app.get("/api/state")
    def state() -> dict[str, Any]:
        return session().state()

    @app.post("/api/pause")
    def pause() -> dict[str, Any]:
        session().pause()
        return session().state()

    @app.post("/api/resume")
    def resume() -> dict[str, Any]:
        given = request.get_json()
        if not isinstance(given, dict) or not isinstance(given.get("weights"), dict):
            raise InputError("give weights, rate and generations")
        studio.pause_all()
        session().resume(given["weights"], given.get("rate", -1), given.get("generations", -1))
        return session().state()

    @app.get("/api/gallery")
    def gallery() -> list[str]:
        return session().gallery()

    @app.post("/api/variations")
    def vary() -> list[str]:
        return [session().show(child) for child in variations(*chosen(), secrets.randbits(32))]

    @app.post("/api/breed")
    def breed() -> dict[str, str]:
        return {"run": studio.start(request.args["run"], descendants(session().evolution, chosen()[1]))}

    @app.get("/api/picture")
    def picture() -> Response:
        job, individual = chosen()
        size = request.args.get("size", _PREVIEW_SIZE, int)
        check_whole("size", size, 1, _LARGEST)
        image = job.render(individual, size)
        if "download" in request.args:
            return _send(encoded(image, "PNG"), job.picture_name)
        return _send(encoded(image, "JPEG", quality=90), "picture.jpg")

    @app.get("/api/formulas")
    def formula_lines() -> list[str]:
        job, individual = chosen()
        return job.formulas(individual)

    @app.get("/api/file")
    def file() -> Response:
        job, individual = chosen()
        return _send(job.text(individual), job.result_name)

    @app.get("/api/photo")
    def photo() -> Response:
        return _send(
            encoded(_shrunk(chosen(painting=True)[0].pictures["photo"], _PREVIEW_SIZE), "JPEG"), "photo.jpg"
        )

    @app.get("/api/replay")
    def replay() -> Response:
        job, individual = chosen(painting=True)
        frames = job.problem.replay(individual, _REPLAY_SIZE)
        return _send(
            encoded(
                frames[0],
                "WEBP",
                quality=80,
                method=0,
                save_all=True,
                append_images=frames[1:],
                duration=list(map(round, durations())),
            ),
            "replay.webp",
        )

    @app.post("/api/try")
    def try_on_photo() -> Response:
        job, individual = chosen(painting=True)
        painting = job.problem.style(individual).paint(_uploaded("photo"), _OUTPUT_SIZE)
        return _send(encoded(painting, "JPEG"), "painting.jpg")

    return app
