import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import grpc
import pytest
from google.rpc import code_pb2, error_details_pb2, status_pb2
from grpc_status import rpc_status

import documented
from gameanalyzer.v1 import game_analyzer_pb2 as pb
from gameanalyzer.v1 import game_analyzer_pb2_grpc as pb_grpc
from support import Valve, numbers, side

MAX_RETRIES = 5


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


def resumed_after(process):
    prefix = "resuming after ply "
    return [int(x.removeprefix(prefix)) for x in process.err.all if x.startswith(prefix)]


@contextmanager
def failing_server(endings):
    """A server whose traces end in turn with each (code, reason), and send no move."""
    endings = iter(endings)

    class Service(pb_grpc.GameAnalyzerServicer):
        def Predict(self, request, context):
            return pb.PredictResponse(prediction=pb.Prediction(winner=pb.PLAYER_ONE))

        def Trace(self, request, context):
            yield pb.TraceResponse()
            code, reason = next(endings)
            if not reason:
                context.abort(grpc.StatusCode[code], "broken")
            status = status_pb2.Status(code=code_pb2.Code.Value(code), message="broken")
            status.details.add().Pack(error_details_pb2.RetryInfo())
            status.details.add().Pack(error_details_pb2.ErrorInfo(reason=reason))
            context.abort_with_status(rpc_status.to_status(status))

    server = grpc.server(ThreadPoolExecutor(4))
    pb_grpc.add_GameAnalyzerServicer_to_server(Service(), server)
    port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    try:
        yield f"127.0.0.1:{port}"
    finally:
        server.stop(None).wait()


def test_the_default_game_prints_what_the_docs_show(client, server):
    process = client(server.address)
    assert process.finish() == 0, process.err.all
    assert process.out.all == documented.block("clients", "text").splitlines()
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
    assert process.err.all[0] == "error: not a HOST:PORT address: 1"


def test_a_dead_server_is_reported(client, server):
    assert server.process.stop() == -signal.SIGKILL
    process = client(server.address)
    assert process.finish() == 1
    assert process.err.all[0].startswith("error: RPC failed: ")


def test_progress_allows_more_breaks_than_retries(client, server):
    nums = numbers(12_000, bound=99)
    # Two full HTTP/2 frames pass: one batch of 1,000 moves, but not two.
    with Valve(server.address, limit=35_000) as valve:
        process = client(valve.address, *nums)
        breaks = [1000 * (i + 1) for i in range(MAX_RETRIES + 1)]
        for ply in breaks:
            process.out.expect(rf"^{ply}\. ")
            if ply == breaks[-1]:
                valve.limit = float("inf")
            valve.cut()
        assert process.finish() == 0, process.err.all
    assert sorted(set(resumed_after(process))) == breaks
    assert process.out.all[1:] == [line(move) for move in server.moves(nums)]


def test_resets_are_resumed_but_a_server_fault_is_not(client):
    resets = [("CANCELLED", ""), ("INTERNAL", ""), ("UNKNOWN", "")]
    with failing_server([*resets, ("INTERNAL", "SERVER_FAULT")]) as address:
        process = client(address)
        assert process.finish() == 1
    assert process.err.all == ["resuming after ply 0"] * 3 + ["error: SERVER_FAULT: broken"]


def test_retries_back_off_and_end(spawn):
    def give_up(language):
        with failing_server([("UNAVAILABLE", "OVERLOADED")] * 99) as address:
            began = time.monotonic()
            process = start(spawn, language, address)
            assert process.finish() == 1, language
        assert time.monotonic() - began >= 7.75, language
        assert resumed_after(process) == [0] * MAX_RETRIES, language
        assert process.err.all[-1] == "error: OVERLOADED: broken", language

    with ThreadPoolExecutor(len(documented.CLIENTS)) as pool:
        list(pool.map(give_up, documented.CLIENTS))
