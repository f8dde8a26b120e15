"""Keeping other sites out, and turning failures into messages."""

from flask import Flask, Response, abort, jsonify, request
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge

from ..errors import TROUBLE, InputError, in_words

MAX_UPLOAD_BYTES = 200 * 1024 * 1024


class Missing(InputError):
    """A run that is not there. It is `restorable` if it is in the trash."""

    def __init__(self, name: str, restorable: bool) -> None:
        super().__init__(
            f"the run {name!r} is in the trash" if restorable else f"there is no run {name!r} here"
        )
        self.restorable = restorable


def guard(app: Flask) -> None:
    # Any other host name is a site that has pointed its own name at this machine.
    app.config.update(MAX_CONTENT_LENGTH=MAX_UPLOAD_BYTES, TRUSTED_HOSTS=["127.0.0.1", "localhost"])

    @app.before_request
    def refuse_other_origins() -> None:
        own = request.host_url.rstrip("/")
        # A link to the page itself is harmless.
        foreign = (
            request.headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin")
            and request.path != "/"
        )
        if foreign or request.headers.get("Origin", own) != own:
            abort(403, "requests from other sites are refused")

    @app.after_request
    def restrict_the_page(response: Response) -> Response:
        response.headers["Content-Security-Policy"] = (
            "default-src 'self'; img-src 'self' blob: data:; frame-ancestors 'none'"
        )
        response.headers["Cross-Origin-Resource-Policy"] = "same-origin"
        response.headers["X-Content-Type-Options"] = "nosniff"
        return response

    @app.errorhandler(HTTPException)
    def explain_refusal(error: HTTPException) -> tuple[Response, int]:
        too_large = isinstance(error, RequestEntityTooLarge)
        message = (
            f"the upload is over {MAX_UPLOAD_BYTES >> 20} MB; save it smaller"
            if too_large
            else error.description
        )
        return jsonify(error=message), error.code or 400

    app.register_error_handler(
        Missing, lambda error: (jsonify(error=str(error), restorable=error.restorable), 404)
    )
    for kind in TROUBLE:
        app.register_error_handler(kind, lambda error: (jsonify(error=in_words(error)), 400))
