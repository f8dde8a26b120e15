"""The main path in a stock Firefox. Playwright cannot drive that, so this speaks WebDriver BiDi itself."""

import json
import re
import shutil
import subprocess
import time

import pytest
from browsing import PATIENCE_MS
from PIL import Image
from support import photo
from websockets.sync.client import connect

import deap_cgp_npr as cgp

HOME_KEY = "\ue011"


def until(find):
    deadline = time.monotonic() + PATIENCE_MS / 1000
    while not (found := find()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return found


class Firefox:
    def __init__(self, connection):
        self.connection = connection
        self.send("session.new", capabilities={})
        self.context = self.send("browsingContext.getTree")["contexts"][0]["context"]

    def send(self, method, **params):
        self.connection.send(json.dumps({"id": 1, "method": method, "params": params}))
        answer = json.loads(self.connection.recv(PATIENCE_MS / 1000))
        assert answer["type"] == "success", answer
        return answer["result"]

    def do(self, method, **params):
        return self.send(method, context=self.context, **params)

    def find(self, selector):
        locator = {"type": "css", "value": selector}
        return until(lambda: self.do("browsingContext.locateNodes", locator=locator)["nodes"])[0]

    def act(self, kind, *actions):
        self.do("input.performActions", actions=[{"type": kind, "id": kind, "actions": actions}])

    def click(self, selector):
        origin = {"type": "element", "element": {"sharedId": self.find(selector)["sharedId"]}}
        presses = [{"type": each, "button": 0} for each in ("pointerDown", "pointerUp")]
        self.act("pointer", {"type": "pointerMove", "x": 0, "y": 0, "origin": origin}, *presses)

    def shows(self, key):
        self.find(f'#picture[data-key="{key}"]')

    def choose(self, selector):
        key = self.find(f"{selector}[data-key]")["value"]["attributes"]["data-key"]
        self.click(selector)
        self.shows(key)
        return key


@pytest.fixture
def firefox(tmp_path):
    if not (path := shutil.which("firefox-esr") or shutil.which("firefox")):
        pytest.skip("no Firefox on the PATH")
    (profile := tmp_path / "profile").mkdir()
    prefs = {"browser.download.folderList": 2, "browser.download.dir": str(tmp_path)}
    # It needs no name but the server's own number.
    prefs |= {"network.dns.disabled": True}
    (profile / "user.js").write_text(
        "".join(f"user_pref({json.dumps(each)[1:-1]});" for each in prefs.items())
    )
    arguments = [path, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0"]
    with (log := tmp_path / "log").open("w") as file, subprocess.Popen(arguments, stderr=file) as process:
        try:
            address = until(lambda: re.search(r"(ws://127\S+)\n", log.read_text()))[1]
            with connect(f"{address}/session", proxy=None) as connection:
                yield Firefox(connection)
        finally:
            process.terminate()


def test_from_a_photo_to_a_print(firefox, server, tmp_path):
    Image.fromarray(photo(300, 120)).save(tmp_path / "fox.png")
    firefox.do("browsingContext.setViewport", viewport={"width": 1280, "height": 860})
    firefox.do("browsingContext.navigate", url=server.address, wait="complete")
    chooser = {"sharedId": firefox.find("#home:not([hidden]) #photo")["sharedId"]}
    firefox.do("input.setFiles", element=chooser, files=[str(tmp_path / "fox.png")])
    firefox.find("#picture[data-key]")
    firefox.click("#toggle")
    firefox.find("#gallery a:nth-child(2)[data-key]")
    firefox.find("#progress[hidden]")
    style = firefox.choose("#gallery a:nth-child(2)")
    variation = firefox.choose("#variations a:nth-child(2)")
    firefox.do("browsingContext.traverseHistory", delta=-1)
    firefox.shows(style)
    firefox.do("browsingContext.traverseHistory", delta=1)
    firefox.do("browsingContext.reload", wait="complete")
    firefox.shows(variation)

    firefox.click("[aria-controls=adjust-panel]")
    firefox.click("#sliders [name=color]")
    firefox.act("key", *({"type": each, "value": HOME_KEY} for each in ("keyDown", "keyUp")))
    firefox.find("#trail a:nth-child(3)")
    firefox.click("#save")
    firefox.click("#download")
    printed = tmp_path / "fox-evolved-oil.jpg"
    until(lambda: printed.exists() and printed.stat().st_size and not list(tmp_path.glob("*.part")))
    pixels = cgp.read_image(printed)
    assert pixels.shape == (819, 2048, 3)
    assert pixels.std(axis=2).mean() < 0.5 * photo().std(axis=2).mean()
