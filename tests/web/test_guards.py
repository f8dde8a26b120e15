import contextlib
import http.client
import json
import shutil
import socket
from urllib.parse import urlencode

import pytest
from support import ROOT

import deap_cgp_npr as cgp
from deap_cgp_npr.runs.choices import Choice, Choices
from deap_cgp_npr.web.guard import MAX_UPLOAD_BYTES


@pytest.fixture(scope="module")
def port(server):
    outside = server.folder.parent / "outside"
    for folder in (server.folder / "inside", outside):
        shutil.copytree(ROOT / "tests/runs/version1/paint", folder)
    (server.folder / "link").symlink_to(outside)
    return server.port


def ask(port, path, method="GET", body=None, **headers):
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port, timeout=100)) as connection:
        connection.request(
            method, path, body, headers={name.replace("_", "-"): value for name, value in headers.items()}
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


def test_nothing_outside_its_run_folders_is_served_or_moved(port):
    names = [each["name"] for each in json.loads(ask(port, "/api/runs")[1])["runs"]]
    assert ("inside" in names, "link" in names) == (True, False)
    assert ask(port, "/api/state?run=inside")[0] == 200
    for name in ("../outside", "link", "inside/../../outside"):
        for path, method in (("state", "GET"), ("cover", "GET"), ("delete", "POST"), ("restore", "POST")):
            assert b"there is no run" in ask(port, f"/api/{path}?run={name}", method)[1]
    assert ask(port, "/static/../app.py")[0] == 404


def test_a_strangers_choices_cannot_name_a_file_outside_the_run(port, server):
    shutil.copytree(server.folder / "inside", run := server.folder / "stranger")
    (server.folder.parent / "secret.json").write_bytes(cgp.Style.bundled("oil").to_json())
    choice = Choice({"base": "../../../secret.json", "formulas": []}, {}, "Stolen")
    with Choices(run).edited() as index:
        index.keep(choice)
    status, body = ask(port, f"/api/picture?run=stranger&picture={choice.key}")
    assert (status, b"which is missing" in body) == (400, True)


@pytest.mark.parametrize(
    "recipe", ["{", "[1, 2, 3]", '[{"base": "../../secret.json", "formulas": []}, {}, ""]']
)
def test_a_pick_with_a_bad_recipe_is_refused(recipe, port):
    headers = {"Content_Type": "application/x-www-form-urlencoded"}
    status, body = ask(port, "/api/choose?run=inside", "POST", urlencode({"recipe": recipe}), **headers)
    assert (status, b"that picture is damaged" in body) == (400, True)


def test_uploads_are_limited(port):
    headers = {"Content_Length": str(MAX_UPLOAD_BYTES + 1), "Content_Type": "multipart/form-data; boundary=x"}
    status, body = ask(port, "/api/runs", "POST", **headers)
    assert (status, b"200 MB" in body) == (413, True)
