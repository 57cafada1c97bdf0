"""Runs a script in Chromium, on a site of its own."""

import json
import os
import queue
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from support import TIMEOUT

CHROMIUM = """chromium --headless --disable-gpu --disable-quic --no-first-run --disable-sync
    --disable-background-networking --disable-component-update --ignore-certificate-errors"""


class Site(ThreadingHTTPServer):
    """The script finds its settings at /settings, and posts its results to any path."""

    def __init__(self, spawn, profile):
        super().__init__(("127.0.0.1", 0), Handler)
        self.origin = f"http://127.0.0.1:{self.server_port}"
        self.pages, self.results = {}, queue.SimpleQueue()
        self._spawn, self._profile, self._browser = spawn, profile, None
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def open(self, script, **settings):
        self.pages["/page.js"] = ("text/javascript", script)
        self.pages["/settings"] = ("application/json", json.dumps(settings).encode())
        flags = ["--no-sandbox"] * (os.geteuid() == 0) + [f"--user-data-dir={self._profile}"]
        self._browser = self._spawn([*CHROMIUM.split(), *flags, self.origin])

    def next(self):
        return self.results.get(timeout=TIMEOUT)

    def stop(self):
        if self._browser:
            self._browser.terminate()
        self.shutdown()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        page = ("text/html", b"<script type=module src=page.js></script>")
        kind, body = self.server.pages.get(self.path, page)
        self.send_response(200)
        self.send_header("content-type", kind)
        self.end_headers()
        self.wfile.write(body)

    def do_POST(self):
        self.server.results.put(json.loads(self.rfile.read(int(self.headers["content-length"]))))
        self.send_response(204)
        self.end_headers()
