import signal

import grpc
import pytest

from documented import CLIENTS, command, folder
from gameanalyzer.v1 import game_analyzer_pb2 as pb
from gameanalyzer.v1.game_analyzer_pb2_grpc import GameAnalyzerStub
from proxies import NUMS, predict, serving_and_idle
from support import TIMEOUT, Server, Valve, numbers, start_haproxy


@pytest.fixture
def replicas(spawn):
    return [Server(spawn), Server(spawn)]


@pytest.fixture
def haproxy(spawn, replicas):
    return start_haproxy(spawn, *(replica.address for replica in replicas))


@pytest.fixture
def stub(haproxy):
    """One connection to HAProxy, with a fixed window so that an unread stream stays open."""
    with grpc.insecure_channel(haproxy.address, [("grpc.http2.bdp_probe", 0)]) as channel:
        yield GameAnalyzerStub(channel)


def trace(stub, after=0):
    request = pb.TraceRequest(nums=NUMS, batch_size=1000, resume_after_ply=after)
    return (move for response in stub.Trace(request, timeout=TIMEOUT) for move in response.moves)


def test_calls_on_one_connection_are_spread(stub, replicas):
    predict(stub, 20)
    assert [replica.started("Predict") for replica in replicas] == [10, 10]


def test_a_paused_stream_holds_up_no_other_call(stub, replicas):
    stream = trace(stub)
    next(stream)
    predict(stub, 500)
    for _ in replicas:
        assert len(list(stub.Trace(pb.TraceRequest(nums=[1, 5, 2]), timeout=10))) == 3
    assert sum(1 for _ in stream) == len(NUMS) - 1


def test_a_trace_resumes_after_its_replica_is_killed(stub, replicas):
    stream = trace(stub)
    moves = [next(stream) for _ in range(100_000)]
    serving, survivor = serving_and_idle(replicas)
    assert serving.process.stop() == -signal.SIGKILL
    with pytest.raises(grpc.RpcError) as broken:
        for move in stream:
            moves.append(move)
    assert broken.value.code().name in ["UNAVAILABLE", "CANCELLED", "INTERNAL", "UNKNOWN"]
    assert len(moves) < len(NUMS)

    predict(stub, 4)
    moves += trace(stub, after=moves[-1].ply)
    assert survivor.started("Trace") == 1
    assert moves == survivor.moves(NUMS)


@pytest.mark.slow
def test_a_dead_replica_leaves_and_returns(spawn, haproxy, stub, replicas):
    predict(stub, 2)
    replicas[0].process.stop()
    haproxy.out.expect("replica1 is DOWN")
    restarted = Server(spawn, replicas[0].address)
    haproxy.out.expect("replica1 is UP")
    predict(stub, 4)
    assert restarted.started("Predict") == 2


def test_a_draining_replica_goes_on_streaming_and_gets_no_new_call(haproxy, stub, replicas):
    stream = trace(stub)
    next(stream)
    draining, other = serving_and_idle(replicas)
    draining.process.terminate()
    haproxy.out.expect(f"replica{replicas.index(draining) + 1} is DOWN.*not serving")

    predict(stub, 10)
    assert (draining.started("Predict"), other.started("Predict")) == (0, 10)
    for _ in replicas:
        list(stub.Trace(pb.TraceRequest(nums=[1, 5, 2]), timeout=10))
    assert (draining.started("Trace"), other.started("Trace")) == (1, 2)
    assert sum(1 for _ in stream) == len(NUMS) - 1
    assert draining.process.finish() == 0


@pytest.mark.parametrize("code", ["RESOURCE_EXHAUSTED", "UNAUTHENTICATED"])
def test_an_early_refusal_keeps_its_reason(spawn, tmp_path, code):
    (tmp_path / "tokens").write_text("secret")
    flags = ["--token-file", tmp_path / "tokens"] if code == "UNAUTHENTICATED" else []
    server = Server(spawn, flags=["--max-numbers", "1000", *flags])
    haproxy = start_haproxy(spawn, server.address, server.address)
    requests = [pb.PredictRequest(nums=NUMS[:size]) for size in [250_000, 500_000, 1_000_000]]
    with grpc.insecure_channel(haproxy.address) as channel:
        for request in requests * 5:
            with pytest.raises(grpc.RpcError) as refused:
                GameAnalyzerStub(channel).Predict(request, timeout=10)
            assert refused.value.code().name == code


@pytest.mark.parametrize("language", CLIENTS)
@pytest.mark.slow
def test_clients_resume_a_stream_that_breaks_behind_haproxy(spawn, server, language):
    nums = numbers(12_000, bound=99)
    with Valve(server.address, limit=100_000) as valve:
        haproxy = start_haproxy(spawn, valve.address, valve.address)
        client = spawn([*command(language), haproxy.address, *map(str, nums)], cwd=folder(language))
        client.out.expect(r"^1000\. ")
        valve.limit = float("inf")
        valve.cut()
        assert client.finish() == 0, client.err.all
    assert 0 < int(client.err.expect(r"resuming after ply (\d+)")[1]) < len(nums)
    assert [int(line.split(".")[0]) for line in client.out.all[1:]] == [*range(1, len(nums) + 1)]
