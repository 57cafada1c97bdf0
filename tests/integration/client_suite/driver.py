"""The Python package's driver. See drivers.py."""

import base64
import gc
import json
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import chain
from pathlib import Path

import grpc
import pyarrow as pa
from google.protobuf.json_format import ParseDict

import gameanalyzer as ga
from answers import digest
from gameanalyzer.v1 import game_analyzer_pb2 as pb
from gameanalyzer.v1.game_analyzer_pb2_grpc import GameAnalyzerStub


class SourceError(Exception):
    pass


def describe(error):
    return f"{error.code.value[0]} {error.reason or '-'}"


def report(it):
    print("retry", it.method, describe(it.error), int(it.delay * 1000), it.resume_after, flush=True)


def wait():
    gc.collect()
    print("waiting", 4096 * int(Path("/proc/self/statm").read_text().split()[1]), flush=True)
    sys.stdin.readline()


def ask(what):
    print("asking", what, flush=True)
    if (answer := json.loads(sys.stdin.readline())) is None:
        raise SourceError
    return answer


def move_line(move):
    margin = move.evaluation.margin_if_left if move.evaluation else 0
    return f"{move.ply} {move.index} {move.value} {margin}"


def arguments(message):
    """A request's fields, as the package takes them."""

    def word(field, number):
        return field.enum_type.values_by_number[number].name.split("_", 1)[1].lower()

    found = {"nums": []} if hasattr(message, "nums") else {}
    for field, value in message.ListFields():
        if hasattr(value, "append"):
            found[field.name] = [word(field, it) if field.enum_type else it for it in value]
        else:
            found[field.name] = word(field, value) if field.enum_type else value
    return found


def source(call, nums):
    yield from nums
    if call["source"] != "once":
        wait()
    if call["source"] == "fail":
        raise SourceError
    if call["source"] == "cancel":
        client.close()


def show(call, head, moves, line):
    print(head.margin)
    if call.get("unread"):
        unread.append(moves)
        return
    if call.get("shared"):
        with ThreadPoolExecutor(2) as pool:
            moves = sorted(chain(*pool.map(list, [moves, moves])), key=lambda move: move.ply)
    for count, move in enumerate(moves, 1):
        print(line(move))
        if count == call.get("leaveAt"):
            break
        if count in call.get("waitAt", []):
            wait()
    for move in moves if call.get("again") else ():
        print(line(move))


def run(call):
    method = call["method"]
    kind = getattr(pb, f"{'Trace' if method == 'Time' else method}Request")
    options = arguments(ParseDict(call["request"], kind()))
    if "timeoutMs" in call:
        options["timeout"] = call["timeoutMs"] / 1000
    if "headers" in call:
        options["headers"] = call["headers"]
    if "cancelAfterMs" in call:
        threading.Timer(call["cancelAfterMs"] / 1000, client.close).start()
    if method in ("BatchPredict", "Export"):
        games = [arguments(game) for game in options.pop("games", [])]
        many = [game["nums"] for game in games], [game.get("played", []) for game in games]
    match method:
        case "Predict":
            print(client.predict(**options).margin)
        case "Explain":
            it = client.explain(**options)
            print(it.prediction.margin, len(it.blocks))
        case "ChooseMove":
            print(move_line(client.choose_move(**options).move))
        case "Deal":
            print(*client.deal(**options).nums)
        case "BatchPredict":
            for it in client.batch_predict(*many, **options):
                print(it.reason if isinstance(it, Exception) else it.margin)
        case "Export":
            table, sink = client.export(*many, **options), pa.BufferOutputStream()
            with pa.ipc.new_stream(sink, table.schema) as writer:
                writer.write_table(table)
            print(table.num_rows, base64.b64encode(sink.getvalue()).decode())
        case "Solve":
            nums = options.pop("nums") + options.pop("decimal_nums", [])
            it = client.solve(source(call, nums) if "source" in call else nums, **options)
            print(it.margin, [None, "left", "right"].index(it.first_side), *it.run_lengths)
            moves = ((m.ply, m.player, 1 + (m.side == "right"), m.index) for m in it.moves())
            print(digest(moves))
        case "Trace":
            it = client.trace(**options)
            show(call, it.prediction, it, move_line)
        case "TraceDecimal":
            it = client.trace(**options)
            show(call, it.prediction, it, lambda it: f"{it.ply} {it.index} {it.value}")
        case "TraceVariant":
            it = client.trace_variant(**options)
            show(call, it.outcome, it, move_line)
        case "Review":
            it = client.review(**options)
            show(call, it.summary.after, it, lambda it: f"{move_line(it)} {it.points_lost}")
        case "Time":
            began = time.perf_counter()
            if call["bare"]:
                stream = GameAnalyzerStub(channel).Trace(
                    pb.TraceRequest(batch_size=1000, **options)
                )
                total = sum(move.value for response in stream for move in response.moves)
            else:
                total = sum(move.value for move in client.trace(**options))
            print(time.perf_counter() - began, total)


def close():
    client.close()
    for thread in set(threading.enumerate()) - {threading.main_thread()}:
        thread.join(10)
    print("left", threading.active_count() - 1)


unread = []
settings = json.loads(sys.stdin.readline())
channel = grpc.insecure_channel(settings["address"])
try:
    client = ga.Client(
        channel if settings.get("wrap") else settings["address"],
        **{f"tls_{it}": settings[it].encode() for it in ["ca", "cert", "key"] if it in settings},
        **{"retry_for": settings["retryForMs"] / 1000} if "retryForMs" in settings else {},
        tls_server_name=settings.get("serverName"),
        token=partial(ask, "token") if "askToken" in settings else settings.get("token"),
        headers=partial(ask, "headers") if "askHeaders" in settings else settings.get("headers"),
        on_retry=report,
    )
except ValueError as error:
    print("refused", error)
    sys.exit()
print("ready", flush=True)
for call in map(json.loads, sys.stdin):
    try:
        close() if call["method"] == "Close" else run(call)
        print("end", flush=True)
    except ga.GameAnalyzerError as error:
        game = "" if error.game is None else f" (game {error.game})"
        print("error", describe(error), error.message + game, flush=True)
    except SourceError:
        print("raised", flush=True)
    except ValueError as error:
        print("refused", error, flush=True)
