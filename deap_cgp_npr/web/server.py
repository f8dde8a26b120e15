"""Serving the page on loopback."""

import contextlib
import logging
import signal
import socket
import threading
from collections.abc import Callable
from pathlib import Path

from werkzeug.serving import make_server

from ..cgp.genome import Genome
from ..errors import InputError
from ..imaging.files import sample_photo
from ..painting.painter import Painter
from ..painting.preset import preset_names
from .app import create_app
from .studio import Studio


def _warm_up() -> None:
    """Load the kernels and the brushes while the user is still choosing a photo."""

    for preset in sorted(preset_names(), key="oil".__ne__):
        painter = Painter(sample_photo(), preset, size=32, strokes=20, backend="cpu")
        painter(painter.initGenome(Genome))


def serve(root: Path, port: int, announce: Callable[[str], object]) -> None:
    """Serve until Ctrl-C or SIGTERM, and then save the runs that were evolving."""
    studio = Studio(root)
    logging.getLogger("werkzeug").setLevel(logging.WARNING)
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise InputError(f"cannot listen on port {port} ({error.strerror}); choose another --port") from None
    with listener:
        server = make_server("127.0.0.1", port, create_app(studio), threaded=True, fd=listener.fileno())
        announce(f"http://127.0.0.1:{listener.getsockname()[1]}/")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    threading.Thread(target=_warm_up, daemon=True).start()
    with contextlib.suppress(KeyboardInterrupt):
        server.serve_forever()
    studio.pause_all(wait=True)
