"""What the tests of HAProxy and nginx share."""

import os
import re
import shutil
import tempfile
from pathlib import Path
from types import SimpleNamespace

import grpc

from documented import ROOT
from gameanalyzer.v1 import game_analyzer_pb2 as pb
from gameanalyzer.v1.game_analyzer_pb2_grpc import GameAnalyzerStub
from support import address_of, listener, numbers, until

NUMS = numbers(1_000_000)
NGINX_CONFIG = (ROOT / "deploy/nginx.conf").read_text()
NOBODY = 65534
# A fixed window keeps an unread stream open, and no retry hides a failure.
OPTIONS = [("grpc.http2.bdp_probe", 0), ("grpc.enable_retries", 0)]


def run_nginx(spawn, stack, first, second, text=NGINX_CONFIG):
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    command = [os.environ.get("NGINX_BIN", "nginx"), "-e", "stderr", "-p", folder]
    if os.getuid() == 0:
        shutil.chown(folder, NOBODY)
        command[:0] = ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]
    with listener() as http2, listener() as http1:
        address, web = address_of(http2), address_of(http1)
        ports = {"50051": address, "8080": web, "50061": first, "50062": second}
        config = folder / "nginx.conf"
        config.write_text(re.sub(r"127\.0\.0\.1:(\d+)", lambda port: ports[port[1]], text))
        config.chmod(0o644)
        # nginx takes over the sockets that its variable lists, so no port is ever free.
        http2.setblocking(False)
        http1.setblocking(False)
        fds = [http2.fileno(), http1.fileno()]
        env = os.environ | {"NGINX": "".join(f"{fd};" for fd in fds)}
        process = spawn([*command, "-c", config], env=env, pass_fds=fds)
    # SIGKILL would leave the workers running.
    stack.callback(process.finish)
    stack.callback(process.terminate)
    channel = stack.enter_context(grpc.insecure_channel(address, OPTIONS))
    until(lambda: process.poll() is not None or (folder / "nginx.pid").exists())
    assert process.poll() is None, (process.finish(), process.err.all)
    stub, log = GameAnalyzerStub(channel), folder / "access.log"
    return SimpleNamespace(address=address, channel=channel, stub=stub, web=web, log=log)


def predict(stub, times):
    for _ in range(times):
        assert stub.Predict(pb.PredictRequest(nums=[1, 5, 2]), timeout=10).prediction.margin == -2


def serving_and_idle(replicas):
    serving, idle = sorted(replicas, key=lambda replica: -replica.started("Trace"))
    assert (serving.started("Trace"), idle.started("Trace")) == (1, 0)
    return serving, idle
