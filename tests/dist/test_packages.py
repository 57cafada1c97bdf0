"""The wheels, the source distribution, the npm tarball and the jar, each in a new project."""

import os
import re
import sys
import zipfile

import pytest

import documented
from artifacts import DIST, QEMU, VERSION, only, output
from documented import ROOT
from support import Server

REPLAY = documented.block("Clients", "text", "clients")
EMULATED = ROOT / "target/ci/aarch64"


def first_program(heading, language, server):
    """As docs/clients.md has it."""
    return documented.block(heading, language, "clients").replace("localhost:50051", server.address)


@pytest.fixture
def venv(tmp_path):
    output(sys.executable, "-m", "venv", tmp_path / "venv")
    return tmp_path / "venv/bin"


def test_pip_gives_a_server_and_a_client_without_a_compiler(spawn, venv):
    # With their version, since an index may have others' packages of these names.
    names = [f"gameanalyzer=={VERSION}", f"gameanalyzer-server=={VERSION}"]
    env = os.environ | {"PATH": str(venv)}
    installed = output("pip", "install", "--find-links", DIST, *names, env=env)
    assert len(re.findall(r"Processing \S*dist/gameanalyzer\S*\.whl", installed)) == 2
    server = Server(spawn, program=[venv / "game-analyzer"])
    assert output("python", "-c", first_program("Python", "python", server), env=env) == REPLAY


def test_the_wheels_for_aarch64(spawn, tmp_path):
    platforms = [f"--platform=manylinux{it}_aarch64" for it in ["_2_28", "2014"]]
    pip = [sys.executable, "-m", "pip", "install", "--only-binary=:all:", "--python-version=3.14"]
    output(*pip, *platforms, "--target", tmp_path, *DIST.glob("*aarch64.whl"))
    server = Server(spawn, program=[*QEMU, tmp_path / "bin/game-analyzer"])
    program = f"""{first_program("Python", "python", server)}
import platform
print(platform.machine(), ga.predict([1, 5, 233, 7]).margin, ga.solve(range(100_000)).margin)"""
    printed = output(*QEMU, EMULATED / "bin/python3", "-c", program, cwd=tmp_path)
    assert printed == f"{REPLAY}aarch64 222 50000\n"


@pytest.mark.parametrize("machine", ["x86_64", "aarch64"])
@pytest.mark.parametrize("name", ["gameanalyzer", "gameanalyzer_server"])
def test_a_wheel_passes_its_audits(name, machine):
    wheel = only(f"{name}-{VERSION}-*-manylinux_2_28_{machine}.whl")
    assert "PASSED" in output("twine", "check", "--strict", wheel)
    tag = re.search(rf'"manylinux_2_(\d+)_{machine}"', output("auditwheel", "show", wheel))
    assert int(tag[1]) <= 28
    assert any(it.endswith("/NOTICE.txt") for it in zipfile.ZipFile(wheel).namelist())


def test_the_source_distribution(server, venv):
    sdist = only(f"gameanalyzer-{VERSION}.tar.gz")
    assert "PASSED" in output("twine", "check", "--strict", sdist)
    # Only its files are in question.
    env = {"MATURIN_PEP517_ARGS": "--profile dev", "CARGO_TARGET_DIR": ROOT / "target/ci/python"}
    output(venv / "pip", "install", "--no-cache-dir", sdist, env=os.environ | env)
    assert output(venv / "python", "-c", first_program("Python", "python", server)) == REPLAY


def test_the_npm_tarball(server, tmp_path):
    (tmp_path / "package.json").write_text("{}")
    (tmp_path / "main.mjs").write_text(first_program("TypeScript", "ts", server))
    output("npm", "install", only(f"gameanalyzer-{VERSION}.tgz"), cwd=tmp_path)
    assert output("node", "main.mjs", cwd=tmp_path) == REPLAY


def test_the_jar(server, tmp_path):
    jar, sources, pom = (only(f"*-{VERSION}{it}") for it in [".jar", "-sources.jar", ".pom"])
    assert {"io/gameanalyzer/Trace.java", "io/gameanalyzer/v1/Move.java"} <= {
        *zipfile.ZipFile(sources).namelist()
    }
    (tmp_path / "pom.xml").write_text(documented.pom(documented.block("Java", "xml", "clients")))
    (tmp_path / "Main.java").write_text(first_program("Java", "java", server))
    output("mvn", "-q", "install:install-file", f"-Dfile={jar}", f"-DpomFile={pom}", cwd=tmp_path)
    output(*documented.CLASSPATH.split(), cwd=tmp_path)
    path = (tmp_path / "path").read_text()
    assert output("java", "-cp", path, "Main.java", cwd=tmp_path) == REPLAY
