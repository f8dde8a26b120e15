import itertools
import shutil

import pytest
from browsing import DESKTOP, PATIENCE_MS, Server, Tab
from PIL import Image
from playwright.sync_api import sync_playwright
from support import command, photo, small_galleries

SMALL = ("--size", 64, "--strokes", 300, "--generations", 6, "--output-size", 100)
_numbers = itertools.count(1)


@pytest.fixture(scope="package")
def playwright():
    with sync_playwright() as playwright:
        yield playwright


@pytest.fixture(scope="package")
def chromium(playwright):
    path = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not path:
        pytest.skip("no Chromium on the PATH")
    return playwright.chromium.launch(executable_path=path)


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    server = Server(tmp_path_factory.mktemp("runs"))
    yield server
    server.stop()


@pytest.fixture(scope="package")
def templates(tmp_path_factory):
    folder = tmp_path_factory.mktemp("templates")
    Image.fromarray(photo(150, 100)).save(cup := folder / "cup.png")
    tensor = ("--target", cup, "--size", 16, "--population", 20, "--max-depth", 4, "--output-size", 32)
    with small_galleries():
        command("paint", cup, "-o", folder / "oil", *SMALL)
        command("paint", cup, "-o", folder / "pencil", "--preset", "pencil", *SMALL)
        command("evolve", "-o", folder / "tensor", *tensor, "--generations", 3)
        command("evolve", "-o", folder / "reached", *tensor, "--stop-at", 1000)
    return folder


@pytest.fixture
def new_run(server, templates):
    """Put a small finished run among the server's, and return its name."""

    def copy(template="oil", name=None):
        name = name or f"{template}-{next(_numbers)}"
        shutil.copytree(templates / template, server.folder / name)
        return name

    return copy


@pytest.fixture
def new_tab(chromium, server):
    """Open tabs in which no script may fail, no alert appear and no other host be asked."""
    contexts, trouble = [], []

    def open_tab(viewport=DESKTOP, server=server, **options):
        contexts.append(chromium.new_context(viewport=viewport, **options))
        page = contexts[-1].new_page()
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", trouble.append)
        page.on("dialog", trouble.append)
        page.on("request", lambda each: "//127.0.0.1:" in each.url or trouble.append(each.url))
        return Tab(page, server)

    yield open_tab
    for context in contexts:
        context.close()
    assert not trouble


@pytest.fixture
def tab(new_tab):
    return new_tab()
