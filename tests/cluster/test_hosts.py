import shutil
import socket
import subprocess
import sys

import pytest
from launching import script
from support import refusal, spawned

import deap_cgp_npr as cgp
from deap_cgp_npr.cluster.hosts import Host, choose_hosts, read_hosts

HOSTS = "# the lab\nlocalhost 1\n\nme@node-1.lab 4 '/opt/my env/python'  # fast\nnode2\n"


@pytest.fixture
def hostfile(tmp_path):
    return tmp_path / "hosts"


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n")])
def test_a_host_file_is_read(encoding, newline, hostfile):
    hostfile.write_text(HOSTS, encoding, newline=newline)
    wanted = [Host("localhost", 1), Host("me@node-1.lab", 4, "/opt/my env/python"), Host("node2")]
    assert read_hosts(hostfile) == wanted


def test_a_number_of_workers_is_dealt_to_the_hosts(hostfile):
    hostfile.write_text(HOSTS)
    assert [host.workers for host in choose_hosts(2, hostfile)] == [1, 1]
    assert [host.workers for host in choose_hosts(12, hostfile)] == [1, 4, 7]
    hostfile.write_text("node 2")
    with pytest.raises(cgp.InputError, match="room for 2"):
        choose_hosts(3, hostfile)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"# nothing\n", "names no host"),
        (b"a\n-v 1", "line 2: '-v' is not a host name"),
        (b"a;b", "not a host name"),
        (b"a 0", "line 1: the number of workers is 0"),
        (b"a slots=2", "the number of workers is 'slots=2'"),
        (b"a 1 b c", "too many words"),
        (b"a 1 'b", "line 1: No closing quotation"),
        (b"a 1 python3\na 1 python4", "two Pythons"),
        ("a".encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_bad_host_file_is_refused(content, message, hostfile):
    hostfile.write_bytes(content)
    with pytest.raises(cgp.InputError, match=message):
        read_hosts(hostfile)


def message_for(hostfile, **environment):
    return refusal(
        "launch", "--hostfile", hostfile, script(hostfile.parent, ""), run=spawned, timeout=30, **environment
    )


def test_mistakes_in_the_command_are_one_line(hostfile):
    assert "cannot read the host file" in message_for(hostfile)
    hostfile.write_text("localhost two")
    assert "line 1: the number of workers is 'two'" in message_for(hostfile)
    hostfile.write_text("localhost 1 /no/python")
    assert "cannot run /no/python" in message_for(hostfile)
    assert "there is no script" in refusal("launch", hostfile.parent / "missing.py")


@pytest.mark.skipif(not shutil.which("ssh"), reason="ssh is not installed")
def test_a_host_that_cannot_be_reached_is_one_line(hostfile):
    hostfile.write_text("localhost 1\nfar 1")
    # Bound and not listening, so that the port is closed and stays so.
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        ssh = f"ssh -F /dev/null -o HostName=127.0.0.1 -p {closed.getsockname()[1]}"
        message = message_for(hostfile, CGP_NPR_SSH=ssh)
    assert message.startswith("cgp-npr: cannot reach host far: ")
    assert "Connection refused" in message


def test_another_version_on_a_worker_is_one_line(hostfile, tmp_path):
    copy = tmp_path / "other/deap_cgp_npr"
    shutil.copytree(cgp.__path__[0], copy, ignore=shutil.ignore_patterns("__pycache__"))
    (copy / "__init__.py").write_text('__version__ = "0.0.9"')
    wrapper = tmp_path / "python"
    wrapper.write_text(f'#!/bin/sh\ncd "{copy.parent}" && exec "{sys.executable}" "$@"\n')
    wrapper.chmod(0o755)
    hostfile.write_text(f"localhost 1 {wrapper}")
    assert f"has deap_cgp_npr 0.0.9, but this one has {cgp.__version__}" in message_for(hostfile)


def test_a_line_for_each_slot_is_a_worker_for_each_line(tmp_path):
    (tmp_path / "hosts").write_text("a\nb\na\nc 2\na\nc 3\n")
    assert read_hosts(tmp_path / "hosts") == [Host("a", 3), Host("b", 1), Host("c", 5)]


@pytest.mark.skipif(not shutil.which("ssh"), reason="needs ssh")
def test_a_remote_command_in_the_users_configuration_is_overridden(tmp_path, monkeypatch):
    (tmp_path / "config").write_text("RemoteCommand tmux attach\nRequestTTY yes\n")
    # With -G, ssh only prints the settings that it would use.
    monkeypatch.setenv("CGP_NPR_SSH", f"ssh -G -F {tmp_path / 'config'}")
    assert "tmux" not in subprocess.check_output(Host("somewhere").command({}), text=True)
