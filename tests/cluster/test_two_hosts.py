"""Two hosts as two network namespaces, joined to each other and to nothing else."""

import contextlib
import os
import secrets
import shutil
import signal
import subprocess
import time
from pathlib import Path
from types import SimpleNamespace

import pytest
from launching import SCRIPTS, end, linux_only, listeners, marked, script, started, wait_until

pytestmark = linux_only
NEAR, FAR = "192.0.2.1", "192.0.2.2"


def run(*command):
    subprocess.run(list(map(str, command)), check=True, capture_output=True)


@contextlib.contextmanager
def namespace():
    """Yield a new namespace's name, and the prefix that runs a command in it."""
    name = f"cgp-{secrets.token_hex(4)}"
    try:
        run("ip", "netns", "add", name)
    except OSError, subprocess.CalledProcessError:
        pytest.skip("making a network namespace needs root and iproute2")
    try:
        run("ip", "-n", name, "link", "set", "lo", "up")
        yield name, ["ip", "netns", "exec", name]
    finally:
        run("ip", "netns", "delete", name)


@pytest.fixture
def hosts(tmp_path):
    if not (sshd := shutil.which("sshd")):
        pytest.skip("openssh-server is not installed")
    with namespace() as (near, in_near), namespace() as (far, in_far):
        run("ip", "-n", near, "link", "add", "wire", "type", "veth", "peer", "name", "wire", "netns", far)
        for name, address in ((near, NEAR), (far, FAR)):
            run("ip", "-n", name, "address", "add", f"{address}/24", "dev", "wire")
            run("ip", "-n", name, "link", "set", "wire", "up")
        for key in ("host", "user"):
            run("ssh-keygen", "-t", "ed25519", "-N", "", "-f", tmp_path / key)
        known, mark = tmp_path / "known", secrets.token_hex(8)
        known.write_text(f"{FAR} {(tmp_path / 'host.pub').read_text()}")
        cache = f"CGP_NPR_CACHE={os.environ['CGP_NPR_CACHE']}" if "CGP_NPR_CACHE" in os.environ else ""
        (tmp_path / "sshd").write_text(
            f"ListenAddress {FAR}\nHostKey {tmp_path}/host\nAuthorizedKeysFile {tmp_path}/user.pub\n"
            "StrictModes no\nPasswordAuthentication no\nUsePAM yes\nPidFile none\nGatewayPorts yes\n"
            f"SetEnv FAR_MARK={mark} {cache}\n"
        )
        # A user's own configuration must not turn off the checking of host keys.
        (tmp_path / "ssh").write_text(
            f"IdentityFile {tmp_path}/user\nUserKnownHostsFile {known}\nStrictHostKeyChecking no\n"
        )
        (tmp_path / "hosts").write_text(f"localhost 1\n{FAR} 1\n")
        Path("/run/sshd").mkdir(exist_ok=True)

        def launch(*arguments):
            ssh = f"ssh -F {tmp_path}/ssh"
            return started("--hostfile", tmp_path / "hosts", *arguments, prefix=in_near, CGP_NPR_SSH=ssh)

        def inside():
            return list(map(int, subprocess.check_output(["ip", "netns", "pids", far]).split()))

        with subprocess.Popen(
            [*in_far, sshd, "-D", "-f", tmp_path / "sshd", "-E", tmp_path / "log"]
        ) as server:
            try:
                wait_until(lambda: listeners([server.pid], in_far))
                yield SimpleNamespace(
                    launch=launch,
                    known=known,
                    mark=mark,
                    far=far,
                    in_near=in_near,
                    in_far=in_far,
                    inside=inside,
                )
            finally:
                end(mark)
                # All that is in the namespace comes from this sshd.
                for process in inside():
                    with contextlib.suppress(ProcessLookupError):
                        os.kill(process, signal.SIGKILL)


def test_a_search_across_two_hosts_gives_the_same_fitnesses(hosts, digest):
    with hosts.launch(SCRIPTS / "search.py", "spread") as launcher:
        output, errors = launcher.communicate(timeout=200)
        assert (output.split()[:1], errors) == ([digest], "")
        assert marked(launcher.mark) == marked(hosts.mark) == []


WHERE = """
    def where(_):
        return "far" if "FAR_MARK" in os.environ else "near"

    if __name__ == "__main__":
        print(*cgp.scoop_map(where, range(2)))
        input()
        print(*cgp.scoop_map(where, range(2)))
"""


def test_the_far_host_opens_no_port_and_ends_with_a_killed_launcher(hosts, tmp_path):
    tunnels = set(Path("/tmp").glob("cgp-npr-*"))
    with hosts.launch(script(tmp_path, WHERE)) as launcher:
        assert launcher.stdout.readline() == "near far\n"
        assert listeners(hosts.inside(), hosts.in_far) == [f"{FAR}:22"]
        assert {each.split(":")[0] for each in listeners(marked(launcher.mark), hosts.in_near)} == {
            "127.0.0.1"
        }
        assert set(Path("/tmp").glob("cgp-npr-*")) <= tunnels
        assert marked(hosts.mark)
        launcher.kill()
        wait_until(lambda: not marked(launcher.mark) + marked(hosts.mark))


def test_a_cut_cable_costs_at_most_ten_seconds(hosts, tmp_path):
    with hosts.launch(script(tmp_path, WHERE)) as launcher:
        assert launcher.stdout.readline() == "near far\n"
        run("ip", "-n", hosts.far, "link", "set", "wire", "down")
        start = time.monotonic()
        output, errors = launcher.communicate("\n", timeout=60)
        assert time.monotonic() - start < 10
        assert output == "near near\n"
        assert f"lost worker {FAR}/1; 1 left" in errors


def test_a_host_whose_key_is_unknown_is_refused(hosts, tmp_path):
    hosts.known.write_text("")
    with hosts.launch(script(tmp_path, "")) as launcher:
        (line,) = launcher.communicate(timeout=30)[1].splitlines()
        assert launcher.returncode == 1
        assert line.startswith(f"cgp-npr: cannot reach host {FAR}: ")
        assert line.endswith("Host key verification failed.")


@pytest.mark.parametrize("how", ["map", "via", "spread"])
def test_scoops_own_launcher_gives_the_same_fitnesses(how, digest):
    # It listens on every interface, so it gets a namespace that has only loopback.
    arguments = ["-n", 2, "--quiet", SCRIPTS / "search.py", how]
    with namespace() as (_, inside), started(*arguments, prefix=inside, module=["scoop"]) as launcher:
        output, errors = launcher.communicate(timeout=200)
        assert output.split()[:1] == [digest], errors
