import shutil
from contextlib import ExitStack
from functools import cache

import pytest

from artifacts import VERSION, only
from support import Process, Server


@pytest.fixture
def spawn():
    """Starts processes, and kills them when the test ends."""

    def start(command, **options):
        stack.callback((process := Process(command, **options)).stop)
        return process

    with ExitStack() as stack:
        yield start


@pytest.fixture
def server(spawn):
    """The program of the archive for x86-64."""
    return Server(spawn)


@pytest.fixture(scope="session")
def unpacked(tmp_path_factory):
    """Gives the folder of a target's archive."""

    @cache
    def unpack(target):
        name, folder = f"game-analyzer-{VERSION}-{target}", tmp_path_factory.mktemp("archive")
        shutil.unpack_archive(only(f"{name}.*"), folder)
        return folder / name

    return unpack
