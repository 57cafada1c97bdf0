"""The TypeScript package in Chromium, where it speaks Connect over `fetch`."""

import subprocess

import pytest

from documented import ROOT
from support import TIMEOUT, Server, Valve, numbers

NUMS = numbers(25_000)
ESBUILD = ROOT / "tests/integration/connect-es/node_modules/.bin/esbuild"
PAGE = ROOT / "clients/typescript/test/page.js"


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_a_page_of_another_site_calls_and_resumes(spawn, server, site, credentials, scheme):
    script = subprocess.check_output([ESBUILD, "--bundle", "--format=esm", PAGE])
    flags = ["--cors-origin", site.origin, "--token-file", credentials["tokens"]]
    if scheme == "https":
        flags += ["--tls-cert", credentials["cert"], "--tls-key", credentials["key"]]
    with Valve(Server(spawn, flags=flags).address, limit=100_000) as valve:
        token = credentials["tokens"].read_text().strip()
        site.open(script, address=f"{scheme}://{valve.address}", token=token, nums=NUMS)
        assert valve.spent.wait(TIMEOUT)
        valve.limit = float("inf")
        valve.cut()
        results = site.next()

    moves = server.moves(NUMS)
    margin = moves[-1].player_one_score - moves[-1].player_two_score
    assert set(results.pop("retries")) == {"Trace"}
    assert results == {
        "trace": [move.index for move in moves],
        "predict": str(2**53 + 1),
        "overflow": "SCORE_OVERFLOW",
        "solve": str(margin) if scheme == "https" else "UNSUPPORTED_PROTOCOL",
        "export": len(NUMS) - 1,
    }
