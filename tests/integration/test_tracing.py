"""Spans, as an OTLP receiver on loopback gets them."""

import os
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from urllib.request import ProxyHandler, Request, build_opener

import grpc
import pytest
from opentelemetry.exporter.otlp.proto.grpc.trace_exporter import OTLPSpanExporter
from opentelemetry.instrumentation.grpc import client_interceptor
from opentelemetry.instrumentation.grpc.grpcext import intercept_channel
from opentelemetry.proto.collector.trace.v1 import trace_service_pb2 as otlp
from opentelemetry.proto.collector.trace.v1 import trace_service_pb2_grpc as otlp_grpc
from opentelemetry.proto.trace.v1.trace_pb2 import Span, Status
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor

from gameanalyzer.v1 import game_analyzer_pb2 as pb
from gameanalyzer.v1.game_analyzer_pb2_grpc import GameAnalyzerStub
from support import TIMEOUT, Server, address_of, listener, until

SERVICE = "gameanalyzer.v1.GameAnalyzer"
TRACE_ID = "0af7651916cd43dd8448eb211c80319c"


def attributes(holder):
    return {x.key: getattr(x.value, x.value.WhichOneof("value")) for x in holder.attributes}


class Collector(otlp_grpc.TraceServiceServicer):
    def __init__(self):
        self.spans, self.services, self.received = [], set(), b""
        self._changed = threading.Condition()

    def Export(self, request, _context):
        with self._changed:
            self.received += str(request).encode()
            for group in request.resource_spans:
                self.services.add(attributes(group.resource)["service.name"])
                self.spans += [span for scope in group.scope_spans for span in scope.spans]
            self._changed.notify_all()
        return otlp.ExportTraceServiceResponse()

    def call(self, name):
        """The server's span of this name, and its children by name. It ends after them."""

        def find():
            ours = (x for x in self.spans if x.kind == Span.SPAN_KIND_SERVER)
            return next((x for x in ours if x.name == name), None)

        with self._changed:
            call = self._changed.wait_for(find, TIMEOUT)
            children = [x for x in self.spans if x.parent_span_id == call.span_id]
        assert len({x.name for x in children}) == len(children)
        return call, {x.name: x for x in children}


@pytest.fixture
def collector():
    collector, receiver = Collector(), grpc.server(ThreadPoolExecutor(2))
    otlp_grpc.add_TraceServiceServicer_to_server(collector, receiver)
    collector.url = f"http://127.0.0.1:{receiver.add_insecure_port('127.0.0.1:0')}"
    receiver.start()
    yield collector
    receiver.stop(None)


def serve(spawn, url, *flags, **variables):
    env = {"OTEL_EXPORTER_OTLP_ENDPOINT": url, "OTEL_BSP_SCHEDULE_DELAY": "20"} | variables
    server = Server(partial(spawn, env=os.environ | env), flags=flags)
    server.stub = GameAnalyzerStub(grpc.insecure_channel(server.address))
    return server


def stop(server):
    server.process.send_signal(signal.SIGTERM)
    assert server.process.finish() == 0


def test_a_trace_runs_from_a_python_caller_into_the_server(spawn, collector, tmp_path):
    (tmp_path / "tokens").write_text("s3cret")
    server = serve(spawn, collector.url, f"--token-file={tmp_path}/tokens", "--log-level=trace")
    provider = TracerProvider(shutdown_on_exit=False)
    provider.add_span_processor(SimpleSpanProcessor(OTLPSpanExporter(collector.url)))
    channel = intercept_channel(grpc.insecure_channel(server.address), client_interceptor(provider))
    request = pb.TraceRequest(nums=[424242424242424242, 5, 7])
    stream = GameAnalyzerStub(channel).Trace(request, metadata=[("authorization", "Bearer s3cret")])
    sizes = [5 + response.ByteSize() for response in stream]

    call, children = collector.call(f"{SERVICE}/Trace")
    (caller,) = (x for x in collector.spans if x.kind == Span.SPAN_KIND_CLIENT)
    assert (call.trace_id, call.parent_span_id) == (caller.trace_id, caller.span_id)
    described = attributes(call)
    port = described.pop("network.peer.port")
    assert described == {
        "rpc.system.name": "grpc",
        "rpc.method": f"{SERVICE}/Trace",
        "rpc.status_code": "OK",
        "network.peer.address": "127.0.0.1",
    }
    assert children.keys() == {"upload", "solve", "stream"}
    upload, solve, reply = (children[name] for name in ["upload", "solve", "stream"])
    assert attributes(upload) == {
        "game_analyzer.bytes": request.ByteSize(),
        "game_analyzer.numbers": 3,
    }
    assert attributes(solve)["game_analyzer.memory"] > 0
    assert attributes(reply) == {"game_analyzer.bytes": sum(sizes), "game_analyzer.moves": 3}
    times = [
        t for x in [upload, solve, reply] for t in [x.start_time_unix_nano, x.end_time_unix_nano]
    ]
    times = [call.start_time_unix_nano, *times, call.end_time_unix_nano]
    assert times == sorted(times)
    assert "game-analyzer" in collector.services
    assert b"424242424242424242" not in collector.received
    assert b"s3cret" not in collector.received
    server.process.err.expect(f"peer=127.0.0.1:{port} trace_id={call.trace_id.hex()}")


@pytest.mark.parametrize(("members", "is_kept"), [(2, True), (20, False)])
@pytest.mark.parametrize("is_split", [False, True])
def test_only_a_short_tracestate_is_passed_on(spawn, collector, members, is_kept, is_split):
    lines = [f"k{n}={'v' * 200}" for n in range(members)]
    state = ",".join(lines)
    metadata = [("traceparent", f"00-{TRACE_ID}-b7ad6b7169203331-01")]
    metadata += [("tracestate", line) for line in (lines if is_split else [state])]
    serve(spawn, collector.url).stub.Predict(pb.PredictRequest(), metadata=metadata)
    call, _ = collector.call(f"{SERVICE}/Predict")
    assert (call.trace_id.hex(), call.trace_state) == (TRACE_ID, state if is_kept else "")


def test_a_long_upload_is_one_span_and_a_wait_is_another(spawn, collector):
    server = serve(spawn, collector.url, "--memory-budget=16MiB")
    release = threading.Event()

    def parts():
        yield from [pb.SolveRequest(nums=range(n, n + 10_000)) for n in range(0, 500_000, 10_000)]
        release.wait(TIMEOUT)

    solving = server.stub.Solve(parts(), timeout=TIMEOUT)
    until(lambda: server.count("game_analyzer_memory_budget_used_bytes") > 8e6)
    waiting = server.stub.Predict.future(pb.PredictRequest(nums=[0] * 750_000), timeout=TIMEOUT)
    until(lambda: server.count("game_analyzer_calls_waiting") == 1)
    release.set()
    assert next(solving).solution.number_count == 500_000
    assert waiting.result().prediction.winner == pb.PLAYER_ONE

    _, children = collector.call(f"{SERVICE}/Solve")
    assert attributes(children["upload"])["game_analyzer.numbers"] == 500_000
    _, children = collector.call(f"{SERVICE}/Predict")
    assert attributes(children["wait"]) == {"game_analyzer.resource": "memory"}


def test_only_the_servers_failures_are_errors_and_probes_leave_no_span(spawn, collector):
    server = serve(spawn, collector.url, OTEL_SERVICE_NAME="games")
    channel = grpc.insecure_channel(server.address)
    channel.unary_unary("/grpc.health.v1.Health/Check")(b"")
    unsampled = [("traceparent", f"00-{TRACE_ID}-b7ad6b7169203331-00")]
    server.stub.Explain(pb.ExplainRequest(), metadata=unsampled)
    with pytest.raises(grpc.RpcError):
        server.stub.Predict(pb.PredictRequest(nums=[2**63 - 1, 1]))
    with pytest.raises(grpc.RpcError):
        channel.unary_unary("/Invented/Method")(b"")
    headers = {"content-type": "application/json", "traceparent": "nonsense"}
    request = Request(f"http://{server.address}/{SERVICE}/Deal", b"{}", headers)
    build_opener(ProxyHandler({})).open(request, timeout=TIMEOUT).close()
    channel.close()
    stop(server)

    refused, unknown, connect = (
        collector.call(name)[0] for name in [f"{SERVICE}/Predict", "grpc", f"{SERVICE}/Deal"]
    )
    assert refused.status.code == Status.STATUS_CODE_UNSET
    assert attributes(refused)["rpc.status_code"] == "OUT_OF_RANGE"
    assert attributes(refused)["game_analyzer.reason"] == "SCORE_OVERFLOW"
    assert unknown.status.code == Status.STATUS_CODE_ERROR
    assert attributes(unknown)["rpc.method"] == "_OTHER"
    assert attributes(unknown)["error.type"] == "UNIMPLEMENTED"
    assert (attributes(connect)["rpc.system.name"], connect.parent_span_id) == ("connectrpc", b"")
    assert sum(x.kind == Span.SPAN_KIND_SERVER for x in collector.spans) == 3
    assert collector.services == {"games"}


@pytest.mark.parametrize(
    ("variables", "is_exported", "logged"),
    [
        ({}, True, ""),
        ({"OTEL_EXPORTER_OTLP_COMPRESSION": "gzip", "OTEL_TRACES_EXPORTER": "OTLP"}, True, ""),
        ({"OTEL_SDK_DISABLED": "True"}, False, ""),
        ({"OTEL_TRACES_EXPORTER": "none"}, False, ""),
        ({"OTEL_TRACES_SAMPLER": "always_off"}, False, ""),
        ({"OTEL_TRACES_EXPORTER": "zipkin"}, False, "must be otlp or none"),
        ({"OTEL_EXPORTER_OTLP_PROTOCOL": "http/protobuf"}, False, "must be grpc"),
        ({"OTEL_EXPORTER_OTLP_TRACES_ENDPOINT": "http://no good"}, False, "invalid endpoint"),
    ],
)
def test_the_variables_decide_what_the_exit_exports(
    spawn, collector, variables, is_exported, logged
):
    server = serve(spawn, collector.url, OTEL_BSP_SCHEDULE_DELAY="600000", **variables)
    server.stub.Predict(pb.PredictRequest(nums=[1]), timeout=TIMEOUT)
    stop(server)
    if is_exported:
        collector.call(f"{SERVICE}/Predict")
    else:
        assert not collector.spans
        assert logged in "\n".join(server.process.err.all)


@pytest.mark.parametrize("is_insecure", [False, True])
def test_an_endpoint_without_a_scheme_means_tls_and_says_so(spawn, collector, is_insecure):
    address = collector.url.removeprefix("http://")
    server = serve(spawn, address, OTEL_EXPORTER_OTLP_INSECURE=str(is_insecure))
    server.stub.Predict(pb.PredictRequest(nums=[1]), timeout=TIMEOUT)
    stop(server)
    assert bool(collector.spans) == is_insecure
    assert ("has no scheme" in "\n".join(server.process.err.all)) != is_insecure


@pytest.mark.parametrize("is_listening", [False, True])
def test_an_absent_or_silent_collector_delays_neither_calls_nor_the_exit(spawn, is_listening):
    with listener() as silent:
        url = f"http://{address_of(silent)}"
        if not is_listening:
            silent.close()
        server = serve(
            spawn, url, OTEL_EXPORTER_OTLP_TIMEOUT="600000", OTEL_BSP_MAX_QUEUE_SIZE="16"
        )
        # Far more spans than the queue holds, while an export hangs for ten minutes.
        for _ in range(200):
            server.stub.Predict(pb.PredictRequest(nums=[1]), timeout=TIMEOUT)
        start = time.monotonic()
        stop(server)
        assert time.monotonic() - start < 3
