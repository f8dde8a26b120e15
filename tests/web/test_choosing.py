"""Choosing by eye: nothing that was chosen is lost."""

import re
import signal

import numpy as np
import pytest
from browsing import DESKTOP, PHONE, png, upload
from PIL import Image
from playwright.sync_api import expect
from support import photo

import deap_cgp_npr as cgp
from deap_cgp_npr.painting.settings.declarations import SETTINGS

SECOND = "#gallery a:nth-child(2)"


def style_of(tab):
    return cgp.Style.load(tab.save("file").path())


@pytest.mark.parametrize("device", ["desktop", "phone"])
def test_from_a_photo_to_a_print(device, new_tab):
    tab = new_tab(PHONE, has_touch=True, is_mobile=True) if device == "phone" else new_tab(DESKTOP)
    tab.open()
    tab.moved(lambda: tab.drop(upload(f"IMG_1234 {device}.png", png(photo(300, 120)))))
    expect(tab("#title")).to_have_text(f"IMG_1234 {device}")
    expect(tab("#status")).to_contain_text("Evolving")
    expect(tab("#status")).to_be_in_viewport()
    tab.pause()

    tab.choose("#shelf-media a:nth-child(2)")
    expect(tab("#shelf-media [aria-current]")).to_have_text("Watercolour")
    tab.variations()
    for selector in ("#picture", "#variations a:first-child"):
        expect(tab(selector)).to_be_in_viewport(ratio=0.99)
    tab.choose("#variations a:nth-child(2)")
    shown = tab.pixels(500)
    download = tab.save("picture", "png", "paper", print_size="10 cm", dpi=127)
    assert download.suggested_filename == f"IMG_1234-{device}-watercolour-variation-2.png"
    with Image.open(download.path()) as printed:
        assert (printed.size, round(printed.info["dpi"][0])) == ((500, 200), 127)
        assert np.abs(np.asarray(printed) - shown).mean() < 4


def test_a_trail_and_back_lead_to_every_ancestor_and_its_siblings(tab, new_run):
    parent = tab.open(new_run()).choose(SECOND)
    children = tab.variations()
    child = tab.choose("#variations a:nth-child(3)")
    assert tab.variations() == children
    tab.moved(tab("#vary").click)
    expect(tab("#variations a:first-child")).to_be_focused()
    assert set(tab.variations()).isdisjoint(children)
    grandchild = tab.choose("#variations a:nth-child(1)")
    expect(tab("#trail a")).to_have_count(3)
    assert tab.keys("#trail") == [parent, child, grandchild]

    tab("#compare").click()
    expect(tab("#other")).to_have_value(child)
    expect(tab("#other-picture")).to_have_js_property("complete", True)
    assert tab.moved(tab.go_back) == child
    assert tab.choose("#trail a:first-child") == parent
    expect(tab("#variations a:nth-child(3)")).to_have_attribute("data-key", child)
    tab("#vary").click()
    assert tab.variations(18)[:9] == children


def test_a_page_at_rest_leaves_the_processor_alone(new_tab, new_run):
    tab = new_tab(PHONE).open(new_run())
    expect(tab("#gallery img[src]").first).to_be_visible()
    tab.wait_for_function("() => !document.getAnimations().length", timeout=60_000)
    assert tab(".well img:not([src])").count() > 5


def test_a_choice_outlives_a_reload_six_other_runs_and_a_crash(new_tab, new_run, server):
    tab, other = new_tab().open(run := new_run()), new_tab()
    tab.choose(SECOND)
    siblings, key = tab.variations(), tab.choose("#variations a:nth-child(4)")
    style, pixels = style_of(tab), tab.pixels()
    tab.reload()
    for name in [new_run() for _ in range(6)]:
        expect(other.open(name)("#title")).to_have_text(name)
    assert style_of(tab) == style

    server.stop(signal.SIGKILL)
    expect(tab("#offline")).to_be_visible()
    server.start()
    expect(tab("#offline")).to_be_hidden()
    assert style_of(tab) == style
    assert other.open().moved(other(f"#runs [data-name={run}] a").click) == key
    assert other.variations() == siblings
    assert (other.pixels() == pixels).all()


def test_evolving_from_a_variation_keeps_its_look_and_keeps_it_in_the_gallery(tab, new_run):
    tab.open(run := new_run()).choose(SECOND)
    tab.variations()
    key, chosen = tab.choose("#variations a:nth-child(1)"), tab.pixels()
    tab.panel("Evolve")
    tab.moved(tab("#refine").click)
    assert tab.place[0] != run
    expect(tab("#status")).to_contain_text("Finished")
    expect(tab("#gallery a:first-child")).to_have_attribute("data-key", key)
    tab.choose(SECOND)
    expect(tab("#trail a")).to_have_count(3)
    assert tab.keys("#trail")[-2] == key
    refined, plain = tab.pixels(), np.asarray(Image.fromarray(photo(150, 100)).resize((120, 80)))
    assert np.abs(refined - plain).mean() > 0.7 * np.abs(chosen - plain).mean()
    assert np.abs(refined.mean(axis=(0, 1)) - chosen.mean(axis=(0, 1))).max() < 8


def test_sliders_paints_and_settings_reach_the_picture_and_its_style(tab, new_run):
    key, plain = tab.open(new_run()).choose(SECOND), tab.pixels()
    tab.panel("Adjust")
    tab.moved(lambda: tab("#sliders [name=color]").press("Home"))
    assert tab.pixels().std(axis=2).mean() < 0.5 * plain.std(axis=2).mean()
    tab.reload()
    tab.panel("Adjust")
    expect(tab("#sliders [name=color]")).to_have_value("-1")
    assert tab.moved(tab("#reset").click) == key

    tab.enter("#paints", "navy, nonsense")
    expect(tab("#message")).to_contain_text("nonsense")
    tab.moved(lambda: tab.enter("#paints", "navy, white"))
    tab("#all-settings summary").click()
    expect(tab("#settings label")).to_have_count(len(SETTINGS))
    tab.enter("#settings [name=size]", 5)
    expect(tab("#message")).to_contain_text("give a whole number from 8")
    tab.moved(lambda: tab.enter("#settings [name=canvas]", "pink"))
    style = style_of(tab)
    assert (style.colors.paints, style.settings.canvas) == (("#000080", "#ffffff"), "#ffc0cb")


def test_a_painting_can_be_imitated(tab, new_run, server):
    tab.open(new_run()).panel("Evolve")
    expect(tab("#picture")).to_have_attribute("data-key", re.compile("."))
    tab.moved(lambda: tab("#like").set_input_files(upload("Blue night.png", png(photo(90, 70)[..., ::-1]))))
    tab.pause()
    assert (server.folder / tab.place[0] / "inputs/like.png").is_file()
    tab.choose(SECOND)
    expect(tab("#caption")).to_contain_text("Like Blue night")
    red, _, blue = tab.pixels().mean(axis=(0, 1))
    assert blue > red


def test_the_gallery_holds_still_under_the_pointer(tab, new_run):
    tab.open(new_run()).panel("Evolve")
    tab("#steering summary").click()
    tab.enter("#generations", 100_000)
    tab.panel("Styles")
    expect(tab("#gallery a img:not([src])")).to_have_count(0)
    tab.press("#toggle")
    tab(SECOND).hover()
    expect(tab("#peek")).to_be_visible()
    before = tab.keys("#gallery")
    tab.wait_for_function(
        "keys => [...document.querySelectorAll('#gallery a')].some((a, n) => keys[n] && a.wanted.isLoaded "
        "&& a.wanted.item.key !== keys[n])",
        arg=before,
    )
    assert tab.keys("#gallery")[: len(before)] == before
    assert tab.choose(SECOND) == before[1]
    expect(tab("#peek")).to_be_hidden()
    expect(tab("#gallery [aria-current]")).to_have_attribute("data-key", before[1])
    tab.pause()


def mask_at(tab, *places):
    return tab("#mask").evaluate(
        "(c, xs) => xs.map(x => c.getContext('2d').getImageData(x * c.width, c.height / 2, 1, 1).data[3])",
        places,
    )


def test_a_mask_can_be_mended_and_stays_with_the_medium(tab, new_run, server):
    tab.open(run := new_run("pencil"))
    unmasked = style_of(tab)
    tab.panel("Adjust")
    tab("#mark").click()
    expect(tab("#mask")).to_be_visible()
    box = tab("#mask").bounding_box()

    def dab(x):
        tab.mouse.click(box["x"] + x * box["width"], box["y"] + box["height"] / 2)

    dab(0.2)
    tab("#brush-size").fill("25")
    dab(0.7)
    assert mask_at(tab, 0.2, 0.3, 0.7, 0.8) == [255, 0, 255, 255]
    tab("#eraser").check()
    dab(0.2)
    dab(0.7)
    tab("#mask-undo").click()
    assert mask_at(tab, 0.2, 0.7) == [0, 255]
    tab.moved(tab("#mask-use").click)
    masked = style_of(tab)
    assert (masked.formulas, masked.settings) == (unmasked.formulas, unmasked.settings)

    tab.panel("Evolve")
    tab.moved(tab("#explore").click)
    tab.pause()
    assert style_of(tab).settings == unmasked.settings
    stored = cgp.read_image(server.folder / tab.place[0] / "inputs/mask.png")
    assert stored[50, [30, 105], 0].tolist() == [0, 255]
    tab.panel("Adjust")
    tab("#mark").click()
    expect(tab("#mask")).to_be_visible()
    assert mask_at(tab, 0.2, 0.7) == [0, 255]

    runs = set(server.folder.iterdir())
    tab.drop(upload("mask.png", png(255 - stored)), on="#mask")
    expect(tab("#mask-undo")).to_have_attribute("aria-disabled", "false")
    tab.wait_for_function("() => document.querySelector('#working').hidden")
    assert mask_at(tab, 0.2, 0.7) == [255, 0]
    assert set(server.folder.iterdir()) == runs > {server.folder / run}


def test_it_all_works_by_keyboard(tab, new_run):
    tab.open(new_run())
    expect(tab(SECOND)).to_have_attribute("data-key", re.compile("."))
    tab.moved(lambda: tab.press(SECOND))
    tab.variations()
    tab.moved(lambda: tab.press("#variations a:nth-child(2)"))
    expect(tab("#variations a:nth-child(2)")).to_be_focused()
    tab.press("[role=tab][aria-selected=true]", "ArrowRight")
    tab.press("#mark")
    tab.press("#mask", "Space")
    tab.moved(lambda: tab.press("#mask-use"))
    expect(tab("#mark")).to_be_focused()
    tab.press("#save")
    with tab.expect_download() as download:
        tab.press("#download")
    assert cgp.read_image(download.value.path()).shape == (1365, 2048, 3)
