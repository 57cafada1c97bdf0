"""The server as standard tools see it."""

import json
import subprocess

import kubernetes_validate
import yaml

from documented import ROOT
from support import BINARY, TIMEOUT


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
    deployment, service = yaml.safe_load_all((ROOT / "deploy/kubernetes.yaml").read_text())
    for resource in [deployment, service]:
        kubernetes_validate.validate(resource, "1.34", strict=True)

    pod = deployment["spec"]["template"]["spec"]
    [container] = pod["containers"]
    env = {variable["name"]: variable["value"] for variable in container["env"]}
    usage = run(BINARY, "serve", "--help").stdout
    assert [name for name in env if f"{name}=" not in usage] == []

    assert "GAME_ANALYZER_MAX_CONNECTION_AGE" in env

    budget = 1024 * int(env["GAME_ANALYZER_MEMORY_BUDGET"].removesuffix("GiB"))
    assert container["resources"]["limits"]["memory"] == f"{budget * 5 // 4}Mi"

    grace = int(env["GAME_ANALYZER_SHUTDOWN_GRACE"].removesuffix("s"))
    pause = int(container["lifecycle"]["preStop"]["exec"]["command"][1])
    assert pod["terminationGracePeriodSeconds"] > pause + grace
    liveness = container["livenessProbe"]
    assert liveness["periodSeconds"] * (liveness["failureThreshold"] - 1) > grace
