import os
import re
import subprocess
from pathlib import Path
from types import SimpleNamespace

import grpc
import pytest

import documented
from documented import ROOT
from support import BINARY, TIMEOUT, numbers

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
LIBRARY = ROOT / "docs/library.md"
EXAMPLES = [
    pytest.param(command, output, id=f"{page.name}: {command[:60]}")
    for page in PAGES
    for block in re.findall(r"^```console\n(.*?)^```", page.read_text(), re.M | re.S)
    for command, output in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.M)
]


def run(command, server):
    command = command.replace("localhost:50051", server.address)
    command = command.replace("cargo run --release --", "game-analyzer")
    env = {**os.environ, "PATH": f"{Path(BINARY).parent}:{os.environ['PATH']}"}
    options = {"cwd": ROOT, "env": env, "text": True, "timeout": TIMEOUT}
    return subprocess.run(command, shell=True, stdout=subprocess.PIPE, check=False, **options)


@pytest.mark.parametrize(("command", "output"), EXAMPLES)
def test_an_example_prints_what_the_docs_show(server, command, output):
    assert output
    assert run(command, server).stdout == output


def test_the_readme_has_examples():
    assert any(example.id.startswith("README") for example in EXAMPLES)


def test_the_fixture_for_a_real_server(tmp_path):
    (tmp_path / "test_it.py").write_text(f"""import subprocess, threading, pytest, gameanalyzer
{documented.block("Testing against a real server", "python", "scaling")}
def test_it(address):
    assert gameanalyzer.Client(address).predict([1, 5, 2]).margin == -2
""")
    outcome = run(f"pytest -q -W error -p no:cacheprovider {tmp_path}", SimpleNamespace(address=""))
    assert "1 passed" in outcome.stdout


def test_the_mounted_service(spawn):
    command = re.search(r"^cargo run --example mount.*", LIBRARY.read_text(), re.M)[0]
    process = spawn(command.replace(":50051", ":0").split(), cwd=ROOT)
    mounted = SimpleNamespace(address=process.err.expect(r"listening on (\S+)")[1])
    output = run("game-analyzer predict 1 5 2 --server localhost:50051", mounted).stdout
    assert "player two wins 5 to 3" in output
    process.err.expect("a call from 127.0.0.1:")


def test_grpcio_calls_over_a_unix_socket_with_the_option(spawn, tmp_path):
    path, names = f"{tmp_path}/games.sock", {"grpc": grpc}
    spawn([BINARY, "serve", "--listen", f"unix:{path}"]).err.expect("listening on")
    line = re.search(r"^channel = .*", (ROOT / "docs/operations.md").read_text(), re.M)[0]
    exec(line.replace("/run/games.sock", path), names)
    with names["channel"] as channel:
        check = channel.unary_unary("/grpc.health.v1.Health/Check")
        assert check(b"", timeout=TIMEOUT) == b"\x08\x01"


def test_the_certificate_command_makes_one_that_works(spawn, tmp_path):
    command = re.search(r"^openssl req .*\n.*", (ROOT / "docs/cli.md").read_text(), re.M)[0]
    plain = command.split("-addext basicConstraints")[0]
    for script, expected in [(command, "SERVING"), (plain, "basicConstraints=critical,CA:FALSE")]:
        subprocess.run(script, shell=True, cwd=tmp_path, check=True, capture_output=True)
        cert, key = tmp_path / "cert.pem", tmp_path / "key.pem"
        tls = ["--tls-cert", cert, "--tls-key", key]
        process = spawn([BINARY, "serve", "--listen", "127.0.0.1:0", *tls])
        secure = SimpleNamespace(address=process.err.expect(r"listening on (\S+)")[1])
        health = f"game-analyzer health --server localhost:50051 --tls-ca {cert} 2>&1"
        assert expected in run(health, secure).stdout


@pytest.mark.parametrize("flags", [[], ["--server"]])
@pytest.mark.slow
def test_a_long_pipe_takes_solve_little_memory(server, flags):
    flags = flags and [*flags, server.address]
    block = "".join(f"{number}\n" for number in numbers(100_000)).encode()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([BINARY, "solve", "--json", *flags], **pipes) as process:
        for _ in range(100):
            process.stdin.write(block)
        status = Path(f"/proc/{process.pid}/status").read_text()
        assert b'"numberCount":"10000000"' in process.communicate(timeout=TIMEOUT)[0]
    assert int(re.search(r"VmHWM:\s*(\d+)", status)[1]) < 64 << 10


def test_the_rust_client(server):
    command = documented.block("rust").strip()
    assert run(command, server).stdout == documented.block("examples", "text")
    command = command.removesuffix("1 5 233 7")
    assert f"takes {2**53 + 1} from" in run(f"{command} {2**53 + 1}", server).stdout
    refused = run(f"{command} {2**63 - 1} 1 2>&1", server)
    assert refused.returncode == 1
    assert "error: SCORE_OVERFLOW: " in refused.stdout
