import importlib.util
import json
import math
import os
import re
import shutil
import subprocess
import sys
from unittest import mock

import cuda_checks
import pytest
import stock
from support import ROOT, arithmetic, command, points, python, refusal, spawned

import deap_cgp_npr as cgp
from deap_cgp_npr.backends import choice
from deap_cgp_npr.backends.instructions import instructions_of
from deap_cgp_npr.language.language import Language
from deap_cgp_npr.runs import card_check

needs_numba_cuda = pytest.mark.skipif(not importlib.util.find_spec("numba_cuda"), reason="needs a cuda extra")


@pytest.mark.gpu
@pytest.mark.parametrize("check", cuda_checks.CHECKS)
def test_a_card_gives_the_cpus_bits(check):
    check(scale=30)


def test_the_simulator_gives_the_cpus_bits():
    passed = python(ROOT / "tests/cuda_checks.py", NUMBA_ENABLE_CUDASIM="1").stdout.split()
    assert passed == [check.__name__ for check in cuda_checks.CHECKS]


@needs_numba_cuda
def test_kernels_compile_to_ptx_that_keeps_the_cpus_rounding():
    kernels = json.loads(python(ROOT / "tests/cuda_compile.py").stdout)
    for name, ptx in kernels.items():
        assert ".entry" in ptx
        # NVIDIA's remainder, which is exact, takes approximate steps on the way.
        assert not re.search(
            r"\.local" if name in ("pixels", "users") else r"\.local|\.approx|\.ftz|div\.full", ptx
        ), name
    # A product without .rn may be fused with the sum after it. Painting has such products only in
    # its test of which strokes touch a tile, which has room to spare.
    for name in ("outputs float32", "errors float32", "errors float64 spilled"):
        assert "mul.rn.f" in kernels[name]
        assert not re.search(r"\bmul\.f(32|64)", kernels[name]), name
    for name in ("outputs float32", "paint", "count"):
        assert not re.search(r"\w\.f64\b", kernels[name]), name


@needs_numba_cuda
@pytest.mark.skipif(not shutil.which("gcc"), reason="the stand-in driver is built with gcc")
def test_a_full_card_and_a_forked_pool(shared):
    environment = {"PYTHON": sys.executable, "PYTHONPATH": str(ROOT / "tests"), "MOCK_MB": "3"}
    command = [shared / "tools/standin-card/run", ROOT / "tests/card_troubles.py"]
    result = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)
    assert result.stdout == "passed\n", result.stderr


def test_auto_keeps_to_the_cpu_for_a_primitive_that_a_card_rounds_otherwise(monkeypatch):
    monkeypatch.setattr(choice, "_cuda_obstacle", lambda: None)
    monkeypatch.setattr(choice, "_large_jobs_so_far", 0)
    for function, on_card in ((math.erf, False), (math.atan, True)):
        instructions = instructions_of(Language.of(stock.make_set({"f": (function, 1)})))
        assert choice.on_best_backend("auto", instructions, choice.Cost(100), [], lambda _, card: card) == [
            on_card
        ]


def test_auto_never_takes_the_card_for_work_that_is_mostly_the_hosts(monkeypatch):
    monkeypatch.setattr(choice, "_cuda_obstacle", lambda: None)
    monkeypatch.setattr(choice, "_large_jobs_so_far", 100)
    costs = {(50, 1, 0): True, (50, 50, 0): False, (50, 0, 60): False, (1e-4, 0, 0): False}
    for cost, on_card in costs.items():
        assert choice.on_best_backend("auto", (), choice.Cost(*cost), [], lambda _, card: card) == [on_card]


@pytest.mark.gpu
def test_check_finds_the_same_bits():
    assert command("check").stdout.count("the same bits") == 2


def test_check_says_why_there_is_no_card():
    assert "cuda12" in refusal("check", run=spawned, CUDA_VISIBLE_DEVICES="")


def test_cuda_never_falls_back_but_auto_does():
    script = (
        "import deap_cgp_npr as cgp, support as s\n"
        "from deap_cgp_npr.backends import choice; choice._WORTH_STARTING = 0\n"
        "choice._WORTH_A_CARD = -9\n"
        "cgp.evaluate(s.trees(s.arithmetic(), 50), s.arithmetic(), s.points(500_000), 'auto')\n"
        "print('auto')\n"
        "cgp.evaluate([], s.arithmetic(), s.points(1), 'cuda')"
    )
    result = python("-c", script, check=False, CUDA_VISIBLE_DEVICES="")
    assert result.stdout == "auto\n"
    assert re.search(r"BackendError: .*cuda12", result.stderr)


def test_an_unknown_backend_is_refused():
    with pytest.raises(cgp.InputError, match="auto, cpu, cuda"):
        cgp.evaluate([], arithmetic(), points(1), "gpu")


def test_auto_leaves_a_failing_card_with_one_warning(monkeypatch, caplog):
    monkeypatch.setattr(choice, "_cuda_obstacle", lambda: None)
    monkeypatch.setattr(choice, "_large_jobs_so_far", 100)
    monkeypatch.setattr(choice, "_too_large", math.inf)

    def work(batch, on_card):
        if on_card:
            raise RuntimeError("CUDA_ERROR_LAUNCH_TIMEOUT")
        return 1 / len(batch)

    with pytest.raises(RuntimeError):
        choice.on_best_backend("cuda", (), choice.Cost(50), [1], work)
    with pytest.raises(ZeroDivisionError):
        choice.on_best_backend("auto", (), choice.Cost(50), [], work)
    assert not caplog.messages
    for seconds in (50, 5, 500):
        assert choice.on_best_backend("auto", (), choice.Cost(seconds), [1, 2], work) == [0.5]
    assert caplog.messages == [
        "The card failed, so the CPU takes over: RuntimeError: CUDA_ERROR_LAUNCH_TIMEOUT"
    ]


def test_check_gives_the_card_to_no_other_process(monkeypatch):
    here, elsewhere = set(), set()
    pool = mock.MagicMock()
    pool().__enter__().map = lambda _, *columns: elsewhere.update(zip(*columns, strict=False)) or []
    monkeypatch.setattr(card_check, "ProcessPoolExecutor", pool)
    monkeypatch.setattr(card_check, "_compile", lambda *job: here.add(job))
    monkeypatch.setattr(card_check, "_timed", lambda *_: ("", 1.0))
    card_check.comparisons()
    assert [{backend for _, backend in each} for each in (here, elsewhere)] == [{"cuda"}, {"cpu"}]
