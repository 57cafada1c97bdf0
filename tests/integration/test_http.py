"""curl, buf curl and Connect-ES get the answers and the errors that a gRPC client gets."""

import base64
import json
import struct
import subprocess

import grpc
import pytest
from google.protobuf import descriptor_pb2, json_format
from google.rpc import code_pb2, error_details_pb2
from grpc_status import rpc_status

from documented import ROOT
from gameanalyzer.v1 import game_analyzer_pb2 as pb
from gameanalyzer.v1.game_analyzer_pb2_grpc import GameAnalyzerStub
from support import TIMEOUT, numbers

SERVICE = "gameanalyzer.v1.GameAnalyzer"
STREAMS = ["Trace", "TraceDecimal", "TraceVariant", "Review", "Export", "Solve"]
GAME = {"nums": [1, 5, str(2**53 + 1), -7], "played": ["SIDE_RIGHT"]}
CALLS = [
    ("Predict", GAME),
    ("Predict", {}),
    ("Predict", {"nums": numbers(200_000)}),
    ("BatchPredict", {"games": [GAME, {"played": [1]}]}),
    ("Trace", GAME | {"evaluate": True}),
    ("Trace", {"nums": numbers(3_000), "batchSize": 500}),
    ("TraceVariant", {"nums": numbers(9), "shape": "SHAPE_CIRCLE", "playerTwo": "STRATEGY_GREEDY"}),
    ("TraceDecimal", {"nums": ["9.99", "1e30", "-0.10"], "played": ["SIDE_RIGHT"]}),
    ("TraceDecimal", {"nums": ["1", "one"]}),
    ("Review", GAME),
    ("Explain", {"nums": numbers(40)}),
    ("Export", {"games": [GAME]}),
    ("ChooseMove", GAME | {"level": "LEVEL_EASY", "seed": str(2**64 - 1)}),
    ("Deal", {"difficulty": "DIFFICULTY_HARD"}),
    ("Predict", {"nums": [str(2**63 - 1), 1]}),
    ("Predict", {"nums": [1], "algorithm": 99}),
    ("BatchPredict", {"games": [{}] * 10_001}),
    ("Trace", {"batchSize": -1}),
    ("TraceVariant", {"shape": 3}),
    ("Review", {"played": [1]}),
    ("ChooseMove", {}),
    ("Deal", {"length": 3}),
]
OVER_HTTP2 = [
    *CALLS,
    ("Solve", {"decimalNums": ["1.50", "1e20"]}),
    ("Solve", {"decimalNums": ["one"]}),
]


def run(*command, stdin):
    return subprocess.run(command, input=stdin, capture_output=True, timeout=TIMEOUT)


def over_grpc(stub, method, fields):
    request = json_format.ParseDict(fields, getattr(pb, f"{method}Request")())
    try:
        result = getattr(stub, method)(iter([request]) if method == "Solve" else request)
        return {"replies": list(result) if method in STREAMS else [result]}
    except grpc.RpcError as error:
        status = rpc_status.from_call(error)
        reason = error_details_pb2.ErrorInfo.FromString(status.details[0].value).reason
        return {"code": status.code, "message": status.message, "reason": reason}


def assert_as_grpc(server, calls, outcomes):
    with grpc.insecure_channel(server.address) as channel:
        for (method, fields), outcome in zip(calls, outcomes, strict=True):
            if "replies" in outcome:
                reply = getattr(pb, f"{method}Response")
                outcome["replies"] = [json_format.ParseDict(x, reply()) for x in outcome["replies"]]
            assert outcome == over_grpc(GameAnalyzerStub(channel), method, fields), method


def failure(error):
    """From Connect's JSON form of it."""
    info = base64.b64decode(error["details"][0]["value"] + "==")
    return {
        "code": code_pb2.Code.Value(error["code"].upper()),
        "message": error["message"],
        "reason": error_details_pb2.ErrorInfo.FromString(info).reason,
    }


def curl(server, flags, method, fields):
    body, kind = json.dumps(fields).encode(), "json"
    if method in STREAMS:
        body, kind = struct.pack(">BI", 0, len(body)) + body, "connect+json"
    flags = [*flags, "--fail-with-body", "--noproxy", "*", "--data-binary", "@-"]
    url = f"{server.address}/{SERVICE}/{method}"
    result = run("curl", *flags, "-H", f"content-type: application/{kind}", url, stdin=body)
    if method not in STREAMS:
        reply = json.loads(result.stdout)
        return failure(reply) if result.returncode else {"replies": [reply]}
    assert result.returncode == 0, result.stderr
    rest, replies = result.stdout, []
    while rest:
        end = 5 + int.from_bytes(rest[1:5], "big")
        replies.append(json.loads(rest[5:end]))
        rest = rest[end:]
    error = replies.pop().get("error")
    return failure(error) if error else {"replies": replies}


@pytest.mark.parametrize(
    "flag", ["--http1.1", "--compressed", "--http2", "--http2-prior-knowledge"]
)
def test_curl(server, flag):
    calls = OVER_HTTP2 if "prior" in flag else CALLS
    assert_as_grpc(server, calls, [curl(server, [flag], *call) for call in calls])


def plain_curl(server, method, fields):
    url = f"{server.address}/{SERVICE}/{method}"
    flags = ["--fail-with-body", "--noproxy", "*", "--json", "@-"]
    result = run("curl", *flags, url, stdin=json.dumps(fields).encode())
    lines = [json.loads(line) for line in result.stdout.splitlines()]
    return failure(lines[0]) if result.returncode else {"replies": lines}


def test_curl_without_envelopes(server):
    assert_as_grpc(server, OVER_HTTP2, [plain_curl(server, *call) for call in OVER_HTTP2])


def buf_curl(server, flags, method, fields):
    url = f"http://{server.address}/{SERVICE}/{method}"
    command = ["buf", "curl", *flags, "--schema", ROOT / "proto", "--data", "@-", url]
    result = run(*command, stdin=json.dumps(fields).encode())
    if result.returncode:
        return failure(json.loads(result.stderr))
    return {"replies": json.loads(b"[" + result.stdout.replace(b"}\n{", b"},{") + b"]")}


@pytest.mark.parametrize("flags", [[], ["--http2-prior-knowledge"], ["--protocol", "grpcweb"]])
def test_buf_curl(server, flags):
    calls = OVER_HTTP2 if "--http2-prior-knowledge" in flags else CALLS
    assert_as_grpc(server, calls, [buf_curl(server, flags, *call) for call in calls])


@pytest.mark.parametrize(
    "transport",
    [
        "connect-json-1.1",
        "connect-json-gzip-2",
        "connect-proto-gzip-1.1",
        "connect-proto-2",
        "connect-fetch",
        "connect-get-json",
        "connect-get-proto-gzip-1.1",
        "grpc-web-gzip-1.1",
        "grpc-web-2",
        "grpc-web-fetch",
    ],
)
def test_connect_es(server, tmp_path, transport):
    ours = run("buf", "build", ROOT / "proto", "--as-file-descriptor-set", "-o", "-", stdin=b"")
    files = descriptor_pb2.FileDescriptorSet.FromString(ours.stdout)
    errors = error_details_pb2.DESCRIPTOR
    for file in [*errors.dependencies, errors]:
        file.CopyToProto(files.file.add())
    (tmp_path / "files").write_bytes(files.SerializeToString())
    calls = OVER_HTTP2 if transport.endswith("-2") else CALLS
    if "-get-" in transport:
        calls = [call for call in calls if len(json.dumps(call)) < 8_000]
    script, url = ROOT / "tests/integration/connect-es/call.js", f"http://{server.address}"
    result = run(
        "node", script, tmp_path / "files", url, transport, stdin=json.dumps(calls).encode()
    )
    assert result.returncode == 0, result.stderr.decode()
    assert_as_grpc(server, calls, json.loads(result.stdout))
