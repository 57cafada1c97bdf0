"""/openapi.json is valid, is true of the server, and gives a working client."""

import json
import subprocess
import sys
from urllib.request import ProxyHandler, build_opener

import jsonschema
import pytest
from openapi_spec_validator import OpenAPIV31SpecValidator
from test_http import OVER_HTTP2, SERVICE, STREAMS, run

from gameanalyzer.v1 import game_analyzer_pb2 as pb
from support import TIMEOUT

CHECKS = [
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_headers_conformance",
    "response_schema_conformance",
    "unsupported_method",
]
CALLER = """
import sys
from client import Client
from client.api.default import predict
from client.models import PredictRequest
client = Client(sys.argv[1], httpx_args={"trust_env": False})
print(predict.sync(client=client, body=PredictRequest(nums=[1, 5, 2])).prediction.margin)
print(predict.sync(client=client, body=PredictRequest(nums=[2**63 - 1, 1])).details[0].debug.reason)
"""


@pytest.fixture
def url(shared_server):
    return f"http://{shared_server.address}"


@pytest.fixture
def description(url):
    with build_opener(ProxyHandler({})).open(f"{url}/openapi.json", timeout=TIMEOUT) as reply:
        return json.load(reply)


def test_it_is_valid_and_has_every_rpc_with_its_comments(description):
    OpenAPIV31SpecValidator(description).validate()
    rpcs = pb.DESCRIPTOR.services_by_name["GameAnalyzer"].methods_by_name
    assert set(description["paths"]) == {f"/{SERVICE}/{name}" for name in rpcs}
    assert all(path["post"]["description"] for path in description["paths"].values())
    schemas = description["components"]["schemas"]
    assert schemas["Move"]["properties"]["ply"]["description"].startswith("1 for the first move")
    assert "`GRADE_BEST`: Loses no points." in schemas["Grade"]["description"]
    assert "| TOO_MANY_MOVES " in description["info"]["description"]


def test_each_line_of_a_stream_fits_it(description, url):
    """schemathesis does not look into lines."""
    for method, fields in OVER_HTTP2:
        path = f"/{SERVICE}/{method}"
        curl = ["curl", "--fail", "--noproxy", "*", "--json", "@-", url + path]
        result = run(*curl, stdin=json.dumps(fields).encode())
        if method in STREAMS and result.returncode == 0:
            content = description["paths"][path]["post"]["responses"]["200"]["content"]
            schema = content["application/x-ndjson"]["schema"] | {
                "components": description["components"]
            }
            for line in result.stdout.splitlines():
                jsonschema.validate(json.loads(line), schema)


def test_schemathesis_finds_no_fault(url, tmp_path):
    flags = ["--checks", ",".join(CHECKS), "--seed", "1", "--max-examples", "30", "--no-color"]
    command = ["schemathesis", "run", f"{url}/openapi.json", *flags]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=300)
    assert result.returncode == 0, result.stdout
    assert "Tested: 21" in result.stdout


def test_a_generated_client_makes_calls(description, url, tmp_path):
    (tmp_path / "openapi.json").write_text(json.dumps(description))
    flags = ["--path", "openapi.json", "--meta", "none", "--output-path", "client"]
    subprocess.run(["openapi-python-client", "generate", *flags], cwd=tmp_path, check=True)
    output = subprocess.check_output([sys.executable, "-c", CALLER, url], cwd=tmp_path, text=True)
    assert output == "-2\nSCORE_OVERFLOW\n"
