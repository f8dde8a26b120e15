import contextlib
import http.client
import json
import re
import shutil
import socket
import subprocess
import sys
import urllib.parse

import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright
from support import ROOT, command, photo

import deap_cgp_npr as cgp
from deap_cgp_npr.painting.settings import SETTINGS
from deap_cgp_npr.web.guard import MAX_UPLOAD_BYTES

expect.set_options(timeout=90_000)
ODD_NAME = "<img src=x onerror=alert(1)> é.png"


@contextlib.contextmanager
def serving(folder):
    arguments = [sys.executable, "-m", "deap_cgp_npr", "serve", str(folder), "--port", "0"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            process.terminate()
    assert process.returncode == 0


@pytest.fixture
def page():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not chromium:
        pytest.skip("no Chromium on the PATH")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        page.set_default_timeout(90_000)
        trouble = []
        page.on("pageerror", trouble.append)
        page.on("dialog", trouble.append)
        page.on("request", lambda each: "//127.0.0.1:" in each.url or trouble.append(each.url))
        yield page
        assert not trouble


def press(page, selector, key="Enter"):
    """Reach the control with the Tab key alone, and press it."""
    page.wait_for_selector(selector)
    for _ in range(80):
        if page.locator(selector).first.evaluate("element => element === document.activeElement"):
            return page.keyboard.press(key)
        page.keyboard.press("Tab")
    raise AssertionError(f"the keyboard cannot reach {selector}")


def downloaded(page, selector):
    with page.expect_download() as download:
        press(page, selector)
    return download.value.path()


def test_each_setting_has_a_control_that_reaches_the_painting(page, tmp_path):
    with serving(tmp_path) as address:
        page.goto(address)
        press(page, "#settings-section summary")
        expect(page.locator("#settings label")).to_have_count(len(SETTINGS))
        page.select_option("#preset", "ink")
        expect(page.locator("[name=strokes]")).to_have_attribute("placeholder", "4500")
        page.fill("[name=size]", "5")
        page.click("#sample")
        expect(page.get_by_role("alert")).to_contain_text("size is 5; give a whole number from 8")
        page.fill("[name=size]", "64")
        page.fill("[name=canvas]", "pink")
        page.select_option("[name=paint]", "blend")
        page.click("#sample")
        expect(page.locator("#caption")).to_have_text("The best so far")
        with page.expect_download() as download:
            page.click("#file")
        found = cgp.Style.load(download.value.path()).settings
        assert (found.size, found.canvas, found.paint, found.strokes) == (64, "#ffc0cb", "blend", 4500)
        page.goto("about:blank")


def test_from_upload_to_download_by_keyboard(page, tmp_path):
    upload = tmp_path / ODD_NAME
    Image.fromarray(photo(300, 90)).save(upload)
    with serving(tmp_path / "runs") as address:
        page.goto(address)
        with page.expect_file_chooser() as chooser:
            press(page, "#photo", "Space")
        chooser.value.set_files(upload)
        expect(page.locator("#picture")).to_have_js_property("naturalWidth", 1400)
        press(page, "#toggle")
        expect(page.locator("#status")).to_contain_text(re.compile("Paused|Finished"))
        paused_at = int(re.search(r"\d+", page.inner_text("#status"))[0])
        page.get_by_label("Weight of lum").fill("3.5")
        page.fill("#rate", "0.1")
        page.fill("#generations", str(paused_at + 20))
        press(page, "#toggle")
        expect(page.locator("#status")).to_contain_text(f"Finished: generation {paused_at + 20}")

        press(page, "#gallery button:nth-child(2)")
        expect(page.locator("#variations img")).to_have_count(9)
        expect(page.locator("#caption")).to_have_text("Gallery picture 2")
        press(page, "#easel summary")
        style = cgp.Style.load(downloaded(page, "#file"))
        assert page.inner_text("#formulas").splitlines() == style.formulas
        assert cgp.read_image(downloaded(page, "#print")).shape == (1800, 6000, 3)

        press(page, "#replay")
        expect(page.locator("#caption")).to_have_text("Stroke by stroke")
        with Image.open(downloaded(page, "#print")) as replay:
            assert replay.n_frames > 30
        page.set_input_files("#other", upload)
        expect(page.locator("#caption")).to_have_text(f"On {ODD_NAME}")
        page.set_input_files("#photo", {"name": "notes.png", "mimeType": "image/png", "buffer": b"text"})
        expect(page.get_by_role("alert")).to_contain_text("notes.png is not a picture")

        press(page, "#breed")
        expect(page.locator("#runs option")).to_have_count(2)
        expect(page.locator("#caption")).to_have_text("The best so far")
        press(page, "#mark")
        expect(page.locator("#mask")).to_have_js_property("height", 90)
        press(page, "#mask", "Space")
        press(page, "#mask-use")
        expect(page.locator("#runs option")).to_have_count(3)
        page.goto("about:blank")

    first, _, masked = sorted((tmp_path / "runs").iterdir())
    assert cgp.read_image(masked / "inputs/mask.png")[45, [0, 150], 0].tolist() == [0, 255]
    with serving(tmp_path / "runs") as address:
        page.goto(f"{address}#{urllib.parse.quote(first.name)}")
        page.reload()
        expect(page.locator("#status")).to_contain_text(f"Finished: generation {paused_at + 20}")
        expect(page.get_by_label("Weight of lum")).to_have_value("3.5")
        expect(page.locator("#rate")).to_have_value("0.1")
        command("resume", first, "--generations", paused_at + 25)
        expect(page.locator("#status")).to_contain_text(f"generation {paused_at + 25}")
        page.goto("about:blank")


def test_the_page_opens_a_folder_that_evolve_wrote_and_fits_a_phone(page, tmp_path):
    shutil.copytree(ROOT / "tests/runs/version1/evolve", tmp_path / "run")
    page.set_viewport_size({"width": 360, "height": 740})
    with serving(tmp_path / "run") as address:
        page.goto(address)
        page.click("#gallery button")
        expect(page.locator("#variations img")).to_have_count(9)
        expect(page.locator("#replay")).to_be_hidden()
        assert cgp.read_expressions(downloaded(page, "#file"), cgp.primitive_set("tensor"))
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        page.goto("about:blank")


@pytest.fixture(scope="module")
def port(tmp_path_factory):
    root = tmp_path_factory.mktemp("guards")
    for name in ("served/inside", "outside"):
        shutil.copytree(ROOT / "tests/runs/version1/paint", root / name)
    (root / "served/link").symlink_to(root / "outside")
    with serving(root / "served") as address:
        yield urllib.parse.urlsplit(address).port


def ask(port, path, method="GET", **headers):
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port, timeout=100)) as connection:
        connection.request(
            method, path, headers={name.replace("_", "-"): value for name, value in headers.items()}
        )
        response = connection.getresponse()
        return response.status, response.read()


def test_it_listens_on_one_loopback_address(port):
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.2", port))


def test_other_origins_and_host_names_are_refused(port):
    assert ask(port, "/api/runs", Origin=f"http://127.0.0.1:{port}")[0] == 200
    assert ask(port, "/api/runs", Host=f"elsewhere.example:{port}")[0] == 400
    assert ask(port, "/api/runs", Sec_Fetch_Site="cross-site")[0] == 403
    for origin in ("http://elsewhere.example", "http://127.0.0.1:1", "null"):
        assert ask(port, "/api/pause?run=inside", "POST", Origin=origin)[0] == 403


def test_nothing_outside_its_run_folders_is_served(port):
    assert json.loads(ask(port, "/api/runs")[1])["runs"] == ["inside"]
    assert ask(port, "/api/state?run=inside")[0] == 200
    for name in ("../outside", "link", "inside/../../outside"):
        assert b"there is no run" in ask(port, f"/api/state?run={name}")[1]
    assert ask(port, "/static/../app.py")[0] == 404


def test_uploads_are_limited(port):
    headers = {"Content_Length": str(MAX_UPLOAD_BYTES + 1), "Content_Type": "multipart/form-data; boundary=x"}
    status, body = ask(port, "/api/runs", "POST", **headers)
    assert (status, b"200 MB" in body) == (413, True)
