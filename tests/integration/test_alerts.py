"""deploy/alerts.yaml fires when it should, on series that the server really has."""

import re
import threading

import grpc
import pytest
import yaml

from documented import ROOT
from gameanalyzer.v1 import game_analyzer_pb2 as pb
from gameanalyzer.v1.game_analyzer_pb2_grpc import GameAnalyzerStub
from support import TIMEOUT, Server, until

CASES = ROOT / "tests/integration/alert_cases.yaml"
[GROUP] = yaml.safe_load((ROOT / "deploy/alerts.yaml").read_text())["groups"]
RULES = {rule["alert"]: rule for rule in GROUP["rules"]}
# Prometheus adds these to what it scrapes.
TARGET = {"job": "game-analyzer", "instance": "replica"}


def labels(text):
    pairs = [re.fullmatch(r'\s*(\w+)="(.*)"\s*', pair) for pair in text.split(",") if pair]
    assert all(pairs), f"only plain matchers can be checked: {text}"
    return {pair[1]: pair[2] for pair in pairs}


def series_after_failures(spawn):
    """A code has a series only once a call has ended with it."""
    server = Server(spawn, flags=["--memory-budget", "16MiB", "--max-wait", "0s"])
    done = threading.Event()

    def hold_memory():
        yield pb.SolveRequest(nums=[0] * 700_000)
        done.wait(TIMEOUT)

    with grpc.insecure_channel(server.address) as channel:
        predict = channel.unary_unary("/gameanalyzer.v1.GameAnalyzer/Predict")
        holder = GameAnalyzerStub(channel).Solve(hold_memory(), timeout=TIMEOUT)
        until(lambda: server.count("game_analyzer_memory_budget_used_bytes") > 10e6)
        for request in [b"\xff", pb.PredictRequest(nums=[1] * 240_000).SerializeToString()]:
            with pytest.raises(grpc.RpcError):
                predict(request, timeout=TIMEOUT)
        done.set()
        list(holder)
    until(lambda: server.count("grpc_server_handled_total") == 3)
    found = re.findall(r"^(\w+)(?:\{(.*)\})? ", server.metrics(), re.M)
    return [(name, labels(text) | TARGET) for name, text in [*found, ("up", "")]]


def test_the_cases_pass(spawn):
    promtool = spawn(["promtool", "test", "rules", CASES])
    assert promtool.finish() == 0, "\n".join(promtool.out.all + promtool.err.all)


def test_each_alert_has_a_case_that_fires_and_one_that_does_not():
    tests = yaml.safe_load(CASES.read_text())["tests"]
    cases = [case for test in tests for case in test["alert_rule_test"]]
    covered = {(case["alertname"], bool(case.get("exp_alerts"))) for case in cases}
    assert covered == {(alert, fires) for alert in RULES for fires in [True, False]}


@pytest.mark.parametrize("alert", RULES)
def test_the_server_has_the_series_of(spawn, alert):
    expr, summary = RULES[alert]["expr"], RULES[alert]["annotations"]["summary"]
    selectors = re.findall(r"(\w+)\{(.*?)\}", expr, re.S)
    assert selectors
    assert not re.search(r"\b(grpc_server|game_analyzer)_\w+\b(?!\{)", expr), "name the job"
    named = set(re.findall(r"\$labels\.(\w+)", summary))
    named.update(*(by.split(", ") for by in re.findall(r"by \((.*?)\)", expr)))

    served = series_after_failures(spawn)
    for metric, matchers in selectors:
        wanted = labels(matchers).items()
        found = [has for name, has in served if name == metric and has.items() >= wanted]
        assert found, f"the server has no {metric}{{{matchers}}}"
        assert named <= found[0].keys()
