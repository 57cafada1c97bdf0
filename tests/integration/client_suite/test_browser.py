"""The TypeScript package in Chromium, where it speaks Connect over `fetch`."""

import json
import os
import queue
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from documented import ROOT
from support import TIMEOUT, Server, Valve, numbers

NUMS = numbers(25_000)
CHROMIUM = """chromium --headless --disable-gpu --disable-quic --no-first-run --disable-sync
    --disable-background-networking --disable-component-update --ignore-certificate-errors"""


@pytest.fixture
def site():
    """Serves the bundled page and `site.settings`, and takes the page's results."""
    esbuild = ROOT / "tests/integration/connect-es/node_modules/.bin/esbuild"
    page = ROOT / "clients/typescript/test/page.js"
    script = subprocess.check_output([esbuild, "--bundle", "--format=esm", page])

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            kind, body = {
                "/page.js": ("text/javascript", script),
                "/settings": ("application/json", json.dumps(site.settings).encode()),
            }.get(self.path, ("text/html", b"<script type=module src=page.js></script>"))
            self.send_response(200)
            self.send_header("content-type", kind)
            self.end_headers()
            self.wfile.write(body)

        def do_POST(self):
            site.results.put(json.loads(self.rfile.read(int(self.headers["content-length"]))))

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as site:
        site.origin, site.results = f"http://127.0.0.1:{site.server_port}", queue.SimpleQueue()
        threading.Thread(target=site.serve_forever, daemon=True).start()
        yield site
        site.shutdown()


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_a_page_of_another_site_calls_and_resumes(
    spawn, server, site, credentials, tmp_path, scheme
):
    flags = ["--cors-origin", site.origin, "--token-file", credentials["tokens"]]
    if scheme == "https":
        flags += ["--tls-cert", credentials["cert"], "--tls-key", credentials["key"]]
    with Valve(Server(spawn, flags=flags).address, limit=100_000) as valve:
        token = credentials["tokens"].read_text().strip()
        site.settings = {"address": f"{scheme}://{valve.address}", "token": token, "nums": NUMS}
        as_root = ["--no-sandbox"] * (os.geteuid() == 0)
        browser = spawn([*CHROMIUM.split(), *as_root, f"--user-data-dir={tmp_path}", site.origin])
        assert valve.spent.wait(TIMEOUT)
        valve.limit = float("inf")
        valve.cut()
        results = site.results.get(timeout=TIMEOUT)
        browser.terminate()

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
