"""What a driver must print for a request: the answer of the bare stubs, over an unbroken call."""

import base64
from collections import deque
from itertools import groupby

import pyarrow as pa

from gameanalyzer.v1 import game_analyzer_pb2 as pb


def move_line(move):
    return f"{move.ply} {move.index} {move.value} {move.evaluation.margin_if_left}"


def lines(stub, method, request):
    match method:
        case "Predict":
            yield str(stub.Predict(request).prediction.margin)
        case "Explain":
            response = stub.Explain(request)
            yield f"{response.prediction.margin} {len(response.blocks)}"
        case "ChooseMove":
            yield move_line(stub.ChooseMove(request).chosen_move)
        case "Deal":
            yield " ".join(map(str, stub.Deal(request).nums))
        case "BatchPredict":
            for _, games in in_parts(request.games):
                for it in stub.BatchPredict(pb.BatchPredictRequest(games=games)).results:
                    yield it.failure.reason or str(it.prediction.margin)
        case "Solve":
            yield from solved(list(stub.Solve(iter([request]))))
        case "Export":
            for first, games in in_parts(request.games):
                for it in stub.Export(pb.ExportRequest(games=games, content=request.content)):
                    yield from rows(it.arrow_stream, first)
        case _:
            yield from replay(stub, method, request)


def replay(stub, method, request):
    request.batch_size = 10_000
    for index, it in enumerate(getattr(stub, method)(request)):
        if method == "Review":
            head = it.summary.after
            moves = (f"{move_line(move.played_move)} {move.points_lost}" for move in it.moves)
        elif method == "TraceDecimal":
            head, moves = it.solution, (f"{m.ply} {m.index} {m.value}" for m in it.moves)
        else:
            head, moves = (
                it.prediction if method == "Trace" else it.outcome,
                map(move_line, it.moves),
            )
        yield from [str(head.margin)] * (index == 0)
        yield from moves


def solved(responses):
    runs = [
        (1 + (it.first_side - 1 + index) % 2, length)
        for it in responses
        for index, length in enumerate(it.run_lengths)
    ]
    lengths = [sum(length for _, length in same) for _, same in groupby(runs, lambda run: run[0])]
    first = responses[0]
    yield " ".join(map(str, [first.solution.margin, first.first_side, *lengths]))
    left = deque(range(first.solution.number_count))
    sides = enumerate(side for side, length in runs for _ in range(length))
    take = {pb.SIDE_LEFT: left.popleft, pb.SIDE_RIGHT: left.pop}
    yield str(digest((1 + ply, 1 + ply % 2, side, take[side]()) for ply, side in sides))


def digest(moves):
    """Of the moves that Solve's result gives one by one."""
    found = 0
    for ply, player, side, index in moves:
        found = (31 * found + ply + 3 * player + 5 * side + 7 * index) % 1_000_003
    return found


def in_parts(games):
    return [(first, games[first : first + 1000]) for first in range(0, max(1, len(games)), 1000)]


def rows(stream, first_game=0):
    table = pa.ipc.open_stream(stream).read_all()
    table.validate(full=True)
    columns = table.to_pydict()
    columns["game"] = [first_game + game for game in columns["game"]]
    return [str(row) for row in zip(*columns.values(), strict=True)]


def printed_rows(line):
    """A driver prints each part of an export as `COUNT BASE64`."""
    count, stream = line.split()
    found = rows(base64.b64decode(stream))
    assert len(found) == int(count)
    return found
