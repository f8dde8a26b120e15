"""The origin process, which runs the script as Python would."""

import os
import runpy
import signal
import sys
from types import TracebackType

from . import engine
from .place import here
from .pool import Pool
from .processes import obey


def _run_main(arguments: list[str]) -> BaseException | None:
    """Return what the script raised. SCOOP would print that on standard output and exit with 1."""
    try:
        # The launcher held back any Ctrl-C that came while this process was starting.
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])
        if arguments[0] == "-m":
            sys.argv = arguments[1:]
            runpy.run_module(arguments[1], run_name="__main__", alter_sys=True)
        else:
            sys.argv, sys.path[0] = arguments, os.path.dirname(os.path.realpath(arguments[0]))
            runpy.run_path(arguments[0], run_name="__main__")
    except BaseException as error:
        return error
    return None


def _print_from_the_script(
    kind: type[BaseException], error: BaseException, trace: TracebackType | None
) -> None:
    while trace and trace.tb_frame.f_globals.get("__file__") in (__file__, runpy.__file__):
        trace = trace.tb_next
    sys.__excepthook__(kind, error.with_traceback(trace), trace)


def main() -> None:
    lost: set[str] = set()
    orders = obey(int(sys.argv[1]), lost.update)
    engine.join(orders, origin=True)
    here.pool = Pool(orders, lost)
    sys.excepthook = _print_from_the_script
    if (error := engine.run(_run_main, orders["arguments"])) is not None:
        raise error


if __name__ == "__main__":
    main()
