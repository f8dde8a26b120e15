"""Serving the page on loopback."""

import contextlib
import logging
import signal
import socket
import sys
from collections.abc import Callable
from pathlib import Path

from werkzeug.serving import make_server

from ..errors import InputError
from .app import create_app
from .studio import Studio
from .warming import Warming

# A request takes the GIL hundreds of times, and by default would wait 5 ms each time for the compiler.
_SWITCH_SECONDS = 0.0005


def serve(root: Path, port: int, announce: Callable[[str], object]) -> None:
    """Serve until Ctrl-C or SIGTERM, and then save the run that was evolving."""
    studio = Studio(root)
    logging.getLogger("werkzeug").setLevel(logging.WARNING)
    sys.setswitchinterval(_SWITCH_SECONDS)
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise InputError(f"cannot listen on port {port} ({error.strerror}); choose another --port") from None
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with listener, contextlib.suppress(KeyboardInterrupt):
        app = create_app(studio, warming := Warming(studio.filling))
        warming.start()
        server = make_server("127.0.0.1", port, app, threaded=True, fd=listener.fileno())
        announce(f"http://127.0.0.1:{listener.getsockname()[1]}/")
        server.serve_forever()
    if studio.evolver.is_busy:
        announce("Saving the run that was evolving. Press Ctrl-C again to stop at once.")
    studio.evolver.stop()
