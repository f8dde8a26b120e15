import pytest

import deap_cgp_npr as cgp
from deap_cgp_npr.painting.settings.declarations import SETTINGS, Settings


@pytest.mark.parametrize("name", [name for name, each in SETTINGS.items() if each.limits])
def test_a_number_keeps_to_its_limits_and_a_count_is_whole(name):
    setting, (low, high) = SETTINGS[name], SETTINGS[name].limits
    assert [setting.checked(name, each) for each in (low, str(high))] == [low, high]
    is_count = Settings.__annotations__[name] is int
    for value in (low - 1, high + 1, *[low + 0.5] * is_count):
        with pytest.raises(cgp.InputError, match=name):
            setting.checked(name, value)


@pytest.mark.parametrize(
    ("style", "changes", "implied"),
    [
        ("oil", {"placement": "washes"}, {"paint": "wash"}),
        ("watercolor", {"paint": "blend"}, {"placement": "passes"}),
        ("watercolor", {"passes": "1,1,0"}, {"placement": "passes"}),
        ("watercolor", {"load": 2}, {"placement": "washes"}),
        ("ink", {"passes": "1,1,0"}, {"placement": "passes"}),
        ("thesis", {"coverage": 0.9}, {"strokes": 1_000_000}),
        ("thesis", {"placement": "scan"}, {"strokes": 1_000_000}),
        ("thesis", {"placement": "skip"}, {"strokes": 100}),
        ("oil", {"tint": 0.2}, {"keep_grey": 0}),
        ("oil", {"canvas": "photo"}, {"keep_grey": 1}),
    ],
)
def test_a_change_brings_those_that_it_needs(style, changes, implied):
    assert vars(cgp.Style.load(style).changed(**changes).settings).items() >= implied.items()
