"""The back end that asks a server, and blocks."""

import contextvars
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from functools import partial
from queue import SimpleQueue
from typing import Any, Self

import grpc

from ._analyzer import Analyzer
from ._calls import Call
from ._connection import SERVICE, Pem, bearer, endpoint, refuse_tls
from ._errors import cancelled
from ._retries import Attempts, Policy, Retry

# How many messages of Solve may wait to be sent.
PARTS_AHEAD = 2


class Client(Analyzer):
    """The module's functions, answered by a server. Threads may share one.

    A broken call is resumed or repeated, and many games are split to fit the server's limits.

    Args:
        target: "HOST:PORT", "http://…", "https://…", "unix:PATH", or a channel, which stays open.
        tls_ca: The certificate authority to trust: a PEM file's path, or its bytes. Turns TLS on.
        tls_cert: This client's certificate, in the same form.
        tls_key: Its key.
        token: A bearer token. Beyond this machine it needs TLS, or a target that says "http://".
        retry_for: Seconds without progress, after which a call gives up. 0 means no retry.
        on_retry: Hears of each retry. If it raises an error, so does the call.
    """

    def __init__(
        self,
        target: str | grpc.Channel,
        *,
        tls_ca: Pem | None = None,
        tls_cert: Pem | None = None,
        tls_key: Pem | None = None,
        token: str | None = None,
        retry_for: float = 60,
        on_retry: Callable[[Retry], object] | None = None,
    ) -> None:
        self._closed = threading.Event()
        self._policy = Policy(retry_for, on_retry, self._closed.is_set)
        self._metadata = bearer(token)
        self._owns_channel = isinstance(target, str)
        if isinstance(target, str):
            it = endpoint(target, tls_ca, tls_cert, tls_key, token)
            if it.credentials:
                self._channel = grpc.secure_channel(it.target, it.credentials, it.options)
            else:
                self._channel = grpc.insecure_channel(it.target, it.options)
        elif isinstance(target, grpc.Channel):
            refuse_tls(tls_ca, tls_cert, tls_key)
            self._channel = target
        else:
            raise TypeError(f"target must be an address or a grpc.Channel, not {type(target)}")

    def close(self) -> None:
        """Allows no more attempts. Closes a channel that this client made, which ends its calls."""
        self._closed.set()
        if self._owns_channel:
            self._channel.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _exchange(self, call: Call[Any], timeout: float | None) -> "RemoteExchange":
        return RemoteExchange(self, call, Attempts(self._policy, call, timeout))

    def _send(self, call: Call[Any], attempts: Attempts) -> Iterator[bytes]:
        """The responses. The server's errors are raised only as those are read."""
        request, path = call.request(), SERVICE + call.method
        options: dict[str, Any] = {"timeout": attempts.timeout(), "metadata": self._metadata}
        if not isinstance(request, bytes):
            return _upload(partial(self._channel.stream_stream(path), **options), request)
        if call.is_unary:
            return map(partial(self._channel.unary_unary(path), **options), [request])
        start: grpc.UnaryStreamMultiCallable[bytes, bytes] = self._channel.unary_stream(path)
        responses = start(request, **options)
        call.work_ahead()
        return responses


class RemoteExchange:
    def __init__(self, client: Client, call: Call[Any], attempts: Attempts) -> None:
        self._client = client
        self._call = call
        self._attempts = attempts
        self._responses: Iterator[bytes] | None = None
        self._is_pausing = False

    def advance(self) -> None:
        try:
            self._advance()
        except BaseException:
            self.cancel()
            raise

    def _advance(self) -> None:
        if self._responses is None:
            self._responses = self._client._send(self._call, self._attempts)
        responses, cause = self._responses, None
        try:
            response = next(responses, None)
        except grpc.RpcError as error:
            response, cause = None, error
        if self._responses is not responses:
            # By another thread.
            raise cancelled("stream")
        if response is None:
            self.cancel()
            self._is_pausing = True
            self._client._closed.wait(self._attempts.pause_after(cause))
            if not self._is_pausing:
                raise cancelled("stream")
        elif self._attempts.receive(response):
            # With its status read, the server does not count the call as cancelled.
            with suppress(grpc.RpcError):
                next(responses, None)
            self.cancel()

    def cancel(self) -> None:
        responses, self._responses, self._is_pausing = self._responses, None, False
        _cancel(responses)


def _cancel(call: object) -> bool:
    """An interceptor may hide a call in a generator. That call is cancelled when it is dropped."""
    if isinstance(call, grpc.RpcContext):
        call.cancel()
    return isinstance(call, grpc.RpcContext)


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
            # The requests must not just end, or the server would answer for a part of the game.
            outbox.put(None if _cancel(call) else RuntimeError("the numbers broke off"))
            raise
    return replay()
