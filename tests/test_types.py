"""What editors and type checkers see of the package."""

import inspect
import re

from support import ROOT, python

import deap_cgp_npr as cgp
from deap_cgp_npr.painting.settings.declarations import SETTINGS
from deap_cgp_npr.painting.settings.keywords import AllSettingKeywords

SCRIPT = """\
import deap_cgp_npr as cgp

painter = cgp.Painter("photo.jpg", size=64, relief=0.5)
genome = painter.initGenome(cgp.Genome)
painter.style(genome).changed(strokes=9).paint("photo.jpg").save("out.png")
cgp.Paintr("photo.jpg")  # wrong
cgp.Painter("photo.jpg", size="large")  # wrong
cgp.Painter("photo.jpg", releif=0.5)  # wrong
painter.rendr(genome)  # wrong
cgp.mutPoint(genome)  # wrong
cgp.eaOnePlusLambda([genome], None, 4, 10, max_second=1)  # wrong
cgp.CGPRegressor(max_seconds="1")  # wrong
"""
# DEAP's own names for what an operator works on.
SELF_EVIDENT = {"self", "individual", "individuals"}


def test_mypy_finds_the_mistakes_in_a_users_script_and_no_others(tmp_path):
    (script := tmp_path / "script.py").write_text(SCRIPT)
    said = python("-m", "mypy", "--follow-imports=silent", script, cwd=ROOT, check=False).stdout
    wrong = {number for number, line in enumerate(SCRIPT.splitlines(), 1) if line.endswith("# wrong")}
    assert set(map(int, re.findall(r"script\.py:(\d+): error", said))) == wrong, said


def test_every_setting_is_a_typed_keyword():
    assert AllSettingKeywords.__optional_keys__ == set(SETTINGS)


def public_callables():
    reference = (ROOT / "docs/api.md").read_text(encoding="utf-8")
    for name in dir(cgp):
        # Users get these two from the package, and do not make them.
        if name not in ("Style", "Model") and not name.endswith("Error"):
            yield name, getattr(cgp, name)
        for method, function in inspect.getmembers(getattr(cgp, name), inspect.isfunction):
            if f"`{method}(" in reference and function.__module__.startswith(cgp.__name__):
                yield f"{name}.{method}", function


def test_every_public_argument_is_explained():
    unexplained = [
        f"{name}({argument})"
        for name, function in public_callables()
        for argument in set(inspect.signature(function).parameters) - SELF_EVIDENT
        if not re.search(rf"`{argument}\b", inspect.getdoc(function) or "")
    ]
    assert not unexplained, " ".join(unexplained)
