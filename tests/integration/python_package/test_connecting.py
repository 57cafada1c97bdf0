"""Addresses, TLS, tokens and channels."""

import asyncio

import grpc
import numpy as np
import pytest

import gameanalyzer as ga
from support import BINARY, Server, numbers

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
        ("http://localhost:1/path", {}, "is none of HOST:PORT"),
        ("localhost:65536", {}, "is none of HOST:PORT"),
        ("http://localhost:1", {"tls_ca": b""}, "need https://"),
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
