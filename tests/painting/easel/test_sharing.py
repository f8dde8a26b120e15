"""From a style back to a genome, its variations, and a search that stays near it."""

import pytest
from support import photo

import deap_cgp_npr as cgp
from deap_cgp_npr.painting.easel.rendering import render
from deap_cgp_npr.painting.photo.analysis import Analysis
from deap_cgp_npr.painting.settings.declarations import SETTINGS

CUP = photo(150, 100)


def small(name):
    return cgp.Style.bundled(name).changed(size=96, strokes=900)


@pytest.mark.parametrize("name", ["oil", "watercolor", "pencil"])
def test_what_an_analysis_keeps_from_one_style_does_not_show_in_the_next(name):
    style = small(name)
    shared = Analysis(CUP, style.settings.size)
    style.easel(shared)
    for setting, declared in SETTINGS.items():
        if not declared.moves_sites:
            other = style.changed(**{setting: (declared.limits or declared.choices)[setting == "pigments"]})
            assert render(other.easel(shared), other.program) == other.paint(CUP), setting


def test_easels_in_use_share_their_sites_only_when_they_would_be_the_same():
    style = small("pointillist")
    shared = Analysis(CUP, style.settings.size)
    first = style.easel(shared)
    assert style.easel(shared).tables.sites is first.tables.sites
    for other in (style, style.changed(5), style.changed(pigments=3), style.changed(strokes=50)):
        assert render(other.easel(shared), other.program) == other.paint(CUP)
