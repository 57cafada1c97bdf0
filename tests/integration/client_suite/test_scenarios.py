"""Runs each of scenarios.yaml with each client package, against the real server."""

import json
import re
import subprocess
import time
from collections import Counter
from contextlib import ExitStack, suppress
from functools import cache, partial
from itertools import chain, pairwise, repeat
from pathlib import Path

import grpc
import pytest
import yaml
from google.protobuf.json_format import ParseDict
from google.rpc.code_pb2 import Code

import answers
import drivers
from gameanalyzer.v1 import game_analyzer_pb2 as pb
from gameanalyzer.v1.game_analyzer_pb2_grpc import GameAnalyzerStub
from stage import Stage
from support import BINARY, TIMEOUT, numbers, until

TOPICS = yaml.safe_load(Path(__file__).with_name("scenarios.yaml").read_text())
SCENARIOS = [
    pytest.param(it, id=f"{topic} {name}", marks=[pytest.mark.slow] * it.get("slow", False))
    for topic, scenarios in TOPICS.items()
    if topic != "templates"
    for name, it in scenarios.items()
]
FOR_THE_DRIVER = {"method", "request", "timeoutMs", "cancelAfterMs", "source"}
FOR_THE_DRIVER |= {"leaveAt", "waitAt", "again", "unread", "shared", "headers"}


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


@pytest.fixture
def staged(spawn, credentials, tmp_path):
    with ExitStack() as stack:
        yield partial(Stage, spawn, stack, credentials, tmp_path)


class Run:
    """One call of a driver, and what it has printed."""

    def __init__(self, stage, driver, call):
        self.lines, self.retries, self.asked = [], [], Counter()
        # The longest wait for a line, after something has happened to a server.
        self.stall, latest = 0, None
        values = {what: chain(it, repeat(it[-1])) for what, it in call.get("answers", {}).items()}
        began = time.monotonic()
        send(driver, expand({key: it for key, it in call.items() if key in FOR_THE_DRIVER}))
        while True:
            line, now = driver.out.next(), time.monotonic()
            match line.split(maxsplit=1):
                case ["retry", rest]:
                    self.retries.append(rest.split())
                case ["asking", what]:
                    self.asked[what] += 1
                    send(driver, next(values[what]))
                case ["waiting", _]:
                    stage.do(call["meanwhile"], call.get("down_for", 0))
                    send(driver, {})
                    latest = time.monotonic()
                case ["end" | "error" | "raised" | "refused", *_]:
                    self.ending, self.seconds = line, now - began
                    return
                case _:
                    is_export = call["method"] == "Export"
                    self.lines += answers.printed_rows(line) if is_export else [line]
                    if latest:
                        self.stall, latest = max(self.stall, now - latest), now


def send(driver, line):
    print(json.dumps(line), file=driver.stdin, flush=True)


def status(code, reason):
    return f"{Code.Name(int(code))} {reason}".removesuffix(" -")


def check_ending(call, ending):
    if ending.startswith("error "):
        _, code, reason, message = ending.split(" ", 3)
        assert status(code, reason) == call.get("error"), ending
        assert re.search(call.get("message", "."), message)
    elif ending.startswith("refused "):
        assert call.get("error") == "refused", ending
        assert re.search(call["message"], ending)
        assert "secret" not in ending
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
            assert delay or one.proxy is not other.proxy


def check_requests(call, calls):
    if "sent" in call:
        names = {name for it in call["sent"] for name in it}
        assert [{n: it.headers[n] for n in names & {*it.headers}} for it in calls] == call["sent"]
    for it in calls:
        assert "timeoutMs" not in call or "grpc-timeout" in it.headers
        # Python asks for a lost HTTP status with zeros.
        for message in filter(any, it.requests.whole):
            if it.method == "Solve":
                assert len(message) < 1 << 20
            elif it.method in ("Trace", "TraceDecimal", "TraceVariant", "Review"):
                assert getattr(pb, f"{it.method}Request").FromString(message).batch_size == 1000


def check_call(stage, driver, call, answer):
    if call["method"] == "Close":
        run = Run(stage, driver, call)
        assert (run.lines, run.retries, run.ending) == (["left 0"], [], "end")
        until(lambda: not any(it.is_open for proxy in stage.proxies for it in proxy.connections))
        return
    if "before" in call:
        stage.do(call["before"])
    expected, first = answer(call), len(stage.calls)
    for _ in range(call.get("times", 1)):
        before = len(stage.calls)
        run = Run(stage, driver, call)
        check_ending(call, run.ending)
        check_lines(call, run.lines, expected)
        check_retries(call, run.retries, stage.calls[before:])
        check_requests(call, stage.calls[before:])
        least, most = call.get("seconds", [0, TIMEOUT])
        assert least <= run.seconds <= most
        assert run.stall <= call.get("stall", TIMEOUT)
        assert run.asked == call.get("asked", run.asked)
    assert len(stage.calls) == call.get("attempts", len(stage.calls))
    shares = Counter(it.proxy for it in stage.calls[first:])
    assert min(shares[it] for it in stage.proxies) >= call.get("spread", 0)
    if "stall" in call or "spread" in call:
        print(f"stall {run.stall:.2f} s, shares {[*shares.values()]}")
    if "cancelled" in call:
        until(lambda: stage.calls[-1].has_ended)
    if "logged" in call:
        stage.servers[0].process.err.expect(call["logged"])


@pytest.mark.parametrize("language", drivers.LANGUAGES)
@pytest.mark.parametrize("scenario", SCENARIOS)
def test_scenario(spawn, staged, answer, scenario, language):
    if language in scenario.get("except", []):
        pytest.skip("it has no meaning in this language")
    stage, command = staged(scenario), drivers.command(language)
    if language == "java" and "proxied" in scenario:
        port = stage.env["https_proxy"].rpartition(":")[2]
        command[1:1] = [
            "-Dhttps.proxyHost=127.0.0.1",
            f"-Dhttps.proxyPort={port}",
            "-Dhttp.nonProxyHosts=",
        ]
    if language == "java" and "named" in scenario:
        # Otherwise the JVM keeps a name's addresses for 30 s.
        command.insert(1, "-Dsun.net.inetaddr.ttl=0")
    driver = spawn([*stage.wrapper, *command], stdin=subprocess.PIPE, env=stage.env)
    send(driver, stage.settings)
    greeting = driver.out.next()
    assert re.match(
        f"refused .*{scenario['refused']}" if "refused" in scenario else "ready", greeting
    )
    assert "secret" not in greeting
    for call in scenario.get("calls", []):
        check_call(stage, driver, call, answer)
    driver.stdin.close()
    assert (driver.finish(), driver.err.all) == (0, [])
    stage.check_nothing_else_was_called()


# The command line has no channel and no function, and takes its token from a line of a file.
FILES = {"ca": "--tls-ca", "cert": "--tls-cert", "key": "--tls-key", "token": "--token-file"}
FOR_THE_COMMAND_LINE = {
    name: it
    for name, it in TOPICS["Connecting"].items()
    if not (
        {"faults", "slow", "wrap", "askToken"} & {*it, *it.get("client", {})}
        or "line break" in name
    )
}


@pytest.mark.parametrize("name", FOR_THE_COMMAND_LINE)
def test_the_command_line_connects_as_the_packages_do(spawn, staged, tmp_path, name):
    stage = staged(scenario := FOR_THE_COMMAND_LINE[name])
    command = [BINARY, "predict", "1", "5", "233", "7"]
    for key, it in stage.settings.items():
        if key in FILES:
            (tmp_path / key).write_text(it)
            command += [FILES[key], tmp_path / key]
        elif key == "headers":
            command += [f"--request-header={name}: {value}" for name, value in it.items()]
        else:
            command += [{"address": "--server", "serverName": "--tls-server-name"}[key], it]
    process = spawn([*stage.wrapper, *command], env=stage.env)
    status, errors = process.finish(), " ".join(process.err.all)
    stage.check_nothing_else_was_called()
    assert "secret" not in errors
    if "refused" in scenario:
        assert status == 2
        assert scenario["refused"] in errors
    elif "error" in (call := scenario["calls"][0]):
        assert status == 1
        assert " " not in call["error"] or call["error"].split()[1] in errors
    else:
        assert "wins 234 to 12" in process.out.all[0]
        check_requests(call, stage.calls)


def test_the_command_line_goes_on_at_another_replica_with_a_rotated_token(staged, tmp_path):
    stage = staged({"replicas": 2, "server": ["--token-file", "$tokens"]})
    (game := tmp_path / "game").write_text("\n".join(map(str, nums := numbers(400_000))))
    command = [BINARY, "trace", "--json", "--file", game, "--token-file", stage.tokens]
    command += ["--server", ",".join(it.address for it in stage.servers)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        # Its pipe is full, so it cannot reach the end meanwhile.
        first = process.stdout.readline()
        streaming = stage.streaming()
        (other,) = (it for it in stage.servers if it is not streaming)
        stage.rotate_token()
        other.process.err.expect("reloaded")
        streaming.process.stop()
        lines = [first, *process.stdout]
        assert process.wait(TIMEOUT) == 0, process.stderr.read()
    assert other.started("Trace") == 1
    plies = [it["ply"] for it in map(json.loads, lines) if "ply" in it]
    assert plies == list(range(1, len(nums) + 1))
