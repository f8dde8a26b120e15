"""Every action is done, queued or refused in words, and nothing that was made or typed vanishes."""

import json
import re
import shutil
import signal

from browsing import Server, png, upload
from playwright.sync_api import expect
from support import photo

import deap_cgp_npr as cgp
from deap_cgp_npr.runs.choices import Choices

FIRST, SECOND = "#gallery a:first-child", "#gallery a:nth-child(2)"
FAULT = """
from deap_cgp_npr.web.session import Session
step, faults = Session.step, [ZeroDivisionError("oops")]
def step_or_fail(*given):
    if faults:
        raise faults.pop()
    step(*given)
Session.step = step_or_fail
"""


def adjusting(tab, run):
    tab.open(run).choose(SECOND)
    tab.variations()
    tab.panel("Adjust")
    tab("#all-settings summary").click()


def steering(tab, run):
    tab.open(run).panel("Evolve")
    tab("#steering summary").click()
    expect(tab("#generations")).to_have_value("6")


def redrawn(tab):
    """The page asks for the second state only once it has drawn the first."""
    for _ in range(2):
        with tab.expect_response("**/api/state?*"):
            pass


def warns_of_leaving(tab):
    return not tab.evaluate("dispatchEvent(new Event('beforeunload', { cancelable: true }))")


def test_a_double_click_deletes_one_run_and_undo_brings_back_all_that_it_names(tab, new_run, server):
    runs = [new_run() for _ in range(3)]
    for run in runs:
        (server.folder / run / "inputs/photo.png").touch()
    expect(tab.open()("#runs li").nth(2)).to_be_visible()
    first, second, third = (tab("#runs li").nth(place).get_attribute("data-name") for place in range(3))
    tab.get_by_label(f"Delete {first}", exact=True).click()
    expect(tab("#runs li").first).to_have_attribute("data-name", second)
    tab.mouse.down(click_count=2)
    tab.mouse.up(click_count=2)

    tab.get_by_label(f"Delete {third}", exact=True).click()
    expect(tab("#message")).to_contain_text(f"Deleted {first} and {third}.")
    assert (server.folder / second).is_dir()
    tab("#message-action").click()
    for run in runs:
        expect(tab(f"#runs [data-name={run}]")).to_be_visible()


def test_evolve_more_puts_the_finished_painting_in_history(tab, new_run, server):
    finished = cgp.Style.load(server.folder / (run := new_run()) / "style.json")
    tab.open(run).get_by_role("button", name="Evolve more").click()
    expect(tab("#status")).to_contain_text("Finished: 56")
    tab.panel("History")
    expect(tab("#chosen a")).to_have_text(["Evolved · Generation 6"])
    tab.choose("#chosen a")
    assert cgp.Style.load(tab.save("file").path()) == finished


def test_picking_the_leader_does_not_hide_what_the_run_ends_with(tab, new_run, server):
    tab.open(run := new_run())
    expect(tab(FIRST)).to_have_attribute("data-key", re.compile("."))
    # The run's end is staged, since a real one need not leave its early leader behind.
    state = tab.request.get(f"{server.address}api/state", params={"run": run}).json()
    leader, final = state["gallery"][0], state["gallery"][:0:-1]
    staged = {"state": "evolving"}
    tab.route("**/api/state?*", lambda route: route.fulfill(json=state | staged))
    assert tab.choose(FIRST) == leader["key"]
    expect(tab("#follow")).to_be_visible()
    staged |= {"state": "finished", "gallery": final}
    tab.mouse.move(0, 0)
    expect(tab("#status")).to_contain_text("Finished")
    expect(tab(SECOND)).to_have_attribute("data-key", final[0]["key"])
    expect(tab("#follow")).to_have_text("Result")
    expect(tab(FIRST)).to_have_attribute("data-key", leader["key"])
    tab("#follow").click()
    expect(tab.page).to_have_url(f"{server.address}#{run}")


def test_photos_given_while_one_is_starting_are_painted_or_refused(tab, server):
    with tab.open().holding("runs"):
        for name, content in (("early", png(photo())), ("spoilt", b"text"), ("late", png(photo()))):
            tab.drop(upload(f"{name}.png", content))
        expect(tab("#working")).to_contain_text("Painting early.png… 2 more in line.")
        assert warns_of_leaving(tab)
    expect(tab("#message")).to_contain_text(re.compile("spoilt.png is not a picture.*Painted 2 photos"))
    expect(tab("#title")).to_have_text("late")
    tab("#message-action").click()
    for name in ("early", "late"):
        tab.get_by_label(f"Delete {name}", exact=True).click()
    expect(tab("#message")).to_contain_text("Deleted early and late.")


def test_evolve_from_this_waits_for_a_painting_to_be_studied(tab, new_run, server):
    key = tab.open(run := new_run()).choose(SECOND)
    tab.panel("Evolve")
    with tab.holding("evolve"):
        tab("#like").set_input_files(upload("Night.png", png(photo(90, 70))))
        for _ in range(2):
            tab("#refine").click()
        expect(tab("#working")).to_contain_text("Studying Night.png… 1 more in line.")
    expect(tab.page).to_have_url(f"{server.address}#{run}-3")
    made = [Choices(server.folder / f"{run}-{number}").index for number in (2, 3)]
    assert [(each.style, each.origin) for each in made] == [("Like Night", key), ("Evolved, refined", key)]
    for number in (2, 3):
        tab.request.post(f"{server.address}api/pause", params={"run": f"{run}-{number}"})


def test_quick_changes_build_on_each_other_and_reach_what_is_saved(tab, new_run):
    adjusting(tab, new_run())
    with tab.expect_download() as download, tab.holding("adjust"):
        tab.enter("#settings [name=canvas]", "pink")
        tab.enter("#paints", "navy, white")
        tab("#sliders [name=texture]").press("End")
        tab.enter("#settings [name=strokes]", 123)
        redrawn(tab)
        expect(tab("#settings [name=canvas]")).to_have_value("pink")
        tab("#save").click()
        tab("[name=kind][value=file]").check()
        tab("#download").click()
    style = cgp.Style.load(download.value.path())
    assert (style.settings.canvas, style.settings.strokes) == ("#ffc0cb", 123)
    assert style.colors.paints == ("#000080", "#ffffff")
    expect(tab("#settings [name=canvas]")).to_have_value("#ffc0cb")
    expect(tab("#sliders [name=texture]")).to_have_value("1")


def test_a_change_that_comes_back_after_the_user_has_left_is_in_history(tab, new_run):
    other = new_run()
    adjusting(tab, run := new_run())
    with tab.holding("adjust"):
        tab.enter("#settings [name=canvas]", "pink")
        expect(tab.open(other)("#title")).to_have_text(other)
    expect(tab("#message")).to_contain_text("in its History")
    assert tab.place == [other]
    assert Choices(tab.server.folder / run).index.pictures[tab.moved(tab("#message-action").click)].chosen


def test_typed_paints_stay_until_they_are_used(tab, new_run):
    adjusting(tab, new_run())
    tab.enter("#paints", "navy, nonsense")
    expect(tab("#message")).to_contain_text("nonsense")
    tab.moved(tab("#shuffle").click)
    redrawn(tab)
    assert tab("#paints").input_value() == "navy, nonsense"
    tab.moved(lambda: tab.enter("#paints", "navy, white"))
    tab.moved(tab.get_by_role("button", name="Sepia").click)
    expect(tab("#paints")).to_have_value(re.compile("^#22160e"))


def test_escape_keeps_a_mask_for_its_own_photo(tab, new_run):
    def opens_marked(run):
        expect(tab.open(run)("#title")).to_have_text(run)
        tab.panel("Adjust")
        tab("#mark").click()
        expect(tab("#mask")).to_be_visible()
        return tab("#mask").evaluate(
            "c => c.getContext('2d').getImageData(c.width / 2, c.height / 2, 1, 1).data[3] > 0"
        )

    assert not opens_marked(run := new_run())
    tab("#mask").click()
    tab.keyboard.press("Escape")
    expect(tab("#message")).to_contain_text("not in use yet")
    assert warns_of_leaving(tab)
    assert not opens_marked(new_run())
    tab.keyboard.press("Escape")
    assert opens_marked(run)
    tab.keyboard.press("Escape")
    tab.get_by_role("button", name="Discard").click()
    assert not opens_marked(run)
    assert not warns_of_leaving(tab)


def test_a_refused_rate_does_not_swallow_the_next_click(tab, new_run):
    steering(tab, new_run())
    with tab.holding("steer"):
        tab("#rate").fill("7")
        tab("#toggle").click()
    expect(tab("#message")).to_contain_text("The mutation rate is 7")
    expect(tab("#status")).to_contain_text("56")


def test_a_drop_on_a_dialog_is_refused_in_words(tab, new_run):
    tab.open(new_run())("#save").click()
    tab.drop(upload("cup.png", png(photo())))
    expect(tab("#message")).to_contain_text("drop that again")


def test_what_is_done_while_the_server_is_down_is_saved_when_it_is_back(tab, new_run, server):
    adjusting(tab, run := new_run())
    # The server only remembers, and does not store, what it offers with a mask.
    tab("#mark").click()
    tab("#mask").click()
    tab.moved(tab("#mask-use").click)
    redrawn(tab)
    tab.panel("Styles")
    picks = [tab.keys("#variations")[1], tab.keys("#shelf-media")[0], tab.keys("#gallery")[-1]]
    server.stop(signal.SIGKILL)
    try:
        # As when a search moves on between the page's last look and Ctrl-C.
        stored = json.loads((path := server.folder / run / "checkpoint.json").read_text())
        path.write_text(json.dumps(stored | {"islands": []}))
        expect(tab("#offline")).to_contain_text("saved only then")
        tab("#zoom").click()
        expect(tab("#message")).to_contain_text("was not done")
        for key in picks:
            tab(f".tiles [data-key='{key}']").click()
        tab.drop(upload("meanwhile.png", png(photo())))
        tab.wait_for_function("() => !dispatchEvent(new Event('beforeunload', { cancelable: true }))")
        for _ in range(2):
            tab.wait_for_event("requestfailed", lambda each: "/api/state" in each.url)
    finally:
        server.start()
    expect(tab("#title")).to_have_text("meanwhile")
    tab.pause()
    tab.open(run).panel("History")
    for key in picks:
        expect(tab(f"#chosen [data-key='{key}']")).to_be_visible()
    tab.choose(f"#chosen [data-key='{picks[-1]}']")
    assert not warns_of_leaving(tab)


def test_an_upload_that_cannot_be_sent_is_refused_and_not_held(tab):
    tab.route("**/api/runs?", lambda each: each.abort() if each.request.method == "POST" else each.fallback())
    tab.open().drop(upload("folder", b""))
    expect(tab("#message")).to_contain_text("could not be sent")


def test_a_fault_in_a_search_is_shown_and_the_next_search_runs(new_tab, templates, tmp_path):
    shutil.copytree(templates / "oil", tmp_path / "run")
    server = Server(tmp_path, FAULT)
    try:
        tab = new_tab(server=server).open("run")
        tab.get_by_role("button", name="Evolve more").click()
        expect(tab("#message")).to_contain_text(re.compile("The run stopped.*ZeroDivisionError"))
        expect(tab("#status")).to_have_text("Stopped by an error at 6 of 56")
        tab.get_by_role("button", name="Go on").click()
        expect(tab("#status")).to_contain_text("Finished: 56")
    finally:
        server.stop()
