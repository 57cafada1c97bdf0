import pytest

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


@pytest.fixture
def redis_url(spawn, tmp_path):
    return start_redis(spawn, tmp_path)
