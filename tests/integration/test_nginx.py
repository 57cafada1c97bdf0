"""deploy/nginx.conf, with only its addresses changed. NGINX_BIN names another nginx to try."""

import json
import re
import signal
import struct
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection

import grpc
import pytest
from google.rpc import error_details_pb2
from grpc_status import rpc_status

from gameanalyzer.v1 import game_analyzer_pb2 as pb
from gameanalyzer.v1.game_analyzer_pb2_grpc import GameAnalyzerStub
from proxies import NGINX_CONFIG, NUMS, predict, serving_and_idle
from support import BINARY, TIMEOUT, Server, address_of, listener, until

SERVICE = "gameanalyzer.v1.GameAnalyzer"


@pytest.fixture
def replicas(spawn):
    return [Server(spawn), Server(spawn)]


@pytest.fixture
def nginx(start_nginx, replicas):
    return start_nginx(*(replica.address for replica in replicas))


@pytest.fixture
def direct(server):
    with grpc.insecure_channel(server.address) as channel:
        yield GameAnalyzerStub(channel)


def trace(stub, after=0):
    request = pb.TraceRequest(nums=NUMS, batch_size=1000, resume_after_ply=after)
    return stub.Trace(request, timeout=TIMEOUT)


def reason(call):
    with pytest.raises(grpc.RpcError) as failed:
        call()
    status = rpc_status.from_call(failed.value)
    assert status, failed.value
    return error_details_pb2.ErrorInfo.FromString(status.details[0].value).reason


def fetch(address, path, body=None, kind="application/json"):
    with closing(HTTPConnection(address, timeout=TIMEOUT)) as connection:
        connection.request("POST" if body else "GET", path, body, {"content-type": kind})
        reply = connection.getresponse()
        return reply.status, reply.getheader("content-type"), reply.read()


@pytest.mark.slow
def test_a_large_predict(nginx, direct):
    request = pb.PredictRequest(nums=NUMS)
    request.MergeFromString(request.SerializeToString() * 9)
    assert request.ByteSize() > 40e6
    assert nginx.stub.Predict(request, timeout=TIMEOUT) == direct.Predict(request, timeout=TIMEOUT)


@pytest.mark.slow
def test_a_solve_is_passed_on_as_it_comes_and_may_exceed_any_message(nginx, replicas, direct):
    part = pb.SolveRequest(nums=NUMS[:200_000])
    parts = [part] * 150
    assert len(parts) * part.ByteSize() > 13 * 10_000_000 + 2**20
    arrived = threading.Event()

    def upload():
        yield parts[0]
        arrived.wait(TIMEOUT)
        yield from parts[1:]

    call = nginx.stub.Solve(upload(), timeout=TIMEOUT)
    until(lambda: any(replica.started("Solve") for replica in replicas))
    arrived.set()
    assert list(call) == list(direct.Solve(iter(parts), timeout=TIMEOUT))


def test_a_long_trace_waits_for_its_reader_and_holds_up_no_other_call(nginx, replicas, direct):
    stream = trace(nginx.stub)
    first = next(stream)
    predict(nginx.stub, 200)
    serving, _ = serving_and_idle(replicas)
    assert serving.count("game_analyzer_moves_streamed_total") < len(NUMS)
    assert [first, *stream] == list(trace(direct))


def test_calls_are_spread_over_connections_that_last(nginx, replicas):
    states = []
    predict(nginx.stub, 1)
    nginx.channel.subscribe(states.append)
    predict(nginx.stub, 1199)
    nginx.channel.unsubscribe(states.append)
    assert states == [grpc.ChannelConnectivity.READY]
    assert [replica.started("Predict") for replica in replicas] == [600, 600]
    assert [replica.count("game_analyzer_connections_open") for replica in replicas] == [1, 1]


def test_a_trace_resumes_after_its_replica_is_killed(nginx, replicas, direct):
    stream = trace(nginx.stub)
    responses = [next(stream)]
    serving, survivor = serving_and_idle(replicas)
    assert serving.process.stop() == -signal.SIGKILL
    with pytest.raises(grpc.RpcError) as broken:
        for response in stream:
            responses.append(response)
    assert broken.value.code().name in ["UNAVAILABLE", "CANCELLED", "INTERNAL", "UNKNOWN"]

    predict(nginx.stub, 4)
    assert survivor.started("Predict") == 4
    responses += trace(nginx.stub, after=responses[-1].moves[-1].ply)
    assert [part.moves for part in responses] == [part.moves for part in trace(direct)]


def test_a_draining_replica_ends_its_stream(nginx, replicas):
    stream = trace(nginx.stub)
    first = next(stream)
    draining, _ = serving_and_idle(replicas)
    draining.process.terminate()
    until(lambda: fetch(draining.address, "/healthz")[0] == 503)
    assert sum(len(part.moves) for part in [first, *stream]) == len(NUMS)
    assert draining.process.finish() == 0
    predict(nginx.stub, 4)


def test_a_call_that_its_replica_drops_may_be_retried(start_nginx, server):
    with listener() as closing_replica:
        nginx = start_nginx(address_of(closing_replica), server.address)
        request = pb.PredictRequest(nums=NUMS)
        call = nginx.stub.Predict.future(request, timeout=TIMEOUT)
        closing_replica.settimeout(TIMEOUT)
        with closing_replica.accept()[0] as connection:
            assert connection.recv(3) == b"PRI"
        assert call.exception().code().name == "UNAVAILABLE"
        predict(nginx.stub, 1)


def test_with_no_replica_a_call_is_unavailable(nginx, replicas):
    for replica in replicas:
        replica.process.stop()
    with pytest.raises(grpc.RpcError) as failed:
        predict(nginx.stub, 1)
    assert failed.value.code().name == "UNAVAILABLE"


def test_errors_keep_their_reasons(nginx):
    overflow, batch = pb.PredictRequest(nums=[2**63 - 1, 1]), pb.TraceRequest(batch_size=-1)
    assert reason(lambda: nginx.stub.Predict(overflow, timeout=10)) == "SCORE_OVERFLOW"
    assert reason(lambda: list(nginx.stub.Trace(batch, timeout=10))) == "INVALID_BATCH_SIZE"


@pytest.mark.parametrize("expected", ["REQUEST_TOO_LARGE", "INVALID_TOKEN"])
def test_an_early_refusal_keeps_its_reason(spawn, start_nginx, tmp_path, expected):
    (tmp_path / "tokens").write_text("secret")
    flags = ["--token-file", tmp_path / "tokens"] if expected == "INVALID_TOKEN" else []
    server = Server(spawn, flags=["--max-numbers", "1000", *flags])
    stub = start_nginx(server.address, server.address).stub
    requests = [pb.PredictRequest(nums=NUMS[:size]) for size in [250_000, 500_000, 1_000_000]]
    for request in requests * 5:
        assert reason(lambda request=request: stub.Predict(request, timeout=10)) == expected


def test_a_stalled_upload_keeps_its_reason(spawn, start_nginx):
    server = Server(spawn, flags=["--stall-timeout", "300ms"])
    stub = start_nginx(server.address, server.address).stub
    ended = threading.Event()

    def upload():
        yield pb.SolveRequest(nums=[1, 5, 2])
        ended.wait(TIMEOUT)

    assert reason(lambda: list(stub.Solve(upload(), timeout=10))) == "STALLED"
    ended.set()


def test_the_timeouts_outlast_the_servers(spawn):
    usage = spawn([BINARY, "serve", "--help"])
    usage.out.expect("--stall-timeout")
    stall = int(usage.out.expect(r"(\d+) ?s\b")[1])
    for name in ["client_body_timeout", "send_timeout", "grpc_send_timeout", "grpc_read_timeout"]:
        assert 60 * int(re.search(rf"^ *{name} (\d+)m;", NGINX_CONFIG, re.M)[1]) > 2 * stall + 2


def test_the_trace_and_the_request_id_reach_the_replica(start_nginx):
    def echo(_, context):
        return json.dumps(dict(context.invocation_metadata())).encode()

    handlers = {"Headers": grpc.unary_unary_rpc_method_handler(echo)}
    replica = grpc.server(ThreadPoolExecutor(1))
    replica.add_generic_rpc_handlers([grpc.method_handlers_generic_handler("Echo", handlers)])
    address = f"127.0.0.1:{replica.add_insecure_port('127.0.0.1:0')}"
    replica.start()
    try:
        nginx = start_nginx(address, address)
        call = nginx.channel.unary_unary("/Echo/Headers", response_deserializer=json.loads)
        sent = {
            "traceparent": f"00-{'1a' * 16}-{'2b' * 8}-01",
            "tracestate": "team=games",
            "authorization": "Bearer secret",
            "x-request-id": "order-17",
        }
        assert call(b"", metadata=list(sent.items()), timeout=10).items() >= sent.items()
        made = call(b"", timeout=10)["x-request-id"]
    finally:
        replica.stop(None).wait(TIMEOUT)
    assert re.fullmatch("[0-9a-f]{32}", made)
    until(lambda: nginx.log.read_text().count("\n") == 2)
    assert re.findall(r'grpc=0 .* id="(.*)"', nginx.log.read_text()) == ["order-17", made]
    assert "secret" not in nginx.log.read_text()


def test_http_clients_get_what_the_server_gives(nginx, server):
    def envelope(message):
        return struct.pack(">BI", 0, len(message)) + message

    large = json.dumps({"nums": NUMS[:200_000]}).encode()
    long = envelope(json.dumps({"nums": NUMS[:20_000], "batchSize": 500}).encode())
    web = envelope(pb.TraceRequest(nums=[1, 5, 2]).SerializeToString())
    for status, *request in [
        (200, "/"),
        (200, "/board/main.js"),
        (200, "/healthz"),
        (200, f"/{SERVICE}/Predict", large),
        (400, f"/{SERVICE}/Predict", b'{"nums": [1.5]}'),
        (200, f"/{SERVICE}/Trace", long, "application/connect+json"),
        (200, f"/{SERVICE}/Trace", web, "application/grpc-web+proto"),
    ]:
        reply = fetch(nginx.web, *request)
        assert reply[0] == status
        assert reply == fetch(server.address, *request), request[0]
