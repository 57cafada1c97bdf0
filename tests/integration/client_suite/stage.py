"""A scenario's servers and proxies, and what happens to them. scenarios.yaml has the keys."""

import os
import select
import signal
import socket
import threading
from itertools import chain, repeat
from socketserver import UDPServer
from string import Template

import grpc
import pytest

from documented import ROOT
from gameanalyzer.v1 import game_analyzer_pb2 as pb
from gameanalyzer.v1.game_analyzer_pb2_grpc import GameAnalyzerStub
from proxies import NGINX_CONFIG, run_nginx
from proxy import Proxy
from support import TIMEOUT, Server, address_of, listener, start_haproxy, until

NAME = "games.test"
TXT = 16


class NameServer(UDPServer):
    """It knows no name, and notes the type of each query."""

    def __init__(self, host):
        self.types = []
        super().__init__((host, 53), None)

    def finish_request(self, request, client):
        query, sock = request
        end = query.index(0, 12) + 5
        self.types.append(int.from_bytes(query[end - 4 : end - 2]))
        sock.sendto(query[:2] + b"\x81\x83\x00\x01" + bytes(6) + query[12:end], client)


class Stage:
    """The client has its `settings`, and is started with `env`, after the words of `wrapper`."""

    def __init__(self, spawn, stack, credentials, folder, scenario):
        self.spawn, self.stack, self.folder = spawn, stack, folder
        if "[::1]" in str(scenario):
            try:
                socket.create_server(("::1", 0), family=socket.AF_INET6).close()
            except OSError:
                pytest.skip("this machine has no IPv6 loopback")
        with listener() as sock:
            self.port = sock.getsockname()[1]
        self.tokens = folder / "tokens"
        self.tokens.write_text(credentials["tokens"].read_text())
        names = {"socket": folder / "a #%.sock", "port": self.port}
        files = credentials | names | {"tokens": self.tokens}
        self.flags = [Template(flag).substitute(files) for flag in scenario.get("server", [])]
        self.servers = [Server(spawn, flags=self.flags) for _ in range(scenario.get("replicas", 1))]
        self.wrapper, self.calls = [], []
        self._start_proxies(scenario)

        names |= {key: path.read_text() for key, path in credentials.items()}
        names["address"] = self._front(scenario) or ",".join(it.address for it in self.proxies)
        names["server"] = ",".join(it.address for it in self.servers)
        names["silent"] = address_of(stack.enter_context(listener()))
        self.settings = {
            key: Template(it).substitute(names) if isinstance(it, str) else it
            for key, it in ({"address": "$address"} | scenario.get("client", {})).items()
        }
        self.env = {key: it for key, it in os.environ.items() if not key.lower().endswith("_proxy")}
        # grpcio's own log is not the package's.
        self.env |= {"GAME_ANALYZER_TOKEN_FILE": credentials["tokens"], "GRPC_VERBOSITY": "NONE"}
        self._http_proxy, self._dns = stack.enter_context(listener()), None
        if "proxied" in scenario:
            names = ["http_proxy", "https_proxy", "HTTPS_PROXY", "grpc_proxy"]
            self.env |= dict.fromkeys(names, f"http://{address_of(self._http_proxy)}")
        if "named" in scenario:
            self._give_names(scenario["named"])

    def _start_proxies(self, scenario):
        faults = []
        for it in scenario.get("faults", []):
            it = dict(it) if isinstance(it, dict) else it
            faults += [it] * (it.pop("times", 1) if isinstance(it, dict) else 1)
        faults = chain(faults[:-1], repeat(faults[-2])) if "forever" in faults else iter(faults)
        self.proxies = []
        for number, server in enumerate(self.servers, 1):
            sock = socket.create_server((f"127.0.0.{number}", self.port * ("named" in scenario)))
            proxy = Proxy(server.address, faults, self.calls, sock)
            self.proxies.append(self.stack.enter_context(proxy))

    def _front(self, scenario):
        """Starts the proxy of `deploy/` that the scenario adds a rule to. Gives its address."""
        replicas = [self.servers[0].address] * 2
        if rule := scenario.get("nginx"):
            text = NGINX_CONFIG.replace("client_max_body_size 0;", rule)
            return run_nginx(self.spawn, self.stack, *replicas, text).address
        if rule := scenario.get("haproxy"):
            text, config = (ROOT / "deploy/haproxy.cfg").read_text(), self.folder / "haproxy.cfg"
            config.write_text(text.replace("frontend grpc\n", f"frontend grpc\n{rule}\n"))
            return start_haproxy(self.spawn, *replicas, config=config).address
        return None

    def _give_names(self, numbers):
        """The client gets its own /etc/hosts, and a DNS server on loopback."""
        host = f"127.53.{self.port // 256}.{self.port % 256}"
        try:
            self._dns = self.stack.enter_context(NameServer(host))
        except PermissionError:
            pytest.skip("it needs root")
        threading.Thread(target=self._dns.serve_forever, args=[0.05], daemon=True).start()
        self.stack.callback(self._dns.shutdown)
        (self.folder / "resolv.conf").write_text(f"nameserver {host}\n")
        self.name(numbers)
        script = 'for it in hosts resolv.conf; do mount --bind "$0/$it" "/etc/$it"; done; exec "$@"'
        self.wrapper = ["unshare", "--map-root-user", "--mount", "sh", "-ec", script, self.folder]

    def name(self, numbers):
        lines = [f"127.0.0.{number} {NAME}\n" for number in numbers]
        (self.folder / "hosts").write_text("".join(["127.0.0.1 localhost\n", *lines]))

    def check_nothing_else_was_called(self):
        assert select.select([self._http_proxy], [], [], 0)[0] == []
        assert not (self._dns and TXT in self._dns.types)

    def streaming(self):
        """The server that has had the most traces."""
        running = [it for it in self.servers if it.process.poll() is None]
        return max(running, key=lambda it: it.started("Trace"))

    def rotate_token(self):
        (self.folder / "new").write_text("the-next-token\n")
        (self.folder / "new").rename(self.tokens)

    def do(self, event, down_for=0):
        match event:
            case "kill":
                self.streaming().process.stop()
            case "freeze":
                self.streaming().process.send_signal(signal.SIGSTOP)
            case "restart":
                (server := self.streaming()).process.stop()
                threading.Timer(down_for, Server, [self.spawn, server.address, self.flags]).start()
            case "start":
                Server(self.spawn, f"127.0.0.1:{self.port}")
            case "rotate":
                self.rotate_token()
                self.do("restart")
            case "move":
                self.name([2])
                self.do("kill")
            case "evict":
                with grpc.insecure_channel(self.servers[0].address) as channel:
                    request = pb.PredictRequest(nums=[0] * 1_650_000)
                    GameAnalyzerStub(channel).Predict(request, timeout=TIMEOUT)
                assert self.servers[0].count("game_analyzer_evictions_total") == 1
            case "await upload":
                until(lambda: self.calls and self.calls[-1].requests.whole)
            case _:
                raise ValueError(event)
