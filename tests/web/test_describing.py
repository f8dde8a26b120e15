import shutil

from support import ROOT, photo

from deap_cgp_npr.painting.colors.palettes import Colors, sampled
from deap_cgp_npr.web.session import Session


def test_a_picture_says_what_was_done_to_it(tmp_path):
    session = Session(shutil.copytree(ROOT / "tests/stored/0.2.0/paint", tmp_path / "run"))
    bench, index = session.bench, session.choices.index
    last = index.pictures[index.last]
    said, plain = bench.describe(last), bench.describe(index.pictures[last.parent])
    assert (said["medium"], said["changed"], bool(said["mask"]), bool(plain["mask"])) == (
        "Oil",
        ["relief"],
        True,
        False,
    )
    assert said["sliders"] == {"fineness": 0.5, "color": None, "texture": 0, "boldness": 0}
    assert (said["colors"], plain["colors"], plain["breeds"]) == ("paints", "own", True)
    for kind, colors in {"picture": Colors(samples=sampled(photo())), "photo": Colors()}.items():
        assert bench.describe(last.with_changes({"colors": bench.held_colors(colors)}))["colors"] == kind
