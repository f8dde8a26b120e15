"""A worker process: SCOOP's own loop, which also imports the script as SCOOP does."""

import importlib
import importlib.machinery
import importlib.util
import os
import socket
import sys

from ..errors import InputError
from . import engine
from .place import here
from .processes import obey


def _import_main(arguments: list[str]) -> None:
    """Run the script's top level, which makes `creator`'s classes and what pickles call `__main__`."""
    if arguments[0] == "-m":
        sys.argv, sys.path[0] = arguments[1:], os.getcwd()
        module = importlib.import_module(arguments[1])
        if hasattr(module, "__path__"):
            module = importlib.import_module(f"{arguments[1]}.__main__")
        sys.modules["__main__"] = module
        return
    if not os.path.isfile(arguments[0]):
        raise InputError(f"{arguments[0]} is not on {socket.gethostname()}; give it one path on every host")
    sys.argv, sys.path[0] = arguments, os.path.dirname(os.path.realpath(arguments[0]))
    loader = importlib.machinery.SourceFileLoader(engine.SCRIPT, arguments[0])
    spec = importlib.util.spec_from_file_location(engine.SCRIPT, arguments[0], loader=loader)
    assert spec
    module = sys.modules["__main__"] = sys.modules[engine.SCRIPT] = importlib.util.module_from_spec(spec)
    # Not through the loader, which would leave a __pycache__ beside the script.
    exec(loader.source_to_code(loader.get_data(arguments[0]), arguments[0]), vars(module))


def main() -> None:
    orders = obey(os.dup(0))
    with open(os.devnull) as nothing:
        os.dup2(nothing.fileno(), 0)
    queue = engine.join(orders, origin=False)
    # Closing standard output tells the agent; whatever tasks print goes to standard error.
    os.write(1, b"joined")
    os.dup2(2, 1)
    # Waiting for the first task lets a script that fails early, or maps nothing, run only once.
    queue.requestFuture()
    queue.socket.poller.poll()
    here.importing = True
    try:
        if os.path.isdir(orders["folder"]):
            os.chdir(orders["folder"])
        _import_main(orders["arguments"])
    except BaseException as error:
        here.import_error = error
    here.importing = False
    engine.run(None)


if __name__ == "__main__":
    main()
