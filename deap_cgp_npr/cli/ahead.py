"""A second process, which compiles some of a first painting's kernels while the command compiles the rest."""

import contextlib
import os
import subprocess
import sys
from collections.abc import Iterator
from subprocess import DEVNULL, PIPE

import numpy as np

from ..backends.instructions import instructions_of
from ..backends.interpreter import interpreter_address
from ..backends.threads import thread_count
from ..cgp.genome import Genome, initGenome
from ..cgp.variation import cxNodes, mutPoint
from ..compiling.cache import NotCompiled, promised, without_compiling
from ..compiling.dispatchers import IS_TESTED
from ..imaging.measures import measure
from ..language.language import Language
from ..painting.planning.plan import compile_placing, compile_planner, pass_kernel
from ..painting.planning.vocabulary import whole_set
from ..painting.search.manner import Manner


def _has_planner() -> bool:
    with contextlib.suppress(NotCompiled), without_compiling():
        compile_planner()
        return True
    return False


@contextlib.contextmanager
def compiling_ahead(for_search: bool) -> Iterator[None]:
    """The other process ends with the block, or by itself within seconds."""
    # Only the tested Numba has the cache through which the other's kernels arrive.
    if not IS_TESTED or thread_count() < 2 or _has_planner():
        yield
        return
    # It imports what this process would, and so nothing from the user's folder.
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    command = [sys.executable, "-P", "-m", __name__, *["search"] * for_search]
    with subprocess.Popen(command, stdin=DEVNULL, stdout=PIPE, stderr=DEVNULL, env=environment) as other:
        assert other.stdout
        try:
            with promised(pass_kernel, other.stdout.readline):
                yield
        finally:
            other.kill()


def _compile_for_search() -> None:
    """These are needed only after the first picture."""
    grid = Manner().grid(10, False, None)
    first, second = cxNodes(initGenome(Genome, grid), initGenome(Genome, grid))
    first.program()
    measure(np.zeros((2, 2, 3), np.uint8))
    first.same_active_graph(mutPoint(second, 0.5)[0])


if __name__ == "__main__":
    compile_planner()
    print(flush=True)
    interpreter_address(instructions_of(Language.of(whole_set(None))))
    compile_placing()
    if sys.argv[1:]:
        _compile_for_search()
