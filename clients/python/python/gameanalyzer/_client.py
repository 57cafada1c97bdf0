"""The back end that asks a server, and blocks."""

import contextvars
import socket
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from functools import cache, partial
from importlib import import_module
from queue import SimpleQueue
from typing import Any, Self

import grpc

from ._analyzer import Analyzer
from ._calls import Call
from ._exchange import RemoteExchange
from ._remote import Remote
from ._replicas import Replicas

# How many messages of Solve may wait to be sent.
PARTS_AHEAD = 2


class Client(Remote[grpc.Channel], Analyzer):
    """The module's functions, answered by a server. Threads may share one.

    A broken call is resumed or repeated, and many games are split to fit the server's limits.
    A pickled client holds its settings, with its token and its key, and connects anew.

    Args:
        target: "HOST:PORT", "http://…", "https://…" or "unix:PATH". Or several replicas, as a list
            or with commas between them. Or a channel, which stays open.
        tls_ca: The certificate authority to trust: a PEM file's path, or its bytes. Turns TLS on.
        tls_cert: This client's certificate, in the same form.
        tls_key: Its key.
        tls_server_name: The name that the server's certificate must have, if not the address's.
        token: A bearer token, or a function that is asked for it before each attempt. Beyond this
            machine it needs TLS, or a target that says "http://".
        headers: More headers for every call, or such a function. A call takes `headers` too.
        retry_for: Seconds without progress, after which a call gives up. 0 means no retry.
        on_retry: Hears of each retry. If it raises an error, so does the call.
    """

    _grpc = grpc

    def close(self) -> None:
        """Allows no more attempts. Closes the channels that it made, which ends its calls."""
        for channel in self._stop():
            channel.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _exchange(self, call: Call[Any]) -> "BlockingExchange":
        return BlockingExchange(self, call)


class BlockingExchange(RemoteExchange):
    def advance(self) -> None:
        """These coroutines block and never suspend, so one `send` runs a whole step."""
        with suppress(StopIteration):
            self.step().send(None)

    async def _replicas(self) -> Replicas:
        if (monkey := sys.modules.get("gevent.monkey")) and monkey.is_module_patched("threading"):
            _yield_to_gevent()
        replicas = self._client._replicas_in(None, threading.Event)
        for channel in replicas.take_unused():
            channel.close()
        return replicas

    async def _ask(self, setting: Any) -> Any:
        return setting() if callable(setting) else setting

    async def _look_up(self, name: str) -> list[Any]:
        return socket.getaddrinfo(name, None, type=socket.SOCK_STREAM)

    async def _send(self, channel: Any, path: str, options: dict[str, Any]) -> None:
        if not isinstance(request := self._call.request(), bytes):
            self._rpc = _upload(partial(channel.stream_stream(path), **options), request)
        elif self._call.is_unary:
            self._rpc = map(partial(channel.unary_unary(path), **options), [request])
        else:
            self._rpc = channel.unary_stream(path)(request, **options)
            self._call.work_ahead()

    async def _send_unary(self, channel: Any, path: str, options: Any, request: bytes) -> None:
        channel.unary_unary(path)(request, **options)

    async def _read(self, rpc: Iterator[bytes]) -> bytes | None:
        return next(rpc, None)

    async def _read_status(self, rpc: Iterator[bytes]) -> None:
        with suppress(grpc.RpcError):
            next(rpc, None)

    async def _let_connect(self, replicas: Replicas, seconds: float) -> None:
        if connection := replicas.connecting():
            return connection.watch(seconds)
        return await self._pause(replicas, seconds)

    async def _pause(self, replicas: Replicas, seconds: float) -> None:
        replicas.closed.wait(seconds)


@cache
def _yield_to_gevent() -> None:
    """Otherwise gRPC's threads, which are now greenlets, block the whole process."""
    import_module("grpc.experimental.gevent").init_gevent()


def _upload(
    start: Callable[[Iterator[bytes]], Iterator[bytes]], parts: Iterator[bytes]
) -> Iterator[bytes]:
    """Runs a call of Solve to its end. The caller's iterable is read on the caller's thread."""
    outbox: SimpleQueue[bytes | Exception | None] = SimpleQueue()
    room = threading.Semaphore(PARTS_AHEAD)

    def requests() -> Iterator[bytes]:
        while isinstance(part := outbox.get(), bytes):
            room.release()
            yield part
        if part:
            raise part

    def replay() -> Iterator[bytes]:
        yield from received
        responses.result()

    call = start(requests())
    received: list[bytes] = []
    with ThreadPoolExecutor(1) as pool:
        try:
            responses = pool.submit(contextvars.copy_context().run, received.extend, call)
            responses.add_done_callback(lambda _: room.release())
            for part in parts:
                room.acquire()
                if responses.done():
                    break
                outbox.put(part)
            outbox.put(None)
            wait([responses])
        except BaseException:
            if is_cancelled := isinstance(call, grpc.RpcContext):
                call.cancel()
            # The requests must not just end, or the server would answer for a part of the game.
            outbox.put(None if is_cancelled else RuntimeError("the numbers broke off"))
            raise
    return replay()
