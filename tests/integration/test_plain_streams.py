"""curl, urllib and Chromium read replays with no library: directly, and through both proxies."""

import json
import re
import subprocess
from http.client import IncompleteRead
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

import duckdb
import grpc
import polars as pl
import pyarrow as pa
import pytest
from google.protobuf import json_format

from documented import ROOT
from gameanalyzer.v1 import game_analyzer_pb2 as pb
from gameanalyzer.v1.game_analyzer_pb2_grpc import GameAnalyzerStub
from support import GRACE, TIMEOUT, Server, Valve, numbers, start_haproxy, until

NUMS = numbers(1_000, bound=99)
MESSAGE = json.dumps({"nums": NUMS}, separators=(",", ":"))
LONG_GAME = {"nums": [1] * 600_000}
PAGE = Path(__file__).with_name("plain_page.js").read_bytes()
ARROW = "application/vnd.apache.arrow.stream"
CURL = ["curl", "--silent", "--no-buffer", "--fail", "--noproxy", "*"]
# About a quarter of the replay.
HELD_AFTER = 45_000


@pytest.fixture(params=["direct", "nginx", "haproxy"])
def route(request, spawn, start_nginx):
    """Gives the address at which HTTP/1.1 clients reach a server."""
    return {
        "direct": lambda address: address,
        "nginx": lambda address: start_nginx(address, address).web,
        "haproxy": lambda address: start_haproxy(spawn, address, address).address,
    }[request.param]


def url(address, method="Trace"):
    return f"http://{address}/gameanalyzer.v1.GameAnalyzer/{method}"


def post(url, text, accept="*/*"):
    request = Request(url, text.encode(), {"content-type": "application/json", "accept": accept})
    return build_opener(ProxyHandler({})).open(request, timeout=TIMEOUT)


def parsed(moves):
    return [json_format.ParseDict(move, pb.Move()) for move in moves]


def in_curl(spawn, url):
    pipe = '"$@" | jq --unbuffered --compact-output ".moves[]"'
    process = spawn(["bash", "-o", "pipefail", "-c", pipe, "-", *CURL, "--json", MESSAGE, url])
    yield json.loads(process.out.next())
    assert process.finish() == 0
    yield from map(json.loads, process.out.all[1:])


def in_urllib(url):
    with post(url, MESSAGE) as reply:
        for line in reply:
            yield from json.loads(line)["moves"]


def in_chromium(site, reader, url, credentials="omit"):
    site.open(PAGE, reader=reader, url=url, message=MESSAGE, credentials=credentials)
    yield site.next()
    end = site.next()
    assert end["error"] is None
    yield from end["moves"][1:]


@pytest.mark.parametrize("client", ["curl", "urllib", "fetch", "EventSource"])
def test_a_client_gets_the_moves_of_grpc_as_they_come(spawn, site, route, client):
    server = Server(spawn, flags=["--cors-origin", site.origin])
    with Valve(server.address, limit=HELD_AFTER) as valve:
        trace = url(route(valve.address))
        readers = {"curl": in_curl(spawn, trace), "urllib": in_urllib(trace)}
        moves = readers.get(client, in_chromium(site, client, trace))
        first = next(moves)
        assert valve.spent.wait(TIMEOUT)
        valve.opened.set()
        assert parsed([first, *moves]) == server.moves(NUMS)


def test_an_event_source_gets_each_move_once_across_a_restart(spawn, site):
    flags = ["--cors-origin", site.origin]
    server = Server(spawn, flags=flags)
    with Valve(server.address, limit=HELD_AFTER) as valve:
        moves = in_chromium(site, "EventSource", url(valve.address))
        first = next(moves)
        server.process.stop()
        valve.limit = float("inf")
        valve.cut()
        restarted = Server(spawn, server.address, flags)
        moves = parsed([first, *moves])
    # One call for the rest, and one that is told that nothing remains.
    assert restarted.started("Trace") == 2
    assert 0 < restarted.count("game_analyzer_moves_streamed_total") < len(NUMS)
    assert moves == restarted.moves(NUMS)


@pytest.mark.parametrize("flags", [[], ["--cors-credentials"]])
def test_a_page_may_send_credentials_only_with_the_flag(spawn, site, flags):
    server = Server(spawn, flags=["--cors-origin", site.origin, *flags])
    moves = in_chromium(site, "fetch", url(server.address), "include")
    if flags:
        assert parsed(moves) == server.moves(NUMS)
    else:
        assert next(moves) == {"moves": [], "error": "TypeError: Failed to fetch"}


@pytest.mark.parametrize("cause", ["deadline", "drain", "kill"])
@pytest.mark.parametrize("accept", ["application/x-ndjson", ARROW])
def test_curl_fails_on_a_stream_that_is_cut(spawn, route, tmp_path, cause, accept):
    server = Server(spawn, flags=["--shutdown-grace", "500ms"] if cause == "drain" else GRACE)
    # One game's table can fit a socket's buffer, which Linux lets grow to 32 MiB.
    method, request = (
        ("Export", {"games": [LONG_GAME] * 2}) if accept == ARROW else ("Trace", LONG_GAME)
    )
    (tmp_path / "request").write_text(json.dumps(request))
    flags = ["--json", f"@{tmp_path / 'request'}", "-H", f"accept: {accept}"]
    flags += ["-H", "connect-timeout-ms: 3000"] * (cause == "deadline")
    command = [*CURL, *flags, url(route(server.address), method)]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as curl:
        body = curl.stdout.read(1)
        if cause == "deadline":
            until(lambda: server.count("grpc_server_handled_total", "DeadlineExceeded"))
        else:
            (server.process.terminate if cause == "drain" else server.process.kill)()
            server.process.finish()
        body += curl.stdout.read()
    assert curl.returncode in [18, 56]
    if accept == ARROW:
        with pytest.raises((OSError, pa.ArrowInvalid)):
            pa.ipc.open_stream(body).read_all()
    elif cause == "deadline":
        assert json.loads(body.splitlines()[-1])["error"]["code"] == "deadline_exceeded"


@pytest.fixture
def export(shared_server):
    """A table of many responses: as one stream, and as gRPC gives it."""
    request = pb.ExportRequest(games=[pb.Game(nums=numbers(size)) for size in [12_000, 8_000]])
    with grpc.insecure_channel(shared_server.address) as channel:
        responses = GameAnalyzerStub(channel).Export(request, timeout=TIMEOUT)
        parts = [pa.ipc.open_stream(part.arrow_stream).read_all() for part in responses]
    assert len(parts) > 3
    text = json_format.MessageToJson(request)
    with post(url(shared_server.address, "Export"), text, ARROW) as reply:
        return reply.read(), pa.concat_tables(parts)


READERS = {
    "pyarrow": lambda stream: pa.ipc.open_stream(stream).read_all().to_pylist(),
    "polars": lambda stream: pl.read_ipc_stream(stream).to_dicts(),
    "duckdb": lambda stream: duckdb.from_arrow(pa.ipc.open_stream(stream)).pl().to_dicts(),
}


@pytest.mark.parametrize("reader", READERS)
def test_the_table_is_read_whole_or_not_at_all(export, reader):
    stream, table = export
    assert READERS[reader](stream) == table.to_pylist()
    source = pa.BufferReader(stream)
    ends = [
        source.tell()
        for it in pa.ipc.MessageReader.open_stream(source)
        if it.type == "record batch"
    ]
    # The server's parts end four bytes into the next message.
    for end in ends[:-1]:
        with pytest.raises((OSError, pa.ArrowInvalid, duckdb.Error, pl.exceptions.PolarsError)):
            READERS[reader](stream[: end + 4])


def test_the_python_of_the_docs_reads_a_replay_and_notices_a_cut(server, capsys):
    code = re.search(r"```python\n(.*?)```", (ROOT / "docs/http.md").read_text(), re.S)[1]
    code = code.replace("localhost:50051", server.address)
    exec(code, {})
    assert capsys.readouterr().out == "1 1\n2 5\n3 2\n"
    code = code.replace('{"nums": [1, 5, 2]}', json.dumps(LONG_GAME))
    with pytest.raises((RuntimeError, json.JSONDecodeError, IncompleteRead)):
        exec(code, {"print": lambda *_: server.process.kill()})
