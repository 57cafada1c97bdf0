"""Addresses, TLS, tokens and channels, and the ways in which Python programs share a client."""

import asyncio
import multiprocessing
import pickle
import sys
from concurrent.futures import ProcessPoolExecutor
from contextvars import ContextVar

import grpc
import numpy as np
import pytest

import gameanalyzer as ga
from support import BINARY, TIMEOUT, Server, address_of, listener, numbers, until

GAME = [1, 5, 233, 7]


def test_each_form_of_address(connect, spawn, server, tmp_path):
    socket = f"unix:{tmp_path}/analyzer.sock"
    spawn([BINARY, "serve", "--listen", socket]).err.expect("listening on")
    for address in [server.address, f"http://{server.address}/", socket]:
        assert connect(address).predict(GAME).margin == 222


def test_tls_with_a_client_certificate(connect, spawn, credentials):
    cert, key = credentials["cert"], credentials["key"]
    server = Server(spawn, flags=["--tls-cert", cert, "--tls-key", key, "--tls-client-ca", cert])
    paths = {"tls_ca": cert, "tls_cert": str(cert), "tls_key": key}
    pems = {"tls_ca": cert.read_bytes(), "tls_cert": cert.read_bytes(), "tls_key": key.read_bytes()}
    for address, options in [(server.address, paths), (f"https://{server.address}", pems)]:
        assert connect(address, **options).predict(GAME).margin == 222
    for options in [{}, {"tls_ca": cert}]:
        with pytest.raises(ga.GameAnalyzerError, match=r"^UNAVAILABLE"):
            connect(f"https://{server.address}", **options).predict(GAME)


def test_a_token_goes_with_every_kind_of_call(connect, spawn, credentials):
    server = Server(spawn, flags=["--token-file", credentials["tokens"]])
    right, wrong = (connect(server.address, token=it) for it in ["a-token-for-tests", "wrong"])
    long = np.array(numbers(500_000))
    assert right.solve(GAME).margin == right.trace(GAME).prediction.margin == 222
    for call, nums in [(wrong.predict, GAME), (wrong.trace, GAME), *[(wrong.solve, long)] * 50]:
        with pytest.raises(ga.GameAnalyzerError, match=r"^INVALID_TOKEN: "):
            call(nums)


def test_a_list_of_replicas_of_which_some_do_not_answer(connect, spawn):
    servers, nums, retries = [Server(spawn), Server(spawn)], numbers(400_000), []
    with listener() as silent:
        addresses = [address_of(silent), *(it.address for it in servers)]
        client = connect(addresses, on_retry=retries.append)
        until(lambda: client.predict(GAME) and all(it.started("Predict") for it in servers))
        for move, expected in zip(client.trace(nums), ga.trace(nums), strict=True):
            assert move == expected
            if move.ply == 10:
                max(servers, key=lambda it: it.started("Trace")).process.stop()
    assert [it.delay for it in retries] == [0]


def test_replicas_are_connected_in_a_process_that_makes_no_other_call(spawn, shared_server):
    address = f"{shared_server.address},localhost:{shared_server.address.split(':')[1]}"
    program = f"import gameanalyzer as ga; ga.Client('{address}').predict([1], timeout=4)"
    assert spawn([sys.executable, "-c", program]).finish() == 0


def test_streams_that_are_open_take_more_connections_and_those_that_are_dropped_do_not(server):
    with ga.Client(server.address) as client:
        for _ in range(250):
            client.trace(range(1001))
        assert server.count("game_analyzer_connections_open") == 1
        streams = [client.trace(range(1001)) for _ in range(129)]
        assert server.count("game_analyzer_connections_open") == 2
        assert {len(list(it)) for it in streams} == {1001}


def test_functions_run_in_the_callers_context_and_may_be_asynchronous(spawn, credentials):
    server = Server(spawn, flags=["--token-file", credentials["tokens"], "--log-level", "debug"])
    request_id = ContextVar("request_id")

    async def token():
        return "a-token-for-tests"

    async def call(client, name):
        request_id.set(name)
        return (await client.predict(GAME)).margin

    async def main():
        options = {"token": token, "headers": lambda: {"x-request-id": request_id.get()}}
        async with ga.AsyncClient(server.address, **options) as client:
            assert await asyncio.gather(call(client, "id-1"), call(client, "id-2")) == [222] * 2
        async with ga.AsyncClient(server.address, token=asyncio.Event().wait) as client:
            with pytest.raises(ga.GameAnalyzerError, match=r"^DEADLINE_EXCEEDED"):
                await client.predict(GAME, timeout=0.01)

    asyncio.run(main())
    assert {server.process.err.expect(r"id-\d")[0] for _ in range(2)} == {"id-1", "id-2"}


def test_an_asynchronous_client_serves_one_loop_after_another(server):
    async def call():
        return [move.value async for move in client.trace(GAME)], await client.predict(GAME)

    client = ga.AsyncClient(server.address)
    for _ in range(4):
        assert asyncio.run(call()) == (GAME, ga.predict(GAME))
    until(lambda: server.count("game_analyzer_connections_open") == 1)
    asyncio.run(client.close())
    until(lambda: server.count("game_analyzer_connections_open") == 0)


def test_a_client_is_pickled_as_its_settings(spawn, credentials, tmp_path):
    cert, key = credentials["cert"], credentials["key"]
    tls = ["--tls-cert", cert, "--tls-key", key, "--tls-client-ca", cert]
    server = Server(spawn, flags=[*tls, "--token-file", credentials["tokens"]])
    (gone := tmp_path / "ca.pem").write_bytes(cert.read_bytes())
    options = {"tls_ca": gone, "tls_cert": cert, "tls_key": key, "token": "a-token-for-tests"}
    with ga.Client([server.address], tls_server_name="games.test", **options) as client:
        gone.unlink()
        assert client.predict(GAME).margin == 222
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            assert pool.submit(client.predict, GAME).result(TIMEOUT).margin == 222
    with grpc.insecure_channel(server.address) as channel, pytest.raises(TypeError, match="yours"):
        pickle.dumps(ga.Client(channel))


def test_greenlets_share_a_client(spawn, shared_server):
    pytest.importorskip("gevent")
    program = f"""
from gevent import joinall, monkey, spawn
monkey.patch_all()
import gameanalyzer as ga

def work(nums):
    return len(list(client.trace(nums))), int(client.solve(iter(nums)).margin)

with ga.Client(["{shared_server.address}"] * 2) as client:
    print({{it.get() for it in joinall([spawn(work, range(20_000)) for _ in range(20)])}})
"""
    process = spawn([sys.executable, "-c", program])
    assert (process.finish(), process.err.all) == (0, [])
    assert process.out.all == ["{(20000, 10000)}"]


def test_a_channel_is_used_and_left_open(shared_server):
    async def main():
        async with grpc.aio.insecure_channel(shared_server.address) as channel:
            for _ in range(2):
                async with ga.AsyncClient(channel) as client:
                    assert (await client.predict(GAME)).margin == 222

    asyncio.run(main())
    with grpc.insecure_channel(shared_server.address) as channel:
        for _ in range(2):
            with ga.Client(channel) as client:
                assert client.predict(GAME).margin == 222
        with pytest.raises(ValueError, match="takes no TLS options"):
            ga.Client(channel, tls_ca=b"")


def test_a_channel_that_opentelemetry_traces(server):
    tracing = pytest.importorskip("opentelemetry.instrumentation.grpc")

    def broken():
        yield from range(20_000)
        raise OSError("the disk failed")

    with grpc.insecure_channel(server.address) as channel:
        client = ga.Client(tracing.intercept_channel(channel, tracing.client_interceptor()))
        nums = numbers(50_000)
        assert client.solve(nums).margin == client.predict(nums).margin
        assert next(iter(client.trace(nums))).ply == 1
        with pytest.raises(OSError, match="the disk failed"):
            client.solve(broken())
    assert server.count("grpc_server_handled_total", 'grpc_code="OK",grpc_method="Solve"') == 1


@pytest.mark.parametrize(
    ("address", "options", "message"),
    [
        ("localhost", {}, "is none of HOST:PORT"),
        ("ftp://localhost:1", {}, "is none of HOST:PORT"),
        ("localhost:1/path", {}, "is none of HOST:PORT"),
        ([], {}, "is none of HOST:PORT"),
        ("localhost:65536", {}, "is none of HOST:PORT"),
        ("http://localhost:1", {"tls_ca": b"-----BEGIN "}, "need https://"),
        ("localhost:1", {"tls_ca": b"secret"}, "tls_ca holds no PEM"),
        ("localhost:1", {"tls_ca": "-----BEGIN secret"}, "must be a path, or PEM as bytes"),
        ("localhost:1", {"tls_key": b"secret"}, "must be given together"),
        ("localhost:1", {"token": "secret\n"}, "visible ASCII"),
        ("localhost:1", {"retry_for": float("nan")}, "at least 0"),
    ],
)
def test_bad_settings_are_refused(connect, address, options, message):
    with pytest.raises(ValueError, match=message) as raised:
        connect(address, **options)
    assert "secret" not in str(raised.value)
