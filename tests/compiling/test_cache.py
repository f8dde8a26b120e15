import shutil
from concurrent.futures import ThreadPoolExecutor

from support import ROOT, python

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
print(value, any("run_jobs" in str(each.data["dispatcher"]) for _, each in compiles.buffer))
"""


def test_kernels_are_reused_until_a_primitive_changes(tmp_path):
    shutil.copytree(ROOT / "deap_cgp_npr", tmp_path / "deap_cgp_npr")

    def value_and_compiled(gain):
        result = python("-c", SCRIPT.format(gain=gain), cwd=tmp_path, CGP_NPR_CACHE=str(tmp_path / "cache"))
        return result.stdout.split()

    assert value_and_compiled(3) == ["-6.0", "True"]
    assert value_and_compiled(3) == ["-6.0", "False"]
    assert value_and_compiled(5) == ["-10.0", "True"]
    source = tmp_path / "deap_cgp_npr/language/arithmetic.py"
    source.write_text(source.read_text().replace("return -a", "return -a - 1"))
    assert value_and_compiled(5) == ["-11.0", "True"]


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
    assert [run(kind, "both").stderr for kind in kinds] == ["", ""]


def test_a_global_that_changes_before_the_first_call_poisons_nothing():
    script = SCRIPT.format(gain=3).split("with event")[0] + (
        "first = cgp.Regression(pset, [1.0], [0], 'mae'); GAIN = 5\n"
        "print(first(gp.PrimitiveTree.from_string('own(x)', pset)))"
    )
    assert python("-c", script).stdout == "(3.0,)\n"
