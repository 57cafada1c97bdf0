import subprocess
from contextlib import ExitStack
from functools import partial

import pytest
from browser import Site

from proxies import run_nginx
from support import Process, Server, start_redis


@pytest.fixture
def spawn():
    """Starts processes, and kills them when the test ends."""
    started = []

    def start(command, **options):
        started.append(Process(command, **options))
        return started[-1]

    yield start
    for process in reversed(started):
        process.stop()


@pytest.fixture
def server(spawn):
    return Server(spawn)


@pytest.fixture(scope="session")
def shared_server():
    server = Server(Process)
    yield server
    server.process.stop()


@pytest.fixture(scope="session")
def credentials(tmp_path_factory):
    """Files: a certificate that is its own authority and serves both ends, its key, and a token."""
    folder = tmp_path_factory.mktemp("credentials")
    command = """openssl req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN=a
        -addext subjectAltName=DNS:localhost,DNS:games.test,IP:127.0.0.1
        -addext basicConstraints=CA:FALSE"""
    subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
    (folder / "tokens").write_text("a-token-for-tests\n")
    return {name: folder / name for name in ["cert", "key", "tokens"]}


@pytest.fixture
def start_nginx(spawn):
    with ExitStack() as stack:
        yield partial(run_nginx, spawn, stack)


@pytest.fixture
def site(spawn, tmp_path):
    with Site(spawn, tmp_path / "profile") as site:
        yield site
        site.stop()


@pytest.fixture
def redis_url(spawn, tmp_path):
    return start_redis(spawn, tmp_path)
