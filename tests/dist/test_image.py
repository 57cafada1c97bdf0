"""The image, unpacked by buildah and run as its settings say: as process 1, and on loopback."""

import json
import os
import re
import shutil
import signal
import subprocess
import tarfile
from pathlib import Path
from types import SimpleNamespace

import grpc
import pytest
import yaml

import gameanalyzer as ga
from artifacts import VERSION, only, output
from documented import ROOT
from support import TIMEOUT, numbers, until

ARCHIVE = f"game-analyzer-{VERSION}-image.tar"
DEPLOYMENT, _ = yaml.safe_load_all((ROOT / "deploy/kubernetes.yaml").read_text())
[CONTAINER] = DEPLOYMENT["spec"]["template"]["spec"]["containers"]
SERVING, NOT_SERVING = b"\x08\x01", b"\x08\x02"


def settings(architecture):
    """buildah would leave out the health check."""
    with tarfile.open(only(ARCHIVE)) as archive:

        def read(link):
            return json.load(archive.extractfile(f"blobs/{link['digest'].replace(':', '/')}"))

        [index] = json.load(archive.extractfile("index.json"))["manifests"]
        images = {it["platform"]["architecture"]: it for it in read(index)["manifests"]}
        return read(read(images[architecture])["config"])["config"]


@pytest.fixture(scope="module")
def images(tmp_path_factory):
    folder, found = tmp_path_factory.mktemp("images"), {}
    buildah = ["buildah", "--storage-driver=vfs", f"--root={folder}/a", f"--runroot={folder}/b"]
    for it in ["amd64", "arm64"]:
        name = output(*buildah, "from", "-q", "--arch", it, f"oci-archive:{only(ARCHIVE)}").strip()
        root = Path(output(*buildah, "mount", name).strip())
        found[it] = SimpleNamespace(root=root, settings=settings(it))
    return found


def launcher(image, env=None):
    """Words that run a command in the image. Its files are root's, so it can write none."""
    user, group = image.settings["User"].split(":")
    variables = dict(it.split("=", 1) for it in image.settings["Env"]) | (env or {})
    # Any free port, and only on loopback.
    variables = {name: re.sub(r"^:\d+$", "127.0.0.1:0", it) for name, it in variables.items()}
    (image.root / "proc").mkdir(exist_ok=True)
    words = ["env", "-i", *(f"{name}={it}" for name, it in variables.items())]
    words += [shutil.which("setpriv"), "--no-new-privs", shutil.which("unshare"), "--pid"]
    words += ["--fork", "--kill-child", "--mount-proc", f"--root={image.root}"]
    return [*words, f"--setuid={user}", f"--setgid={group}"]


def start(spawn, image, command, env=None):
    process = spawn([*launcher(image, env), *command])
    port = process.err.expect(r'listening on [^\s"]*:(\d+)')[1]
    process.server = int(Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text())
    return process, f"127.0.0.1:{port}"


@pytest.mark.parametrize("architecture", ["amd64", "arm64"])
def test_it_is_small_and_has_no_other_program(images, architecture):
    root = images[architecture].root
    files = [it for it in root.rglob("*") if it.is_file() and not it.is_symlink()]
    print(size := sum(it.stat().st_size for it in files), "bytes")
    assert size < 25_000_000
    programs = [it.name for it in files if os.access(it, os.X_OK) and ".so" not in it.name]
    assert programs == ["game-analyzer"]
    assert (root / "etc/ssl/certs/ca-certificates.crt").read_text().count("BEGIN CERT") > 100
    assert "  tonic " in (root / "usr/share/doc/game-analyzer/NOTICE.txt").read_text()


def test_the_one_for_arm64_runs_on_its_own_files(images):
    root = images["arm64"].root
    command = ["qemu-aarch64", "-L", root, root / "usr/local/bin/game-analyzer"]
    assert "player two wins 5 to 3" in output(*command, "predict", "1", "5", "2")
    for key in ["User", "Env", "Entrypoint", "Cmd", "Healthcheck", "ExposedPorts"]:
        assert images["arm64"].settings[key] == images["amd64"].settings[key]


def test_it_is_healthy_streams_and_drains_as_process_1(spawn, images):
    image, nums = images["amd64"], numbers(1_000_000)
    process, address = start(spawn, image, image.settings["Entrypoint"] + image.settings["Cmd"])
    status = Path(f"/proc/{process.server}/status").read_text()
    assert re.search(r"^NSpid:.*\s1$", status, re.M)
    assert re.search(r"^Uid:(\s10001){4}$", status, re.M)

    kind, *words = image.settings["Healthcheck"]["Test"]
    check = [*launcher(image), *(it.replace("127.0.0.1:50051", address) for it in words)]
    assert (kind, output(*check)) == ("CMD", "SERVING\n")
    with ga.Client(address, retry_for=0) as client:
        trace = client.trace(nums)
        os.kill(process.server, signal.SIGTERM)
        until(lambda: subprocess.run(check, capture_output=True, check=False).returncode == 1)
        assert sum(move.value for move in trace) == sum(nums)
    assert process.finish() == 0


def test_it_finds_a_name_and_its_roots(images, server):
    image, port = images["amd64"], server.address.split(":")[1]
    # A container's runtime provides this file.
    (image.root / "etc/hosts").write_text("127.0.0.1 games.test\n")
    health = [*launcher(image), "game-analyzer", "health", "--server"]
    assert output(*health, f"games.test:{port}") == "SERVING\n"
    # With no roots, it would not get as far as the handshake.
    secure = subprocess.run([*health, f"https://games.test:{port}"], capture_output=True, text=True)
    assert "http://" in secure.stderr


def test_the_kubernetes_manifest_fits_it(spawn, images):
    image, env = images["amd64"], {it["name"]: it["value"] for it in CONTAINER["env"]}
    assert CONTAINER["image"] == f"game-analyzer:{VERSION}"
    # It has no other program to run.
    assert "exec" not in str(CONTAINER)
    command = CONTAINER.get("command", image.settings["Entrypoint"])
    process, address = start(
        spawn, image, command + CONTAINER.get("args", image.settings["Cmd"]), env
    )
    with grpc.insecure_channel(address) as channel:
        check = channel.unary_unary("/grpc.health.v1.Health/Check")
        for probe in [CONTAINER["readinessProbe"], CONTAINER["livenessProbe"]]:
            assert f"{probe['grpc']['port']}/tcp" in image.settings["ExposedPorts"]
            assert "service" not in probe["grpc"]
            assert check(b"", timeout=probe["timeoutSeconds"]) == SERVING
        os.kill(process.server, signal.SIGTERM)
        until(lambda: check(b"", timeout=TIMEOUT) == NOT_SERVING)
    assert process.finish() == 0
    assert all(json.loads(line) for line in process.err.all)
