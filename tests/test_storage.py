import os
import signal

import pytest
from support import python, refusal

import deap_cgp_npr as cgp
from deap_cgp_npr.storage import whole_file, write_whole

WRITE = "import os, pathlib, signal; from deap_cgp_npr.storage import write_whole\n"


def test_a_killed_writers_draft_goes_at_the_next_write_and_a_living_ones_stays(tmp_path):
    kill = "os.fsync = lambda _: os.kill(os.getpid(), signal.SIGKILL); write_whole(pathlib.Path('a'), b'1')"
    assert python("-c", WRITE + kill, cwd=tmp_path, check=False).returncode == -signal.SIGKILL
    assert len(list(tmp_path.glob(".*.part"))) == 1
    kept = {f".b.{os.getpid()}.part", ".film.part", "download.part"}
    for name in kept:
        (tmp_path / name).touch()
    write_whole(tmp_path / "c", b"2")
    assert {path.name for path in tmp_path.iterdir()} == {"c", *kept}


@pytest.mark.parametrize("mode", [0o600, 0o664, None])
def test_a_links_target_is_written_and_keeps_its_mode(tmp_path, mode):
    (tmp_path / "far").mkdir()
    link, target = tmp_path / "link", tmp_path / "far/target"
    link.symlink_to("far/target")
    if mode:
        target.touch()
        target.chmod(mode)
    with whole_file(link) as file:
        assert mode in (None, os.fstat(file.fileno()).st_mode & 0o777)
        file.write(b"new")
    assert (link.is_symlink(), target.read_bytes()) == (True, b"new")
    assert mode in (None, target.stat().st_mode & 0o777)


@pytest.mark.parametrize("target", ["pipe", "link.png", "missing/a.png"])
def test_a_link_to_what_can_be_no_file_is_refused_before_any_painting(tmp_path, monkeypatch, target):
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "link.png").symlink_to(target)
    monkeypatch.delattr("deap_cgp_npr.painting.easel.setup.Easel.__init__")
    assert "link.png" in refusal("apply", "oil", cgp.sample_photo(), "-o", "link.png", cwd=tmp_path)
    with pytest.raises(OSError, match=r"link\.png"):
        write_whole(tmp_path / "link.png", b"")
    assert (tmp_path / "pipe").is_fifo()


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("checkpoint.json", "paint --generations 0 --size 16 --output-size 16"),
        ("0000.png", "draw e.txt --size 16"),
    ],
)
def test_a_name_that_a_command_chooses_is_not_written_through_a_link(tmp_path, name, arguments):
    (tmp_path / "e.txt").write_text("x")
    (tmp_path / name).symlink_to("elsewhere")
    assert name in refusal(*arguments.split(), "-o", ".", cwd=tmp_path)
    assert not (tmp_path / "elsewhere").exists()
