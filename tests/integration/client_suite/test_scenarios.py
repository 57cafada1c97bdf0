"""Runs each of scenarios.yaml with each client package, against the real server."""

import json
import os
import re
import select
import socket
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from functools import cache
from itertools import chain, pairwise, repeat
from pathlib import Path
from string import Template

import grpc
import pytest
import yaml
from google.protobuf.json_format import ParseDict
from google.rpc.code_pb2 import Code

import answers
import drivers
from gameanalyzer.v1 import game_analyzer_pb2 as pb
from gameanalyzer.v1.game_analyzer_pb2_grpc import GameAnalyzerStub
from proxy import Proxy
from support import BINARY, TIMEOUT, Server, address_of, listener, numbers, until

TOPICS = yaml.safe_load(Path(__file__).with_name("scenarios.yaml").read_text())
SCENARIOS = [
    pytest.param(it, id=f"{topic} {name}", marks=[pytest.mark.slow] * it.get("slow", False))
    for topic, scenarios in TOPICS.items()
    if topic != "templates"
    for name, it in scenarios.items()
]
FOR_THE_DRIVER = {"method", "request", "timeoutMs", "cancelAfterMs", "source"}
FOR_THE_DRIVER |= {"leaveAt", "waitAt", "again", "unread", "shared"}


def expand(value):
    """Makes up the arrays of a request, and writes its large numbers as protobuf's JSON does."""
    match value:
        case {"random": count}:
            return numbers(count, 10**12)
        case {"valley": count}:
            arms = numbers(count)
            return sorted(arms[::2], reverse=True) + sorted(arms[1::2])
        case {"sides": count}:
            return [["SIDE_LEFT", "SIDE_RIGHT"][it % 2] for it in numbers(count)]
        case {"decimals": count}:
            return [f"{it}.000000000000000007" for it in numbers(count)]
        case {"games": int(count)}:
            games = [{"nums": [game, 5, 2, -game, 9][: game % 6]} for game in range(count)]
            return [expand(value.get("with", {}).get(index, it)) for index, it in enumerate(games)]
        case dict():
            return {key: expand(it) for key, it in value.items()}
        case list():
            return [*map(expand, value)]
        case int() if abs(value) >= 2**53:
            return str(value)
    return value


@pytest.fixture(scope="module")
def answer(shared_server):
    """The lines for a call. Where the server refuses it, those before that."""

    @cache
    def lines(method, request):
        message, found = (
            ParseDict(expand(yaml.safe_load(request)), getattr(pb, f"{method}Request")()),
            [],
        )
        with suppress(grpc.RpcError):
            found.extend(answers.lines(GameAnalyzerStub(channel), method, message))
        return found

    with grpc.insecure_channel(shared_server.address) as channel:
        yield lambda call: lines(call["method"], yaml.safe_dump(call["request"]))


class Run:
    """A scenario's server, proxy and driver."""

    def __init__(self, spawn, flags):
        self.spawn, self.flags = spawn, flags
        self.server = Server(spawn, flags=flags)
        self.proxy = self.driver = None

    def send(self, line):
        self.driver.stdin.write(f"{json.dumps(line)}\n")
        self.driver.stdin.flush()

    def call(self, call):
        """The lines that the driver prints, the retries among them, and the last."""
        self.send(expand({key: it for key, it in call.items() if key in FOR_THE_DRIVER}))
        lines, retries = [], []
        while True:
            line = self.driver.out.next()
            match line.split(maxsplit=1)[0]:
                case "retry":
                    retries.append(line.split()[1:])
                case "waiting":
                    self.meanwhile(call)
                    self.send({})
                case "end" | "error" | "raised":
                    return lines, retries, line
                case _:
                    lines += answers.printed_rows(line) if call["method"] == "Export" else [line]

    def meanwhile(self, call):
        match call["meanwhile"]:
            case "kill":
                self.server.process.stop()
            case "restart":
                self.server.process.stop()
                arguments = [self.spawn, self.server.address, self.flags]
                threading.Timer(call.get("down_for", 0), Server, arguments).start()
            case "evict":
                with grpc.insecure_channel(self.server.address) as channel:
                    request = pb.PredictRequest(nums=[0] * 1_650_000)
                    GameAnalyzerStub(channel).Predict(request, timeout=TIMEOUT)
                assert self.server.count("game_analyzer_evictions_total") == 1
            case "await upload":
                until(lambda: self.proxy.calls and self.proxy.calls[-1].requests.whole)
            case other:
                raise ValueError(other)


def status(code, reason):
    return f"{Code.Name(int(code))} {reason}".removesuffix(" -")


def check_ending(call, ending):
    if ending.startswith("error "):
        _, code, reason, message = ending.split(" ", 3)
        assert status(code, reason) == call.get("error"), ending
        assert re.search(call.get("message", "."), message)
    else:
        assert ending == call.get("error", "end")


def check_lines(call, lines, expected):
    expected = [call.get("differs", {}).get(index, it) for index, it in enumerate(expected)]
    if "error" in call:
        expected = [] if call["method"] == "Solve" else expected[: len(lines)]
    elif "unread" in call or ("leaveAt" in call and "again" not in call):
        expected = expected[: 1 + call.get("leaveAt", 0)]
    # Compared whole, long lists would take pytest minutes to explain.
    assert next((it for it in zip(lines, expected, strict=False) if it[0] != it[1]), None) is None
    assert len(lines) == len(expected)


def check_retries(call, retries, calls):
    assert all(it[0] == call["method"] for it in retries)
    if call.get("retries") == "some":
        assert retries
    elif call.get("retries") != "any":
        assert [int(it[4]) for it in retries] == call.get("retries", [])
    if "retried" in call:
        assert status(*retries[0][1:3]) == call["retried"]
    if "pauses" in call:
        delays = [int(it[3]) for it in retries]
        assert delays != call["pauses"]
        for least, delay, (one, other) in zip(call["pauses"], delays, pairwise(calls), strict=True):
            assert least <= delay <= 1.5 * least
            assert other.began - one.began >= delay / 1000


def check_requests(call, calls):
    for it in calls:
        assert "timeoutMs" not in call or "grpc-timeout" in it.headers
        for message in it.requests.whole:
            if it.method == "Solve":
                assert len(message) < 1 << 20
            elif it.method in ("Trace", "TraceDecimal", "TraceVariant", "Review"):
                assert getattr(pb, f"{it.method}Request").FromString(message).batch_size == 1000


def check_call(run, call, answer):
    proxy = run.proxy
    if call["method"] == "Close":
        assert run.call(call) == (["left 0"], [], "end")
        until(lambda: not any(it.is_open for it in proxy.connections))
        return
    expected, before, began = answer(call), len(proxy.calls), time.monotonic()
    lines, retries, ending = run.call(call)
    seconds = time.monotonic() - began
    check_ending(call, ending)
    check_lines(call, lines, expected)
    check_retries(call, retries, proxy.calls)
    check_requests(call, proxy.calls[before:])
    least, most = call.get("seconds", [0, TIMEOUT])
    assert least <= seconds <= most
    assert len(proxy.calls) == call.get("attempts", len(proxy.calls))
    if "cancelled" in call:
        until(lambda: proxy.calls[-1].has_ended)
    if "logged" in call:
        run.server.process.err.expect(call["logged"])


@contextmanager
def staged(spawn, credentials, folder, scenario):
    """Starts a scenario's server and proxy. Gives those, and the client's settings and env."""
    if "[::1]" in str(scenario):
        try:
            socket.create_server(("::1", 0), family=socket.AF_INET6).close()
        except OSError:
            pytest.skip("this machine has no IPv6 loopback")
    with listener() as sock:
        files = {"socket": folder / "a #%.sock", "port": sock.getsockname()[1], **credentials}
    run = Run(spawn, [Template(flag).substitute(files) for flag in scenario.get("server", [])])
    faults = scenario.get("faults", [])
    if faults[-1:] == ["forever"]:
        faults = chain(faults[:-1], repeat(faults[-2]))

    with Proxy(run.server.address, faults) as run.proxy, listener() as http_proxy:
        names = {key: path.read_text() for key, path in credentials.items()}
        names |= {"socket": files["socket"], "port": files["port"]}
        names |= {"address": run.proxy.address, "server": run.server.address}
        settings = {
            key: Template(it).substitute(names) if isinstance(it, str) else it
            for key, it in ({"address": "$address"} | scenario.get("client", {})).items()
        }
        env = {key: it for key, it in os.environ.items() if not key.lower().endswith("_proxy")}
        # grpcio's own log is not the package's.
        env |= {"GAME_ANALYZER_TOKEN_FILE": credentials["tokens"], "GRPC_VERBOSITY": "NONE"}
        if "proxied" in scenario:
            url = f"http://{address_of(http_proxy)}"
            env |= dict.fromkeys(["http_proxy", "https_proxy", "HTTPS_PROXY", "grpc_proxy"], url)
        yield run, settings, env
        assert select.select([http_proxy], [], [], 0)[0] == []


@pytest.mark.parametrize("language", drivers.LANGUAGES)
@pytest.mark.parametrize("scenario", SCENARIOS)
def test_scenario(spawn, credentials, answer, tmp_path, scenario, language):
    if language in scenario.get("except", []):
        pytest.skip("it has no meaning in this language")
    with staged(spawn, credentials, tmp_path, scenario) as (run, settings, env):
        command = drivers.command(language)
        if language == "java" and "proxied" in scenario:
            port = env["https_proxy"].rpartition(":")[2]
            command[1:1] = [
                "-Dhttps.proxyHost=127.0.0.1",
                f"-Dhttps.proxyPort={port}",
                "-Dhttp.nonProxyHosts=",
            ]
        run.driver = spawn(command, stdin=subprocess.PIPE, env=env)
        run.send(settings)
        greeting = run.driver.out.next()
        assert re.match(
            f"refused .*{scenario['refused']}" if "refused" in scenario else "ready", greeting
        )
        assert "secret" not in greeting
        for call in scenario.get("calls", []):
            check_call(run, call, answer)
        run.driver.stdin.close()
        assert (run.driver.finish(), run.driver.err.all) == (0, [])


# The command line has no channel to wrap, and takes its token from a line of a file.
FLAGS = {"ca": "--tls-ca", "cert": "--tls-cert", "key": "--tls-key", "token": "--token-file"}
FOR_THE_COMMAND_LINE = {
    name: it
    for name, it in TOPICS["Connecting"].items()
    if not ("faults" in it or "wrap" in it.get("client", {}) or "line break" in name)
}


@pytest.mark.parametrize("name", FOR_THE_COMMAND_LINE)
def test_the_command_line_connects_as_the_packages_do(spawn, credentials, tmp_path, name):
    scenario = FOR_THE_COMMAND_LINE[name]
    with staged(spawn, credentials, tmp_path, scenario) as (_, settings, env):
        command = [BINARY, "predict", "1", "5", "233", "7", "--server", settings.pop("address")]
        for key, text in settings.items():
            (tmp_path / key).write_text(text)
            command += [FLAGS[key], tmp_path / key]
        process = spawn(command, env=env)
        status, errors = process.finish(), " ".join(process.err.all)
    assert "secret" not in errors
    if "refused" in scenario:
        assert status == 2
        assert scenario["refused"] in errors
    elif "error" in (call := scenario["calls"][0]):
        assert status == 1
        assert " " not in call["error"] or call["error"].split()[1] in errors
    else:
        assert "wins 234 to 12" in process.out.all[0]
