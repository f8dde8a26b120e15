import ast
import os
import platform
import re
import shutil
import time
from concurrent.futures import ThreadPoolExecutor

import numba
import numpy as np
import pytest
from support import ROOT, python

from deap_cgp_npr.compiling import shelf
from deap_cgp_npr.compiling.cache import kernel
from deap_cgp_npr.compiling.sources import without_prose

SCRIPT = """
import numpy, deap_cgp_npr as cgp
from deap import gp
from numba.core import event
GAIN = {gain}
def helper(a): return a * GAIN
def own(a): return helper(a) if a > 0 else 0.0
pset = cgp.primitive_set("arithmetic", ["x"], only=["neg"])
pset.addPrimitive(own, 1)
with event.install_recorder("numba:compile") as compiles:
    value = cgp.evaluate([gp.PrimitiveTree.from_string("neg(own(x))", pset)], pset, [2.0], "cpu").item()
compiled = " ".join(str(each.data["dispatcher"]) for _, each in compiles.buffer)
print(value, "run_code" in compiled, "run_jobs" in compiled)
"""


def test_kernels_are_reused_until_a_primitive_changes(tmp_path):
    shutil.copytree(ROOT / "deap_cgp_npr", tmp_path / "deap_cgp_npr")

    def value_and_compiled(gain):
        result = python("-c", SCRIPT.format(gain=gain), cwd=tmp_path, CGP_NPR_CACHE=str(tmp_path / "cache"))
        return result.stdout.split()

    assert value_and_compiled(3) == ["-6.0", "True", "True"]
    assert value_and_compiled(3) == ["-6.0", "False", "False"]
    assert value_and_compiled(5) == ["-10.0", "True", "False"]
    source = tmp_path / "deap_cgp_npr/language/arithmetic.py"
    source.write_text(source.read_text().replace("return -a", "return -a - 1"))
    assert value_and_compiled(5)[:2] == ["-11.0", "True"]


NESTED = """
import numpy
from deap_cgp_npr.compiling.cache import kernel
@kernel
def inner(size): return numpy.zeros(size)
@kernel
def outer(size): return len(inner(size))
print(outer(3), len(inner(2)))
"""


def test_a_kernel_can_be_loaded_after_it_was_compiled_into_another(tmp_path):
    (script := tmp_path / "nested.py").write_text(NESTED)
    for _ in range(2):
        assert python(script, CGP_NPR_CACHE=str(tmp_path)).stdout == "3 2\n"
        next(tmp_path.rglob("outer*")).unlink()


def test_a_cache_that_cannot_be_written_is_done_without(tmp_path):
    (tmp_path / "file").touch()
    assert python("-c", SMALL, CGP_NPR_CACHE=str(tmp_path / "file/cache")).stdout == "301\n"


SMALL = "import deap_cgp_npr as c; print(len(c.initGenome(c.Genome, c.Grid(c.primitive_set('boolean', 1)))))"


def test_a_damaged_or_full_cache_costs_only_time(tmp_path):
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)); "
    assert python("-c", limit + SMALL, CGP_NPR_CACHE=str(tmp_path)).stdout == "301\n"
    assert not list(tmp_path.rglob("*.*"))
    for damage in (None, lambda content: b"", lambda content: content[:-900] + bytes(900), None):
        files = list(tmp_path.rglob("*.nbc"))
        for path in files if damage else ():
            path.write_bytes(damage(path.read_bytes()))
        result = python("-c", SMALL, CGP_NPR_CACHE=str(tmp_path))
        assert (result.stdout, "Compiling" in result.stderr) == ("301\n", bool(damage or not files))


def test_two_kinds_of_processor_share_a_cache_and_no_file(tmp_path):
    kinds = [{}, {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": ""}]

    def run(kind, folder):
        return python("-c", SMALL, CGP_NPR_CACHE=str(tmp_path / folder), **kind)

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(run, kinds, ["both"] * 2))
    run(kinds[0], "one")
    assert len(list((tmp_path / "both").rglob("*.nbc"))) == 2 * len(list((tmp_path / "one").rglob("*.nbc")))
    assert not any("Compiling" in run(kind, "both").stderr for kind in kinds)


def test_a_global_that_changes_before_the_first_call_poisons_nothing():
    script = SCRIPT.format(gain=3).split("with event")[0] + (
        "first = cgp.Regression(pset, [1.0], [0], 'mae'); GAIN = 5\n"
        "print(first(gp.PrimitiveTree.from_string('own(x)', pset)))"
    )
    assert python("-c", script).stdout == "(3.0,)\n"


DIGEST = """
from deap_cgp_npr.compiling.sources import source_digest
from deap_cgp_npr.painting.raster import cpu
print(source_digest(cpu.__name__))
"""


SMALL_KERNEL = """
from .cache import kernel
@kernel
def answer(): return 1
"""


@pytest.mark.parametrize("edit_comes_first", [False, True])
def test_an_edit_under_a_running_process_poisons_nothing(tmp_path, edit_comes_first):
    source = shutil.copytree(ROOT / "deap_cgp_npr", tmp_path / "deap_cgp_npr") / "compiling/small.py"
    load, edit = (
        "from deap_cgp_npr.compiling.small import answer",
        "path.write_text(path.read_text() + '+ 1')",
    )

    def printed(*steps):
        start = f"import deap_cgp_npr, pathlib; path = pathlib.Path({str(source)!r})"
        script = "\n".join([start, *steps, "print(answer())"])
        return int(python("-B", "-c", script, cwd=tmp_path, CGP_NPR_CACHE=str(tmp_path / "cache")).stdout)

    source.write_text(SMALL_KERNEL.rstrip())
    assert (printed(edit, load) if edit_comes_first else printed(load, edit)) == 1 + edit_comes_first
    if edit_comes_first:
        source.write_text(SMALL_KERNEL.rstrip())
    assert printed(load) == 2 - edit_comes_first


@pytest.mark.skipif(platform.machine() != "x86_64", reason="other processors always have FMA")
def test_a_processor_without_fma_gets_one_warning():
    script = "import deap_cgp_npr as cgp, support as s; print(s.genomes(cgp.Grid(s.arithmetic()), 1)[0])"
    assert python("-c", script, NUMBA_CPU_NAME="generic").stderr.count("no FMA") == 1
    assert "FMA" not in python("-c", script).stderr


def test_prose_and_help_are_no_part_of_a_kernel(tmp_path):
    package = shutil.copytree(ROOT / "deap_cgp_npr", tmp_path / "deap_cgp_npr")

    def digest_after(*edits):
        for name, old, new in edits:
            source = (package / name).read_text()
            assert old in source
            (package / name).write_text(source.replace(old, new))
        return python("-c", DIGEST, cwd=tmp_path).stdout

    first = digest_after()
    assert first == digest_after(
        ("painting/settings/declarations.py", " the ", " our "),
        ("painting/raster/cpu.py", "Laying strokes", "Laying\n\nmarks"),
        ("painting/marks/shape.py", "# The light comes from the upper left.\n", ""),
    )
    second = digest_after(("painting/marks/shape.py", "_THINNEST = 1.7", "_THINNEST = 1.8"))
    assert first != second != digest_after(("compiling/linking.py", "speed_level=2", "speed_level=1"))


def test_only_prose_is_dropped_from_any_source():
    def code(source):
        tree = ast.parse(source)
        for node in ast.walk(tree):
            if isinstance(getattr(node, "body", None), list):
                node.body = [each for each in node.body if not is_text(each)]
        return ast.dump(tree).replace("\\n", "")

    def is_text(node):
        return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)

    for path in (ROOT / "deap_cgp_npr").rglob("*.py"):
        # A body that was only a docstring needs something in its place.
        source = re.sub(r'(?m)^( +)("""[^"]*""")$', r"\1\2\n\1pass", path.read_text())
        assert code(without_prose(source)) == code(source), path


def test_only_our_own_unused_kernels_are_cleared_away(tmp_path, monkeypatch):
    monkeypatch.setenv("CGP_NPR_CACHE", str(tmp_path))
    unused, used, fresh, foreign = (shelf.shelf_path(name, "0" * 20) for name in "abcd")
    for path in (unused, used, fresh):
        shelf.write_sealed(path, b"code")
    others = [foreign, tmp_path / "nima.hdf5", tmp_path / "kernels/notes"]
    for path in others:
        path.write_bytes(b"something")
    long_ago = time.time() - (shelf.KEPT_DAYS + 1) * 24 * 3600
    for path in set(tmp_path.rglob("*")) - {fresh}:
        os.utime(path, (long_ago, long_ago))
    assert shelf.read_sealed(used) == b"code"
    shelf.clear_unused(tmp_path)
    assert {path for path in tmp_path.rglob("*") if path.is_file()} == {used, fresh, *others}


def test_a_slow_result_is_made_once_for_each_key(tmp_path, monkeypatch):
    monkeypatch.setenv("CGP_NPR_CACHE", str(tmp_path))
    assert [shelf.shelved(_shouted, (text,), key) for text, key in ("a1", "b1", "c2")] == ["A", "A", "C"]


def _shouted(text):
    return text.upper()


def _mixed(table, waves, row):
    table[row, -1] += 2.7
    table[np.uint8(0), row] = table[-1, -2] // 2 ** table.shape[1]
    flags = np.zeros(3, np.bool_)
    flags[row] = table[0, 0] > 1
    for wave in range(len(waves)):
        waves[wave] *= complex(row, 0.3) * waves[wave - 1]
    return flags, table[:, ::-1][1, 0] * np.float32(0.1), table[1]


def test_kernels_compute_what_numba_does_and_leave_it_working():
    def outcome(function):
        table, waves = np.arange(-40, 80, 10, dtype=np.int32).reshape(3, 4), np.array([1 + 2j, -0.1j, 3.3])
        return repr((function(table, waves, -2), table, waves.tolist()))

    # In this order, the second is linked with the parts that the first has left.
    assert outcome(kernel(_mixed)) == outcome(numba.njit(error_model="numpy")(_mixed))
