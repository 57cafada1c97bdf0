"""Processes to test against, and ways to watch them."""

import os
import queue
import random
import re
import socket
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from urllib.request import ProxyHandler, build_opener

import grpc

from documented import ROOT
from gameanalyzer.v1 import game_analyzer_pb2 as pb
from gameanalyzer.v1.game_analyzer_pb2_grpc import GameAnalyzerStub

BINARY = os.environ["GAME_ANALYZER_BIN"]
TIMEOUT = 60
GRACE = ["--shutdown-grace", f"{TIMEOUT}s"]


class Lines:
    """Collects the lines of a pipe, so that a test can wait for one."""

    def __init__(self, pipe):
        self.all = []
        self._unread = queue.SimpleQueue()
        self.reader = threading.Thread(target=self._read, args=[pipe], daemon=True)
        self.reader.start()

    def _read(self, pipe):
        with pipe:
            for line in pipe:
                self.all.append(line.rstrip("\n"))
                self._unread.put(line)
        self._unread.put(None)

    def next(self):
        line = self._unread.get(timeout=TIMEOUT)
        assert line, f"the pipe closed after {self.all[-5:]}"
        return line.rstrip("\n")

    def expect(self, pattern):
        """Skips to the next line that matches."""
        deadline = time.monotonic() + TIMEOUT
        while line := self._unread.get(timeout=max(0, deadline - time.monotonic())):
            if found := re.search(pattern, line):
                return found
        raise AssertionError(f"no line matches {pattern}; the last were {self.all[-5:]}")


class Process(subprocess.Popen):
    def __init__(self, command, stdin=subprocess.DEVNULL, **options):
        pipe = subprocess.PIPE
        super().__init__(command, stdin=stdin, stdout=pipe, stderr=pipe, text=True, **options)
        self.out, self.err = Lines(self.stdout), Lines(self.stderr)

    def finish(self):
        """Waits for the exit status and for all of the output."""
        status = self.wait(TIMEOUT)
        self.out.reader.join(TIMEOUT)
        self.err.reader.join(TIMEOUT)
        return status

    def stop(self):
        self.kill()
        return self.finish()


class Server:
    def __init__(self, spawn, address="127.0.0.1:0", flags=GRACE, program=(BINARY,)):
        self.process = spawn(
            [*program, "serve", "--listen", address, "--metrics-listen", "127.0.0.1:0", *flags]
        )
        self.metrics_url = self.process.err.expect(r"metrics at (http://\S+/metrics)")[1]
        self.address = self.process.err.expect(r"listening on ([\d.]+:\d+)")[1]

    def metrics(self):
        with build_opener(ProxyHandler({})).open(self.metrics_url, timeout=TIMEOUT) as reply:
            return reply.read().decode()

    def count(self, metric, label=""):
        lines = self.metrics().splitlines()
        return sum(float(x.split()[-1]) for x in lines if x.startswith(metric) and label in x)

    def started(self, method):
        return self.count("grpc_server_started_total", f'grpc_method="{method}"')

    def moves(self, nums):
        """The moves of an unbroken trace."""
        with grpc.insecure_channel(self.address) as channel:
            request = pb.TraceRequest(nums=nums, batch_size=1000)
            stream = GameAnalyzerStub(channel).Trace(request, timeout=TIMEOUT)
            moves = [move for response in stream for move in response.moves]
        assert [move.ply for move in moves] == list(range(1, len(nums) + 1))
        return moves


def start_haproxy(spawn, *addresses, config=ROOT / "deploy/haproxy.cfg"):
    with listener() as sock:
        env = os.environ | {"LISTEN": f"fd@{sock.fileno()}"}
        env |= {f"REPLICA_{n}": address for n, address in enumerate(addresses, 1)}
        args = ["haproxy", "-db", "-f", config]
        process = spawn(args, env=env, pass_fds=[sock.fileno()])
        process.address = address_of(sock)
    return process


def start_redis(spawn, folder, *options):
    with listener() as sock:
        address = address_of(sock)
    host, port = address.split(":")
    command = ["redis-server", "--bind", host, "--port", port, "--save", "", *options]
    spawn(command, cwd=folder).out.expect("Ready to accept connections")
    return f"redis://{address}"


def until(holds):
    deadline = time.monotonic() + TIMEOUT
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def numbers(count, bound=10**9):
    generator = random.Random(count)
    return [generator.randint(-bound, bound) for _ in range(count)]


def listener():
    return socket.create_server(("127.0.0.1", 0))


def address_of(sock):
    return "{}:{}".format(*sock.getsockname())


def side(move):
    return {pb.SIDE_LEFT: "left", pb.SIDE_RIGHT: "right"}[move.side]


class Valve:
    """A TCP proxy that passes only `limit` bytes of each connection's replies.

    It holds a stream mid-way, however fast its ends are, until the test breaks or opens it.
    """

    def __init__(self, target, limit):
        self.target, self.limit = target, limit
        self.spent, self.opened = threading.Event(), threading.Event()
        self._listener = listener()
        self._sockets = []
        self.address = address_of(self._listener)
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self):
        while True:
            try:
                client, _ = self._listener.accept()
            except OSError:
                return
            try:
                server = socket.create_connection(self.target.split(":"))
            except OSError:
                client.close()
                continue
            self._sockets += [client, server]
            for args in [(client, server, float("inf")), (server, client, self.limit)]:
                threading.Thread(target=self._copy, args=args, daemon=True).start()

    def _copy(self, source, sink, limit):
        try:
            while limit > 0 and (data := source.recv(min(limit, 65536))):
                sink.sendall(data)
                limit -= len(data)
        except OSError:
            pass  # The connection was cut.
        if limit == 0:
            self.spent.set()
            if self.opened.wait(TIMEOUT):
                self._copy(source, sink, float("inf"))
            return
        with suppress(OSError):
            sink.shutdown(socket.SHUT_WR)

    def cut(self):
        sockets, self._sockets = self._sockets, []
        for sock in sockets:
            with sock, suppress(OSError):
                sock.shutdown(socket.SHUT_RDWR)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()
        self.cut()


@contextmanager
def grpc_proxy(target, handle):
    """Answers each call with `handle(name, forward, context)`. `forward()` sends it to `target`."""

    class Handler(grpc.GenericRpcHandler):
        def service(self, details):
            def answer(requests, context):
                def forward():
                    return channel.stream_stream(details.method)(requests, timeout=TIMEOUT)

                return handle(details.method.split("/")[-1], forward, context)

            return grpc.stream_stream_rpc_method_handler(answer)

    proxy = grpc.server(ThreadPoolExecutor(4), handlers=[Handler()])
    port = proxy.add_insecure_port("127.0.0.1:0")
    with grpc.insecure_channel(target) as channel:
        proxy.start()
        try:
            yield f"127.0.0.1:{port}"
        finally:
            proxy.stop(None).wait()
