"""Replicas are restarted one after another, and no call fails."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest

from documented import ROOT
from gameanalyzer.v1 import game_analyzer_pb2 as pb
from gameanalyzer.v1.game_analyzer_pb2_grpc import GameAnalyzerStub
from support import TIMEOUT, Server, numbers, start_haproxy, until

SERVICE_CONFIG = [("grpc.service_config", (ROOT / "deploy/service-config.json").read_text())]
GRACE = ["--shutdown-grace", "8s"]
LONG = numbers(200_000)


@pytest.fixture
def replicas(spawn):
    return [Server(spawn, flags=GRACE) for _ in range(3)]


def small(stub):
    return stub.Predict(pb.PredictRequest(nums=[1, 5, 2]), timeout=TIMEOUT).prediction.margin


def large(stub):
    return stub.Predict(pb.PredictRequest(nums=LONG), timeout=TIMEOUT).prediction.margin


def solve(stub):
    parts = (pb.SolveRequest(nums=LONG[i : i + 20_000]) for i in range(0, len(LONG), 20_000))
    return list(stub.Solve(parts, timeout=TIMEOUT))


def export(stub):
    request = pb.ExportRequest(games=[pb.Game(nums=LONG[:1000])] * 20)
    return list(stub.Export(request, timeout=TIMEOUT))


def slow_trace(stub):
    """Takes a second to read, and is too long for the windows on its way."""
    for response in stub.Trace(pb.TraceRequest(nums=LONG, batch_size=10_000), timeout=TIMEOUT):
        last = response.moves[-1]
        time.sleep(0.05)
    return last


def restart_under_traffic(spawn, replicas, target, options):
    stop = threading.Event()

    def repeat(call):
        expected = call(stub)
        while not stop.is_set():
            assert call(stub) == expected

    def busy(replica):
        for caller in callers:
            assert not caller.done(), caller.exception()
        return replica.started("Trace") > 0 and replica.started("Predict") > 20

    calls = [small, small, large, solve, export, *[slow_trace] * 6]
    options = [*options, ("grpc.http2.bdp_probe", 0)]
    with grpc.insecure_channel(target, options) as channel, ThreadPoolExecutor(len(calls)) as pool:
        stub = GameAnalyzerStub(channel)
        callers = [pool.submit(repeat, call) for call in calls]
        try:
            for place, replica in enumerate(replicas):
                until(lambda: all(map(busy, replicas)))
                replica.process.terminate()
                assert replica.process.finish() == 0
                assert not any("cutting" in line for line in replica.process.err.all)
                replicas[place] = Server(spawn, replica.address, GRACE)
            until(lambda: all(map(busy, replicas)))
        finally:
            stop.set()
    for caller in callers:
        caller.result()


@pytest.mark.slow
def test_behind_haproxy(spawn, replicas):
    haproxy = start_haproxy(spawn, *(replica.address for replica in replicas))
    restart_under_traffic(spawn, replicas, haproxy.address, [("grpc.enable_retries", 0)])


@pytest.mark.slow
def test_with_the_clients_own_balancing(spawn, replicas):
    target = "ipv4:" + ",".join(replica.address for replica in replicas)
    # gRPC would send the whole list as the authority, which is not a valid one.
    options = [*SERVICE_CONFIG, ("grpc.default_authority", "localhost")]
    restart_under_traffic(spawn, replicas, target, options)


@pytest.mark.slow
def test_streams_survive_the_connections_age(spawn):
    server = Server(spawn, flags=["--max-connection-age", "200ms"])
    with grpc.insecure_channel(server.address, [("grpc.http2.bdp_probe", 0)]) as channel:
        stub = GameAnalyzerStub(channel)
        stream = stub.Trace(pb.TraceRequest(nums=LONG, batch_size=1000), timeout=TIMEOUT)
        first = next(stream)
        until(lambda: small(stub) and server.count("game_analyzer_connections_open") > 1)
        assert sum(len(part.moves) for part in [first, *stream]) == len(LONG)


def test_the_service_config_retries_after_the_servers_delay(spawn):
    server = Server(spawn, flags=["--memory-budget", "16MiB", "--max-wait", "0s"])
    with grpc.insecure_channel(server.address, SERVICE_CONFIG) as channel:
        stub = GameAnalyzerStub(channel)
        done = threading.Event()

        def hold_memory():
            yield pb.SolveRequest(nums=[0] * 700_000)
            done.wait(TIMEOUT)

        holder = stub.Solve(hold_memory(), timeout=TIMEOUT)
        until(lambda: server.count("game_analyzer_memory_budget_used_bytes") > 10e6)
        began = time.monotonic()
        call = stub.Predict.future(pb.PredictRequest(nums=[1] * 240_000))
        until(lambda: server.count("grpc_server_handled_total", "Unavailable") == 1)
        done.set()
        list(holder)
        assert call.result(TIMEOUT).prediction.player_one_score == 120_000
        assert time.monotonic() - began > 0.75
        assert server.started("Predict") == 2
