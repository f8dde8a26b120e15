"""The docs' Python runs, their commands exist, and their links lead somewhere."""

import re
import shlex

import pytest
from support import ROOT, python

import deap_cgp_npr as cgp
from deap_cgp_npr.cli.main import cli

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE
    )


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name
)
def test_a_pages_python_runs_from_top_to_bottom(page, tmp_path):
    (tmp_path / "page.py").write_text("\n".join(blocks(page, "python")), encoding="utf-8")
    assert python("page.py", cwd=tmp_path).stdout


def test_commands_parse():
    lines = [line for page in PAGES for block in blocks(page, "sh") for line in block.splitlines()]
    commands = [
        shlex.split(line.split("cgp-npr ", 1)[1], comments=True) for line in lines if "cgp-npr " in line
    ]
    assert len(commands) > 15
    for name, *arguments in commands:
        cli.commands[name].make_context(name, arguments)


def test_links_lead_somewhere():
    for page in PAGES:
        for target in re.findall(r"]\((?!https:)([^)#]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), f"{page.name}: {target}"


def test_every_public_name_is_in_the_reference():
    reference = (ROOT / "docs/api.md").read_text(encoding="utf-8")
    assert [name for name in dir(cgp) if f"`{name}" not in reference or not getattr(cgp, name)] == []
