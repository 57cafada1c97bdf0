"""Solve and Export through the bulk clients, pyarrow and apache-arrow."""

import json
import subprocess
import sys
import tempfile

import grpc
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from google.protobuf.json_format import MessageToDict

import documented
from gameanalyzer.v1 import game_analyzer_pb2 as pb
from gameanalyzer.v1.game_analyzer_pb2_grpc import GameAnalyzerStub
from support import BINARY, TIMEOUT, Valve, numbers, side

PYTHON = documented.folder("python")
GAMES = [
    pb.Game(),
    pb.Game(nums=[1, 5, 233, 7], played=[2, 2, 1, 1]),
    pb.Game(nums=numbers(9), played=[1, 2, 2, 1]),
    pb.Game(),
    pb.Game(nums=[2**63 - 2, -1]),
    pb.Game(nums=[3, 3, -(2**53) - 1], played=[2, 1]),
]
CONTENTS = [pb.CONTENT_LINE, pb.CONTENT_EVALUATED_LINE, pb.CONTENT_REVIEW]


@pytest.fixture
def stub(server):
    with grpc.insecure_channel(server.address) as channel:
        yield GameAnalyzerStub(channel)


def run(command, folder, **options):
    options |= {"cwd": folder, "capture_output": True, "text": True, "timeout": TIMEOUT}
    return subprocess.run(command, check=False, **options)


def script(name, address, *args):
    return [".venv/bin/python", name, "--server", address, *map(str, args)]


def upload(language, *args, text):
    command = [*documented.command(f"Solve in {language}"), *args]
    return run(command, documented.folder(language), input=text)


def row(game, move):
    cells = {"game": game, "ply": move.ply, "player": move.player, "side": side(move)}
    names = ["index", "value", "player_one_score", "player_two_score"]
    cells |= {name: getattr(move, name) for name in names}
    if move.HasField("evaluation"):
        cells["margin_if_left"] = move.evaluation.margin_if_left
        cells["margin_if_right"] = move.evaluation.margin_if_right
    return cells


def graded_row(game, move):
    cells = row(game, move.played_move)
    left, right = cells["margin_if_left"], cells["margin_if_right"]
    return cells | {
        "grade": pb.Grade.Name(move.grade).removeprefix("GRADE_").lower(),
        "points_lost": move.points_lost,
        "stakes": "none" if left == right else "points" if (left < 0) == (right < 0) else "game",
    }


def replayed(stub, games, content):
    """The rows, from a Trace or Review of each game."""
    rows = []
    for index, game in enumerate(games):
        fields = {"nums": game.nums, "played": game.played, "batch_size": 1000}
        if content == pb.CONTENT_REVIEW:
            stream, convert = stub.Review(pb.ReviewRequest(**fields)), graded_row
        else:
            evaluate = content == pb.CONTENT_EVALUATED_LINE
            stream, convert = stub.Trace(pb.TraceRequest(evaluate=evaluate, **fields)), row
        rows += [convert(index, move) for response in stream for move in response.moves]
    return rows


def cases(stub, content):
    """Requests and their rows: small games from every row on, and one over several responses."""
    rows = replayed(stub, GAMES, content)
    for skip in range(len(rows) + 1):
        yield pb.ExportRequest(games=GAMES, content=content, skip_rows=skip), rows[skip:]
    long = [pb.Game(nums=numbers(60_000), played=[1, 2, 2] * 10_000), *GAMES]
    yield pb.ExportRequest(games=long, content=content), replayed(stub, long, content)


@pytest.mark.parametrize("content", CONTENTS)
def test_pyarrow_reads_the_rows_of_trace_and_review(stub, content):
    for request, rows in cases(stub, content):
        parts = [pa.ipc.open_stream(r.arrow_stream).read_all() for r in stub.Export(request)]
        table = pa.concat_tables(parts)
        table.validate(full=True)
        assert table.to_pylist() == rows


@pytest.mark.parametrize("content", CONTENTS)
def test_apache_arrow_reads_the_rows_of_trace_and_review(server, stub, content):
    requests, tables = zip(*(it for it in cases(stub, content) if not it[0].skip_rows), strict=True)
    program = """
        import { readFileSync } from "node:fs";
        import { Client } from "gameanalyzer";
        import { toTable } from "gameanalyzer/arrow";

        const [client, texts] = [new Client(process.argv[1]), []];
        for (const { games, content } of JSON.parse(readFileSync(0, "utf8"))) {
          const plain = games.map(({ nums = [], played }) => ({ nums: nums.map(BigInt), played }));
          const table = await toTable(client.export(plain, { content }));
          const rows = Array.from(table, (row) => row.toArray());
          texts.push([table.schema.fields.map((field) => field.name), ...rows].join("\\n"));
        }
        console.log(JSON.stringify(texts));
    """
    stdin = json.dumps([MessageToDict(it, use_integers_for_enums=True) for it in requests])
    command = ["node", "--input-type=module", "-e", program, server.address]
    result = run(command, documented.folder("node"), input=stdin)
    assert result.returncode == 0, result.stderr
    for text, rows in zip(json.loads(result.stdout), tables, strict=True):
        lines = [tables[0][0].keys(), *(row.values() for row in rows)]
        assert text.splitlines() == [",".join(map(str, cells)) for cells in lines]


@pytest.mark.parametrize(
    ("heading", "language", "option"),
    [
        ("NumPy through Solve", "python", "--server"),
        ("Solve in Go", "go", ""),
        ("Solve in Java", "java", ""),
        ("Games into Parquet", "python", "--server"),
        ("Arrow in Node", "node", ""),
    ],
)
def test_an_example_prints_what_the_docs_show(server, heading, language, option):
    command = f"{documented.block(heading).rstrip()} {option} {server.address}"
    result = run(["sh", "-ec", command], documented.folder(language))
    assert result.stdout == documented.block(heading, "text"), result.stderr


@pytest.mark.parametrize("language", ["go", "java"])
@pytest.mark.parametrize(
    "nums",
    [[], [1, 5, 2], [2**53 + 1, *numbers(9)], [2**63 - 1, -(2**63), 2**63 - 1], numbers(250_001)],
    ids=len,
)
def test_an_upload_prints_what_numpy_does(server, tmp_path, language, nums):
    np.save(tmp_path / "nums.npy", np.array(nums, dtype=np.int64))
    expected = run(script("solve.py", server.address, tmp_path / "nums.npy"), PYTHON)
    result = upload(language, server.address, text=" \n\t".join(map(str, nums)))
    assert (result.returncode, result.stdout) == (0, expected.stdout), result.stderr


@pytest.mark.parametrize("language", ["go", "java"])
@pytest.mark.parametrize(
    ("args", "text", "error"),
    [
        ([], "1 7.5", "not a 64-bit integer: 7.5"),
        ([], f"{2**63}", f"not a 64-bit integer: {2**63}"),
        ([1, 5], "", "the numbers go on standard input"),
    ],
)
def test_a_bad_upload_is_refused(server, language, args, text, error):
    result = upload(language, server.address, *map(str, args), text=text)
    assert (result.returncode, result.stderr.splitlines()[0]) == (2, f"error: {error}")
    assert server.started("Solve") == 0


@pytest.mark.parametrize("nums", [[1.5], [2**63], [[1, 2]]])
def test_an_array_that_int64_would_change_is_refused(server, tmp_path, nums):
    np.save(tmp_path / "nums.npy", np.array(nums))
    result = run(script("solve.py", server.address, tmp_path / "nums.npy"), PYTHON)
    assert result.returncode == 1
    assert "needs one row of int64 or narrower" in result.stderr


def test_an_upload_that_fails_in_the_client_gets_no_answer(server, stub):
    def parts():
        yield pb.SolveRequest(nums=[1, 5, 2])
        while server.count("game_analyzer_memory_budget_used_bytes") == 0:
            pass
        raise OSError("the disk failed")

    with pytest.raises(grpc.RpcError):
        list(stub.Solve(parts(), timeout=TIMEOUT))
    server.process.err.expect(r'method="Solve" code="Canceled"')


@pytest.mark.slow
def test_a_large_upload_takes_little_memory():
    command = [sys.executable, "benches/python.py", BINARY, "solve", "100000000"]
    result = run(command, documented.ROOT)
    assert result.returncode == 0, result.stdout + result.stderr


@pytest.mark.slow
def test_ten_thousand_games_reach_parquet_though_the_stream_breaks(spawn, server, stub, tmp_path):
    nums = numbers(200_000)
    games = [pb.Game(nums=nums[start : start + 20]) for start in range(0, len(nums), 20)]
    responses = stub.Export(pb.ExportRequest(games=games))
    whole = pa.concat_tables(pa.ipc.open_stream(r.arrow_stream).read_all() for r in responses)
    assert (whole.num_rows, server.started("Export")) == (200_000, 1)

    path = tmp_path / "moves.parquet"
    with Valve(server.address, limit=2_500_000) as valve, tempfile.TemporaryFile("w+") as stdin:
        stdin.writelines(json.dumps(MessageToDict(game)) + "\n" for game in games)
        stdin.seek(0)
        process = spawn(script("export.py", valve.address, path), cwd=PYTHON, stdin=stdin)
        assert valve.spent.wait(TIMEOUT)
        valve.limit = float("inf")
        valve.cut()
        assert process.finish() == 0, process.err.all
    assert 0 < int(process.err.expect(r"resuming after row (\d+)")[1]) < 200_000
    assert pq.read_table(path).to_pydict() == whole.to_pydict()
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(
    ("second", "error"),
    [('{"nums": [1.5]}', "line 2: "), ('{"played": [1]}', "TOO_MANY_MOVES: games[1]: ")],
)
def test_a_bad_game_leaves_no_file(server, tmp_path, second, error):
    command = script("export.py", server.address, tmp_path / "moves.parquet")
    result = run(command, PYTHON, input=f'{{"nums": [1]}}\n{second}\n')
    assert result.returncode == 1
    assert result.stderr.startswith(f"error: {error}")
    assert list(tmp_path.iterdir()) == []
