"""The list of runs and its trash, and what the page needs before it draws."""

import importlib.util

from flask import Flask, Response, request

from ...documents import Document
from ...errors import InputError
from ...imaging.files import open_image
from ...painting.settings.declarations import SETTINGS
from ..library import ROOT
from ..session import COVER_SIZE
from ..sliders import SLIDERS
from ..studio import Studio
from ..warming import Warming
from .asked import Asked, as_picture, shrunk


def add_routes(app: Flask, studio: Studio, asked: Asked, warming: Warming) -> None:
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
        return as_picture(shrunk(open_image(path, path.name).convert("RGB"), COVER_SIZE))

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
