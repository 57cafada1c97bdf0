from contextlib import ExitStack

import pytest
from hypothesis import settings

import gameanalyzer as ga
from backends import Blocking

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=60)
settings.load_profile("seeded")

CLIENTS = {"Client": ga.Client, "AsyncClient": Blocking}


@pytest.fixture(scope="module", params=["local", *CLIENTS])
def backend(request, shared_server):
    """The module's functions, or a client that has the same."""
    if request.param == "local":
        yield ga
    else:
        with CLIENTS[request.param](shared_server.address) as client:
            yield client


@pytest.fixture(params=CLIENTS)
def connect(request):
    """Makes clients of one kind, and closes them when the test ends."""
    with ExitStack() as stack:
        yield lambda *args, **options: stack.enter_context(CLIENTS[request.param](*args, **options))
