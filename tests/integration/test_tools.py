"""The server as standard tools see it."""

import json
import os
import re
import socket
import subprocess
from urllib.request import ProxyHandler, build_opener

import kubernetes_validate
import pytest
import yaml

from documented import ROOT
from support import BINARY, TIMEOUT

DEPLOYMENT, SERVICE = yaml.safe_load_all((ROOT / "deploy/kubernetes.yaml").read_text())
POD = DEPLOYMENT["spec"]["template"]["spec"]
[CONTAINER] = POD["containers"]
POD_ENV = {variable["name"]: variable["value"] for variable in CONTAINER["env"]}
LAST_STAGE = (ROOT / "deploy/Dockerfile").read_text().replace("\\\n", "").split("\nFROM ")[-1]
IMAGE_ENV = dict(re.findall(r"^ENV (\w+)=(.*)", LAST_STAGE, re.M))


def run(*command, stdin=""):
    return subprocess.run(command, input=stdin, capture_output=True, text=True, timeout=TIMEOUT)


def grpcurl(server, method, **request):
    name = f"gameanalyzer.v1.GameAnalyzer/{method}"
    return run("grpcurl", "-plaintext", "-d", json.dumps(request), server.address, name)


def messages(result):
    assert result.returncode == 0, result.stderr
    return json.loads("[" + result.stdout.replace("}\n{", "},{") + "]")


def scores(message):
    return message["playerOneScore"], message["playerTwoScore"]


def test_grpcurl_predicts_through_reflection(server):
    [response] = messages(grpcurl(server, "Predict", nums=[1, 5, 2]))
    assert response["prediction"]["winner"] == "PLAYER_TWO"
    assert scores(response["prediction"]) == ("3", "5")


def test_grpcurl_streams_through_reflection(server):
    responses = messages(grpcurl(server, "Trace", nums=[1, 5, 233, 7]))
    assert [[move["ply"] for move in r["moves"]] for r in responses] == [[1], [2], [3], [4]]
    assert scores(responses[0]["prediction"]) == ("234", "12")
    assert scores(responses[-1]["moves"][0]) == ("234", "12")


def test_promtool_accepts_the_metrics(server):
    messages(grpcurl(server, "Predict", nums=[1, 5, 2]))
    messages(grpcurl(server, "Trace", nums=[1, 5, 233, 7]))
    assert "SCORE_OVERFLOW" in grpcurl(server, "Predict", nums=[str(2**63 - 1), 1]).stderr
    assert "INVALID_BATCH_SIZE" in grpcurl(server, "Trace", nums=[1], batch_size=-1).stderr
    assert server.count("grpc_server_handled_total", 'grpc_code="InvalidArgument"') == 1
    assert server.count("game_analyzer_moves_streamed_total") == 4

    result = run("promtool", "check", "metrics", stdin=server.metrics())
    assert result.returncode == 0, result.stdout + result.stderr


def test_the_kubernetes_manifest_is_valid_and_fits_the_server():
    for resource in [DEPLOYMENT, SERVICE]:
        kubernetes_validate.validate(resource, "1.34", strict=True)

    usage = run(BINARY, "serve", "--help").stdout
    assert [name for name in POD_ENV if f"{name}=" not in usage] == []

    assert "GAME_ANALYZER_MAX_CONNECTION_AGE" in POD_ENV

    grace = int(POD_ENV["GAME_ANALYZER_SHUTDOWN_GRACE"].removesuffix("s"))
    pause = CONTAINER["lifecycle"]["preStop"]["sleep"]["seconds"]
    assert POD["terminationGracePeriodSeconds"] > pause + grace
    liveness = CONTAINER["livenessProbe"]
    assert liveness["periodSeconds"] * (liveness["failureThreshold"] - 1) > grace


def test_the_pods_memory_covers_its_budget_and_its_cores():
    limits, requests = (CONTAINER["resources"][kind] for kind in ["limits", "requests"])
    budget = 1024 * int(POD_ENV["GAME_ANALYZER_MEMORY_BUDGET"].removesuffix("GiB"))
    # A core has two compute slots, and each may hold a zstd window of 8 MiB.
    needed = budget * 5 // 4 + 16 * int(limits["cpu"]) + 64
    assert limits["memory"] == requests["memory"] == f"{needed}Mi"


def test_the_declared_ports_are_those_that_are_listened_on():
    assert re.findall(r"^EXPOSE (\d+)", LAST_STAGE, re.M) == [IMAGE_ENV["GAME_ANALYZER_LISTEN"][1:]]
    ports = {port["name"]: port["containerPort"] for port in CONTAINER["ports"]}
    assert POD_ENV["GAME_ANALYZER_LISTEN"] == f":{ports['grpc']}"
    assert POD_ENV["GAME_ANALYZER_METRICS_LISTEN"] == f":{ports['metrics']}"
    for probe in ["readinessProbe", "livenessProbe"]:
        assert CONTAINER[probe]["grpc"]["port"] == ports["grpc"]


@pytest.mark.parametrize("host", ["127.0.0.1", "[::1]"])
@pytest.mark.parametrize("env", [IMAGE_ENV, IMAGE_ENV | POD_ENV], ids=["image", "pod"])
def test_a_server_with_these_settings_answers_probes(spawn, env, host):
    if host == "[::1]":
        try:
            socket.create_server(("::1", 0), family=socket.AF_INET6).close()
        except OSError:
            pytest.skip("this machine has no IPv6")
    any_port = {name: re.sub(r":\d+$", ":0", value) for name, value in env.items()}
    log = spawn([BINARY, "serve"], env=os.environ | any_port).err
    if "GAME_ANALYZER_METRICS_LISTEN" in env:
        port = log.expect(r"metrics at http://\S*:(\d+)/metrics")[1]
        url = f"http://{host}:{port}/metrics"
        with build_opener(ProxyHandler({})).open(url, timeout=TIMEOUT) as reply:
            assert b"game_analyzer_memory_budget_bytes" in reply.read()
    port = log.expect(r'listening on [^\s"]*:(\d+)')[1]
    assert run(BINARY, "health", "--server", f"{host}:{port}").stdout == "SERVING\n"
