import functools

import pytest
from skimage import data

import deap_cgp_npr as cgp
from deap_cgp_npr.painting.photo.analysis import Analysis
from deap_cgp_npr.painting.settings.preset import read_preset


@functools.cache
def analysis(size):
    return Analysis(cgp.read_image(data.astronaut()), size)


def test_a_preset_reads_as_it_was_meant_in_every_table():
    typed = {
        "weights": {"lum": "2.5"},
        "tolerances": {"sd": " 1"},
        "search": {"start": {"red": "Photo_Blue"}},
    }
    meant = {"weights": {"lum": 2.5}, "tolerances": {"sd": 1}, "search": {"start": {"red": "photo_blue"}}}
    assert read_preset(typed) == read_preset(meant)
    with pytest.raises(cgp.InputError, match="start must be"):
        read_preset({"search": {"start": 3}})
