"""The page's server, put together."""

from flask import Flask

from .guard import guard
from .routes import choosing, library, pictures, searching
from .routes.asked import Asked
from .studio import Studio
from .warming import Warming


def create_app(studio: Studio, warming: Warming) -> Flask:
    app, asked = Flask(__name__), Asked(studio)
    guard(app)
    app.add_url_rule("/", "page", lambda: app.send_static_file("index.html"))
    library.add_routes(app, studio, asked, warming)
    for group in (searching, choosing, pictures):
        group.add_routes(app, studio, asked)
    return app
