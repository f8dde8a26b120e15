"""What goes into the page, and what comes out."""

import json
import re

import numpy as np
import pytest
from browsing import PHONE, png, upload
from PIL import Image
from playwright.sync_api import expect
from support import photo
from werkzeug.datastructures import FileStorage

import deap_cgp_npr as cgp
from deap_cgp_npr.imaging.files import open_image
from deap_cgp_npr.web import uploads

ODD_NAME = "<img src=x onerror=alert(1)> é" + "long" * 30


def test_every_export_is_of_the_picture_on_view(tab, new_run, tmp_path):
    tab.open(run := new_run()).choose("#gallery a:nth-child(2)")
    saved = tab.save("file")
    assert saved.suggested_filename == f"{run}-evolved-no-2.json"
    style, cup = cgp.Style.load(saved.path()), photo(150, 100)
    assert (
        cgp.read_image(tab.save("picture", "png", "pixels", size=300).path()) == style.paint(cup, 300)
    ).all()
    assert tab.save("vectors").path().read_text().count("<path") == style.svg(cup).count("<path") > 50
    assert re.search('<svg[^>]*width="200(.0+)?mm"', tab.save("pen", print_size="20cm").path().read_text())
    assert json.loads(tab.save("strokes").path().read_text())
    with Image.open(tab.save("time-lapse", "gif").path()) as film:
        assert film.n_frames > 20
    frames = [Image.fromarray(each) for each in (cup, cup[::-1])]
    frames[0].save(clip := tmp_path / "clip.gif", save_all=True, append_images=frames[1:])
    with Image.open(tab.save("film", "webp", clip=clip).path()) as film:
        assert (film.size, film.n_frames) == ((150, 100), 2)


def test_after_a_replay_and_another_photo_it_is_that_photo_that_is_printed(tab, new_run):
    tab.open(new_run()).choose("#gallery a:nth-child(2)")
    style = cgp.Style.load(tab.save("file").path())
    tab("#replay").click()
    expect(tab("#replay-picture")).to_be_visible()
    tab.get_by_role("button", name="Stop").click()
    expect(tab("#replay-picture")).to_be_hidden()
    tall = photo(60, 90)
    tab.moved(lambda: tab("#another").set_input_files(upload("tall.png", png(tall))))
    tab.pause()
    download = tab.save("picture", "png", "pixels", size=300)
    assert download.suggested_filename.startswith("tall-")
    assert (cgp.read_image(download.path()) == style.paint(tall, 300)).all()


def test_a_bad_file_leaves_the_live_picture_going(tab, new_run):
    tab.open(new_run()).panel("Evolve")
    tab("#steering summary").click()
    tab.enter("#generations", 100_000)
    tab("#toggle").click()
    expect(tab("#caption")).to_have_text("The best so far")
    tab("#another").set_input_files(upload("notes.png", b"text"))
    expect(tab("#message")).to_contain_text("notes.png is not a picture")
    expect(tab("#picture")).not_to_have_attribute("data-key", tab("#picture").get_attribute("data-key"))
    expect(tab("#caption")).to_have_text("The best so far")
    tab.pause()


def test_a_dropped_style_is_applied_and_two_photos_are_both_painted(tab, new_run):
    style = cgp.Style.bundled("swirls").changed(size=48, strokes=200)
    file = upload("My swirls.json", style.to_json())
    tab.open(new_run()).choose("#gallery a:nth-child(2)")
    tab.moved(lambda: tab.drop(file))
    assert cgp.Style.load(tab.save("file").path()) == style
    tab.drop(upload("broken.json", b"{"))
    expect(tab("#message")).to_contain_text("broken.json")

    tab.drop(file, *(upload(f"{name}.png", png(photo())) for name in ("one", "two")), upload("bad.jpg", b""))
    expect(tab("#message")).to_contain_text(re.compile("bad.jpg.*Painted 2 photos"))
    tab("#message-action").click()
    for name in ("one", "two"):
        expect(tab(f"#runs [data-name={name}]")).to_contain_text("My swirls")
        tab.get_by_label(f"Delete {name}", exact=True).click()
        expect(tab("#message")).to_contain_text(f"{name}.")


def test_slow_work_is_announced_and_more_clicks_make_no_more_runs(tab, server):
    held, before = [], set(server.folder.iterdir())
    tab.route(
        "**/api/runs?",
        lambda route: held.append(route) if route.request.method == "POST" else route.continue_(),
    )
    tab.route("**/api/readiness?", lambda route: route.fulfill(json={"compiling": True}))
    tab.open()("#sample").click(click_count=3)
    expect(tab("#working")).to_contain_text(re.compile("Painting the sample.*the first time"))
    (route,) = held
    tab.moved(route.continue_)
    tab.pause()
    assert len(set(server.folder.iterdir()) - before) == 1

    tab.route("**/api/download?*", held.append)
    tab("#save").click()
    tab("#download").click()
    expect(tab("#working")).to_contain_text("Making your picture")
    held[-1].abort()


@pytest.mark.parametrize("viewport", [PHONE, {"width": 900, "height": 700}])
def test_a_long_odd_name_stays_text_and_does_not_widen_the_page(viewport, new_tab, new_run):
    tab = new_tab(viewport).open(run := new_run(name=f"{ODD_NAME}{viewport['width']}"))
    expect(tab("#title")).to_have_text(run)
    expect(tab("#save")).to_be_in_viewport(ratio=1)
    for screen in ("#studio", "#library"):
        expect(tab(screen)).to_be_visible()
        assert tab.evaluate("document.documentElement.scrollWidth") <= viewport["width"]
        tab.open()


def test_a_large_upload_is_shrunk_upright_and_in_its_true_colours(shared, tmp_path):
    profile = open_image(shared / "image-formats/arrow.heic", "a phone's photo").info["icc_profile"]
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(photo(5200, 400)).save(path := tmp_path / "wide.jpg", exif=exif, icc_profile=profile)
    with path.open("rb") as file:
        pixels, _ = uploads.picture(FileStorage(file, path.name))
    whole = Image.fromarray(cgp.read_image(path)).resize((197, 2560))
    unconverted = Image.fromarray(photo(2560, 197)).transpose(Image.Transpose.ROTATE_270)
    assert np.abs(pixels.astype(int) - whole).mean() < 2.5 < np.abs(pixels.astype(int) - unconverted).mean()
