"""Pictures to show, and files to take home."""

import io
import tempfile
from contextlib import nullcontext
from pathlib import Path

from flask import Flask, Response, request, send_file
from PIL import Image

from .. import downloads, uploads
from ..studio import Studio
from .asked import Asked, as_picture, asked_size, shrunk


def add_routes(app: Flask, studio: Studio, asked: Asked) -> None:
    attention = studio.attention

    @app.get("/api/picture")
    @attention.urgent()
    def picture() -> Response:
        session, choice = asked.picture()
        return as_picture(session.bench.render(choice, asked_size()))

    @app.get("/api/tile")
    def tile() -> Response:
        """The header says how much it is wanted; in the address, that would defeat the browser's cache."""
        need = {"action": attention, "filling": studio.filling}.get(request.headers.get("Need", ""))
        if need is not attention:
            attention.give_way()
        with need.urgent() if need else nullcontext():
            session, choice = asked.picture()
            return as_picture(session.bench.tile(choice, asked_size()))

    @app.get("/api/photo")
    def photo() -> Response:
        return as_picture(shrunk(Image.fromarray(asked.painting()[2].photo), asked_size()))

    @app.get("/api/mask")
    def mask() -> Response:
        _, choice, bench = asked.painting()
        return as_picture(bench.mask(choice) or Image.new("L", (1, 1)), "PNG", icc_profile=None)

    @app.post("/api/mask-preview")
    def mask_preview() -> Response:
        return as_picture(uploads.mask(request.files["mask"]), "PNG", icc_profile=None)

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
