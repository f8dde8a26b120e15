"""The progress bar, and stopping a search with Ctrl-C."""

import contextlib
import signal
import sys
import threading
from collections.abc import Callable, Iterator


@contextlib.contextmanager
def progress_bar(generations: int, done: int) -> Iterator[Callable[[int], bool]]:
    """Yield a function that shows a generation and says whether to stop.

    The first Ctrl-C ends the search and keeps its results; a second abandons them.
    """
    from tqdm import tqdm

    interrupted = threading.Event()
    bar: tqdm | None = None

    def interrupt(*_: object) -> None:
        interrupted.set()
        signal.signal(signal.SIGINT, previous)

    def show(generation: int) -> bool:
        nonlocal bar
        # Made late, so that it does not show above an error or count the time spent compiling.
        if bar is None:
            bar = tqdm(
                total=generations,
                initial=max(done, 0),
                unit="gen",
                mininterval=0.2 if sys.stderr.isatty() else 10,
            )
        bar.update(generation - bar.n)
        if interrupted.is_set() or generation == generations:
            bar.close()
        return interrupted.is_set()

    previous = signal.signal(signal.SIGINT, interrupt)
    try:
        yield show
    finally:
        signal.signal(signal.SIGINT, previous)
        if bar is not None:
            bar.close()
