"""Beginning, pausing and steering searches."""

from flask import Flask, request

from ...documents import Document
from ...imaging.files import read_image, sample_photo
from .. import beginnings, steering, uploads
from ..studio import Studio
from .asked import Asked, given_values


def add_routes(app: Flask, studio: Studio, asked: Asked) -> None:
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
        steering.prepare_to_go_on(studio.session(asked.run))
        studio.evolver.go(asked.run)
        return {}

    @app.post("/api/steer")
    @studio.attention.urgent()
    def steer() -> Document:
        steering.steer(studio.session(asked.run), given := given_values())
        if "weights" in given:
            studio.evolver.write_results(asked.run)
        return {}
