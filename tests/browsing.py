"""A real server, and a browser's tab with the steps that the page's tests share."""

import base64
import contextlib
import io
import re
import signal
import subprocess
import sys
import urllib.parse

import numpy as np
from PIL import Image
from playwright.sync_api import expect
from support import WITH_SMALL_GALLERIES

PATIENCE_MS = 180_000
DESKTOP, PHONE = {"width": 1280, "height": 640}, {"width": 390, "height": 780}
expect.set_options(timeout=PATIENCE_MS)


class Server:
    def __init__(self, folder, prelude=""):
        self.folder, self.port, self.prelude = folder, 0, prelude
        self.start()

    def start(self):
        arguments = [
            sys.executable,
            "-c",
            self.prelude + WITH_SMALL_GALLERIES,
            "serve",
            self.folder,
            "--port",
            str(self.port),
        ]
        self.process = subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True)
        self.address = self.process.stdout.readline().strip()
        self.port = urllib.parse.urlsplit(self.address).port

    def stop(self, how=signal.SIGTERM):
        """Return the rest of what it printed."""
        self.process.send_signal(how)
        said = self.process.communicate()[0]
        assert self.process.returncode == (-how if how == signal.SIGKILL else 0)
        return said


def png(pixels):
    Image.fromarray(pixels).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def upload(name, content):
    return {"name": name, "mimeType": "application/octet-stream", "buffer": content}


class Tab:
    """`tab("#save")` is a locator; anything else that is not here is the page's."""

    def __init__(self, page, server):
        self.page, self.server = page, server

    def __call__(self, selector):
        return self.page.locator(selector)

    def __getattr__(self, name):
        return getattr(self.page, name)

    def open(self, run=""):
        self.goto(f"{self.server.address}#{urllib.parse.quote(run)}")
        return self

    @property
    def place(self):
        return [urllib.parse.unquote(each) for each in self.evaluate("location.hash.slice(1)").split("/")]

    def shows(self, key):
        expect(self("#picture")).to_have_attribute("data-key", key)

    def moved(self, action):
        """Do what leads to another address, and return the key of the picture that is then shown."""
        before = self.evaluate("location.hash")
        action()
        expect(self.page).not_to_have_url(f"{self.server.address}{before}")
        if len(self.place) > 1:
            self.shows(self.place[1])
        expect(self("#picture")).to_have_attribute("data-key", re.compile("."))
        return self("#picture").get_attribute("data-key")

    def choose(self, selector):
        expect(self(selector)).to_have_attribute("data-key", re.compile("."))
        return self.moved(self(selector).click)

    def keys(self, row):
        return self(f"{row} a").evaluate_all("tiles => tiles.map(each => each.dataset.key)")

    def variations(self, count=9):
        expect(self("#variations a[data-key]")).to_have_count(count)
        return self.keys("#variations")

    def panel(self, name):
        self.get_by_role("tab", name=name).click()

    def enter(self, selector, value):
        self(selector).fill(str(value))
        self(selector).press("Enter")

    def pause(self):
        expect(self("#toggle")).to_have_text("Pause")
        self("#toggle").click()
        expect(self("#status")).to_contain_text(re.compile("Paused|Finished"))

    def press(self, selector, key="Enter"):
        """Reach the control with the Tab key alone, and press it."""
        expect(self(selector)).to_be_visible()
        for _ in range(120):
            if self(selector).evaluate("element => element === document.activeElement"):
                return self.keyboard.press(key)
            self.keyboard.press("Tab")
        raise AssertionError(f"the keyboard cannot reach {selector}")

    def drop(self, *files, on="body"):
        listed = [(each["name"], base64.b64encode(each["buffer"]).decode()) for each in files]
        self(on).evaluate(
            """(target, files) => {
                const dataTransfer = new DataTransfer();
                const bytes = (text) => Uint8Array.from(atob(text), (each) => each.charCodeAt(0));
                for (const [name, text] of files) dataTransfer.items.add(new File([bytes(text)], name));
                target.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
            }""",
            listed,
        )

    @contextlib.contextmanager
    def holding(self, path):
        """Keep the block's posts to that path from the server, as if it were slow, until the block ends."""
        held, is_holding = [], True

        def hold(route):
            held.append(route) if is_holding and route.request.method == "POST" else route.fallback()

        self.route(f"**/api/{path}?*", hold)
        yield
        is_holding = False
        for route in held:
            route.fallback()

    def save(self, kind, format=None, sized=None, **fields):
        self("#save").click()
        self(f"[name=kind][value={kind}]").check()
        for selector, value in (("[name=format]", format), ("#size-choice", sized)):
            if value:
                self(selector).select_option(value)
        for name, value in fields.items():
            field = self(f"#order [name={name}]")
            field.set_input_files(value) if name == "clip" else field.fill(str(value))
        with self.expect_download() as download:
            self("#download").click()
        return download.value

    def pixels(self, size=120):
        """The picture on view, as the server paints it."""
        query = {"run": self.place[0], "picture": self("#picture").get_attribute("data-key"), "size": size}
        answer = self.request.get(f"{self.server.address}api/picture", params=query, timeout=PATIENCE_MS)
        return np.asarray(Image.open(io.BytesIO(answer.body())), float)
