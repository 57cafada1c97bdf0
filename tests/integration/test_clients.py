import json
import os
import re
import signal
import subprocess
import tempfile
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import documented
from support import Server, Valve, numbers, side

CA, TOKEN_FILE = "GAME_ANALYZER_TLS_CA", "GAME_ANALYZER_TOKEN_FILE"
REPLAYERS = [*documented.CLIENTS, "rust"]
SOLVERS = ["python solve", "go solve", "java solve"]
PROGRAMS = [*REPLAYERS, *SOLVERS, "python export", "node export", "relay"]
GAME = numbers(11)


def start(spawn, language, *args):
    return spawn([*documented.command(language), *map(str, args)], cwd=documented.folder(language))


@pytest.fixture(params=documented.CLIENTS)
def client(request, spawn):
    return lambda *args: start(spawn, request.param, *args)


def line(move):
    return (
        f"{move.ply}. player {move.player} takes {move.value} from the {side(move)} "
        f"(score {move.player_one_score} to {move.player_two_score})"
    )


@pytest.fixture
def launch(spawn, redis_url, tmp_path):
    """Starts any of PROGRAMS on a game."""

    def start(name, address, nums=GAME, env=None):
        language, words = name.split()[0], [*map(str, nums)]
        text, folder = " ".join(words), documented.folder(language)
        match name.split():
            case ["rust"]:
                command, folder = ["target/debug/examples/replay", address, *words], documented.ROOT
            case ["relay"]:
                command = [*documented.relay(), "--server", address, "--redis", redis_url]
                folder = tmp_path
            case ["python", "solve"]:
                np.save(path := tmp_path / "nums.npy", np.array(nums))
                command = [".venv/bin/python", "solve.py", path, "--server", address]
            case ["python", "export"]:
                text, path = json.dumps({"nums": nums}), tmp_path / "moves.parquet"
                command = [".venv/bin/python", "export.py", path, "--server", address]
            case ["node", "export"]:
                command = [*documented.command("Arrow in Node"), address]
            case [_, "solve"]:
                command = [*documented.command(f"Solve in {language}"), address]
            case _:
                command = [*documented.command(name), address, *words]
        with tempfile.TemporaryFile("w+") as stdin:
            stdin.write(text)
            stdin.seek(0)
            return spawn(command, cwd=folder, stdin=stdin, env=os.environ | (env or {}))

    return start


@pytest.fixture
def expected(server, tmp_path):
    """What one of PROGRAMS prints for a game, from the moves of a plain Trace."""

    def lines(name, nums=GAME):
        moves = server.moves(nums)
        one, two = moves[-1].player_one_score, moves[-1].player_two_score
        verdict = f"Winner: player {1 if one >= two else 2} (score {one} to {two})"
        if name in REPLAYERS:
            return [verdict, *map(line, moves)]
        if name in SOLVERS:
            shown = [line(move).split(" (")[0] for move in moves[:10]]
            return [verdict, *shown, f"and {len(nums) - 10} more"]
        return {
            "python export": [f"wrote {len(nums)} rows to {tmp_path / 'moves.parquet'}"],
            "node export": documented.block("Arrow in Node", "text").splitlines(),
            "relay": [f"copied through ply {len(nums)} to replay:demo"],
        }[name]

    return lines


@pytest.fixture(scope="module")
def secrets(tmp_path_factory):
    """The files and variables that the docs make, and the server's flags for them."""
    folder = tmp_path_factory.mktemp("secrets")
    *setup, _ = documented.block("TLS and tokens").splitlines()
    script = "\n".join([*setup, f"printenv {CA} {TOKEN_FILE}"])
    ca, tokens = subprocess.check_output(["sh", "-ec", script], cwd=folder, text=True).splitlines()
    words = documented.command("TLS and tokens")[2:-1]
    flags = [word if word.startswith("--") else folder / word for word in words]

    store = folder / "roots.p12"
    keytool = ["keytool", "-importcert", "-noprompt", "-storepass", "public", "-keystore", store]
    subprocess.run([*keytool, "-file", ca], check=True)
    trust = "-Djavax.net.ssl.trustStore"
    as_default_roots = {
        "SSL_CERT_FILE": ca,
        "NODE_EXTRA_CA_CERTS": ca,
        "GRPC_DEFAULT_SSL_ROOTS_FILE_PATH": ca,
        "JAVA_TOOL_OPTIONS": f"{trust}={store} {trust}Password=public",
    }
    env = {CA: ca, TOKEN_FILE: tokens}
    return SimpleNamespace(flags=flags, env=env, as_default_roots=as_default_roots)


@pytest.fixture
def secure(spawn, secrets):
    server = Server(spawn, flags=secrets.flags)
    server.address = server.address.replace("127.0.0.1", "localhost")
    return server


def test_the_default_game_prints_what_the_docs_show(client, server):
    process = client(server.address)
    assert process.finish() == 0, process.err.all
    assert process.out.all == documented.block("examples", "text").splitlines()
    assert process.err.all == []


@pytest.mark.parametrize(
    ("nums", "verdict"),
    [
        (["+1", 5, 2], "player 2 (score 3 to 5)"),
        ([0], "player 1 (score 0 to 0)"),
        ([-(2**53) - 3, 2**53 + 1], "player 1 (score 9007199254740993 to -9007199254740995)"),
        ([1 - 2**63], "player 2 (score -9223372036854775807 to 0)"),
    ],
)
def test_answers_are_exact(client, server, nums, verdict):
    process = client(server.address, *nums)
    assert process.finish() == 0, process.err.all
    moves = server.moves([int(num) for num in nums])
    assert process.out.all == [f"Winner: {verdict}", *map(line, moves)]


def test_an_error_shows_its_reason(client, server):
    process = client(server.address, 2**63 - 1, 1)
    assert process.finish() == 1
    assert process.out.all == []
    assert process.err.all[0].startswith("error: SCORE_OVERFLOW: ")


@pytest.mark.parametrize("word", ["7.5", "0x10", "1_0", "", str(2**63)])
def test_a_bad_number_is_refused(client, server, word):
    process = client(server.address, 1, word)
    assert process.finish() == 2
    assert process.err.all[0] == f"error: not a 64-bit integer: {word}"


def test_a_missing_address_is_refused(client):
    process = client(1, 5, 2)
    assert process.finish() == 2
    assert process.err.all[0] == "error: the first argument is not a HOST:PORT address"


def test_a_dead_server_is_reported(client, server):
    assert server.process.stop() == -signal.SIGKILL
    process = client(server.address)
    assert process.finish() == 1
    assert process.err.all[0].startswith("error: RPC failed: ")


def test_a_broken_trace_is_resumed_and_reported(client, server):
    nums = numbers(3_000, bound=99)
    # Two full HTTP/2 frames pass: one batch of 1,000 moves, but not two.
    with Valve(server.address, limit=35_000) as valve:
        process = client(valve.address, *nums)
        process.out.expect(r"^1000\. ")
        valve.limit = float("inf")
        valve.cut()
        assert process.finish() == 0, process.err.all
    assert set(process.err.all) == {"resuming after ply 1000"}
    assert process.out.all[1:] == [line(move) for move in server.moves(nums)]


def game_for(name):
    """Uploads take several messages, so that a refusal comes in the middle of one."""
    return numbers(250_001) if name in SOLVERS else GAME


@pytest.mark.parametrize("name", PROGRAMS)
def test_tls_and_the_first_token_let_a_client_in(launch, expected, secure, secrets, tmp_path, name):
    token = Path(secrets.env[TOKEN_FILE]).read_text().strip()
    (path := tmp_path / "tokens").write_bytes(f"\ufeff#old\r\n\r\n {token} \r\nnext\r\n".encode())
    process = launch(name, secure.address, game_for(name), secrets.env | {TOKEN_FILE: path})
    assert process.finish() == 0, process.err.all
    assert process.out.all == expected(name, game_for(name))


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_wrong_token_fails_with_its_reason(launch, secure, secrets, tmp_path, name):
    (path := tmp_path / "tokens").write_text("mistaken")
    process = launch(name, secure.address, game_for(name), secrets.env | {TOKEN_FILE: path})
    assert (process.finish(), process.out.all) == (1, [])
    shown = "reason: INVALID_TOKEN" if name == "node export" else "error: INVALID_TOKEN: "
    assert process.err.all[-1].startswith(shown)


@pytest.mark.parametrize("name", REPLAYERS)
def test_https_trusts_only_the_default_authorities(launch, expected, secure, secrets, name):
    address, env = f"https://{secure.address}", {TOKEN_FILE: secrets.env[TOKEN_FILE]}
    process = launch(name, address, env=env)
    assert process.finish() == 1
    assert re.search("certificat(e|ion)", " ".join(process.err.all), re.I)
    process = launch(name, address, env=env | secrets.as_default_roots)
    assert process.finish() == 0, process.err.all
    assert process.out.all == expected(name)


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_bad_file_is_named_and_not_shown(launch, server, tmp_path, name):
    (path := tmp_path / "bad").write_text("two secrets\n")
    status = 2 if name in [*documented.CLIENTS, "go solve", "java solve"] else 1
    for variable, file in [(CA, path), (TOKEN_FILE, path), (TOKEN_FILE, tmp_path / "missing")]:
        process = launch(name, server.address, env={variable: file})
        assert process.finish() == status
        assert process.err.all[0].startswith(f"error: {variable}: ")
        assert str(file) in process.err.all[0]
        assert "secrets" not in " ".join(process.err.all)


@pytest.mark.parametrize("language", ["go", "java"])
def test_a_damaged_certificate_is_refused(launch, secure, tmp_path, language):
    path = tmp_path / "cert.pem"
    path.write_text("-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n")
    process = launch(language, secure.address, env={CA: path})
    assert process.finish() == 2
    assert process.err.all[0].startswith(f"error: {CA}: ")
