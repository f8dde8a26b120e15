"""Choosing, varying and adjusting pictures."""

import secrets

from flask import Flask, request

from ...documents import Document
from ...errors import InputError, check_choice
from ...painting.colors.palettes import Colors, listed_paints, read_palette, sampled
from ...runs.choices import Choice
from .. import uploads
from ..studio import Studio
from .asked import Asked, given_values


def _given_colors(kind: str) -> Colors:
    if kind in ("swatches", "picture"):
        picture = uploads.picture(request.files["file"])[0]
        return Colors(samples=sampled(picture)) if kind == "picture" else Colors(read_palette(picture))
    return Colors(listed_paints(request.form["paints"]) if kind == "paints" else ())


def add_routes(app: Flask, studio: Studio, asked: Asked) -> None:
    urgent = studio.attention.urgent

    @app.get("/api/state")
    def state() -> Document:
        return asked.view()

    @app.post("/api/choose")
    @urgent()
    def choose() -> Document:
        if "recipe" in request.form:
            studio.session(asked.run).offer_again(request.form["recipe"])
        session, choice = asked.picture()
        session.keep(choice, is_on_view="aside" not in request.args)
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
        (session, choice, _), given = asked.painting(), given_values()
        changes: Document = {"seed": 1 + secrets.randbelow(2**32 - 1)} if given.get("shuffle") else {}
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
        session, choice, bench = asked.painting()
        kind = request.form["colors"]
        check_choice("colors", kind, ("own", "photo", "paints", "swatches", "picture"))
        held = None if kind == "own" else bench.held_colors(_given_colors(kind))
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
