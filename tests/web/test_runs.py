"""The list of runs, their true states, and steering them."""

import json
import re
import shutil
import signal
import subprocess
import sys

import pytest
from browsing import PHONE, Server
from playwright.sync_api import expect
from support import ROOT

import deap_cgp_npr as cgp

WEIGHT = "#objectives [name=lum]"


def steering(tab, run):
    tab.open(run).panel("Evolve")
    tab("#steering summary").click()
    expect(tab("#generations")).not_to_have_value("")
    return tab


def stored(server, run):
    return json.loads((server.folder / run / "checkpoint.json").read_text())


def steer(tab, selector, value):
    with tab.expect_response("**/api/steer?*"):
        tab.enter(selector, value)
    expect(tab("#working")).to_be_hidden()


def test_runs_show_their_picture_medium_and_state_and_can_be_renamed_deleted_and_brought_back(
    new_tab, new_run, server
):
    tab = new_tab().open()
    expect(tab("#home")).to_be_visible()
    card = tab(f"#runs [data-name={new_run('pencil', 'IMG-1234')}]")
    expect(card).to_contain_text("IMG-1234PencilFinished: 6 generations")
    expect(card.locator("img")).to_have_js_property("naturalWidth", 100)

    other = new_tab().open("IMG-1234")
    key = other.choose("#shelf-media a:first-child")
    other.variations()
    expect(card).to_contain_text("IMG-1234Oil")
    tab.get_by_label("Rename IMG-1234").click()
    tab.enter("#new-title", "Aunt <b>May</b>")
    expect(other("#title")).to_have_text("Aunt <b>May</b>")

    folder = server.folder / "IMG-1234"
    files = {path: path.read_bytes() for path in folder.rglob("*.json")}
    tab.get_by_label("Delete Aunt").click()
    expect(card).to_have_count(0)
    expect(other("#trouble h1")).to_have_text("This run was deleted")
    expect(other("#picture")).to_be_hidden()
    assert not folder.exists()
    tab.reload()
    tab("#trash summary").click()
    tab("#deleted [data-name=IMG-1234] button").click()
    expect(card).to_contain_text("Aunt")
    other.shows(key)
    assert files == {path: path.read_bytes() for path in folder.rglob("*.json")}


def test_missing_damaged_and_stopped_runs_show_their_true_state(tab, new_run, server):
    expect(tab.open(new_run("reached"))("#status")).to_contain_text("Reached its goal")
    expect(tab("#toggle")).to_be_hidden()
    expect(tab.open("nothing")("#trouble")).to_contain_text("This run is not here")
    expect(tab("#picture")).to_be_hidden()
    (server.folder / (run := new_run()) / "checkpoint.json").write_text('{"format": "deap_cgp')
    expect(tab.open(run)("#trouble h1")).to_have_text("This run cannot be opened")
    expect(tab("#trouble p")).to_contain_text("checkpoint.json")
    expect(tab.open()(f"#runs [data-name={run}]")).to_contain_text("Damaged")


def test_a_run_that_evolves_in_a_terminal_is_followed(tab, new_run, server):
    expect(tab.open(run := new_run("tensor"))("#status")).to_contain_text("Finished")
    arguments = [
        sys.executable,
        "-m",
        "deap_cgp_npr",
        "resume",
        server.folder / run,
        "--generations",
        "9000000",
    ]
    with subprocess.Popen(arguments, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            expect(tab("#status")).to_contain_text(re.compile(r"Evolving in a terminal: \d\d+ of 9000000"))
            expect(tab("#toggle")).to_be_hidden()
        finally:
            process.kill()
    expect(tab("#status")).to_contain_text("Paused at")


def test_two_tabs_agree_on_how_a_run_is_steered(new_tab, new_run, server):
    run = new_run()
    first, second = steering(new_tab(), run), steering(new_tab(PHONE), run)
    changes = {WEIGHT: "3.5", "#rate": "0.1", "#generations": "100000"}
    for selector, value in changes.items():
        steer(first, selector, value)
    expect(second("#toggle")).to_have_text("Go on")
    second("#toggle").click()
    expect(first("#status")).to_contain_text("Evolving")
    second.pause()
    for selector, value in changes.items():
        for tab in (first, second):
            expect(tab(selector)).to_have_value(value)
    found = stored(server, run)
    assert (found["options"]["weights"]["lum"], found["search"]["gene_rate"]) == (3.5, 0.1)


def test_weights_are_as_on_the_command_line_and_the_earlier_painting_can_be_had(tab, new_run, server):
    steering(tab, run := new_run())
    earlier = cgp.Style.load(server.folder / run / "style.json")
    for weight in (200, 0):
        steer(tab, WEIGHT, weight)
        assert stored(server, run)["options"]["weights"]["lum"] == weight
    tab("#toggle").click()
    expect(tab("#status")).to_contain_text("Finished: 56")
    steer(tab, "#generations", 3)
    expect(tab("#message")).to_contain_text("The run is at generation 56")
    expect(tab("#generations")).to_have_value("56")
    tab.panel("History")
    tab.choose("#chosen a:first-child")
    assert cgp.Style.load(tab.save("file").path()) == earlier


def test_a_tensor_runs_crossover_comes_back_with_its_mutation_rate(tab, new_run, server):
    steering(tab, run := new_run("tensor"))
    before = stored(server, run)["search"]
    steer(tab, "#rate", 0.6)
    assert stored(server, run)["search"]["crossover"] == pytest.approx(0.4)
    steer(tab, "#rate", 0.1)
    assert stored(server, run)["search"]["crossover"] == pytest.approx(before["crossover"])


@pytest.mark.parametrize("name", ["paint-masked", "evolve", "evolve-graphs"])
def test_a_first_releases_run_opens_and_can_be_varied_and_evolved(name, tab, server):
    shutil.copytree(ROOT / "tests/runs/version1" / name, server.folder / name)
    tab.open(name).choose("#gallery a:first-child")
    tab.variations()
    tab.choose("#variations a:nth-child(2)")
    if name.startswith("evolve"):
        expect(tab("#replay")).to_be_hidden()
        assert cgp.read_expressions(tab.save("file").path(), cgp.primitive_set("tensor"))
    else:
        assert cgp.Style.load(tab.save("file").path()).settings.paint == "glaze"
    tab.panel("Evolve")
    tab.moved(tab("#refine").click)
    expect(tab("#status")).to_contain_text("Finished")
    assert tab.place[0] != name


def test_a_run_can_be_served_alone_and_ctrl_c_says_that_it_is_saving(new_tab, templates, tmp_path):
    shutil.copytree(templates / "oil", tmp_path / "run")
    server = Server(tmp_path / "run")
    try:
        tab = new_tab(server=server)
        tab.goto(server.address)
        tab.panel("Evolve")
        tab("#steering summary").click()
        steer(tab, "#generations", 100_000)
        tab("#toggle").click()
        expect(tab("#status")).to_contain_text(re.compile(r"Evolving: \d\d"))
        seen = int(re.search(r"\d+", tab("#status").inner_text())[0])
    finally:
        said = server.stop(signal.SIGINT)
    assert "Saving the run" in said
    assert stored(server, ".")["islands"][0]["generation"] >= seen
