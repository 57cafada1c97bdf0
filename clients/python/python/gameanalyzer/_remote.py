"""What both clients do with a server. Each adds only its own I/O."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, Generic, TypeVar

import grpc

from ._calls import Call
from ._connection import Endpoint, Pem, bearer, endpoint, refuse_tls
from ._errors import cancelled
from ._retries import Attempts, Policy, Retry

Channel = TypeVar("Channel")

SERVICE = "/gameanalyzer.v1.GameAnalyzer/"


class Remote(Generic[Channel]):
    # `grpc` or `grpc.aio`, and the `Event` that goes with it.
    _grpc: Any
    _event: Any

    def __init__(
        self,
        target: str | Channel,
        *,
        tls_ca: Pem | None = None,
        tls_cert: Pem | None = None,
        tls_key: Pem | None = None,
        token: str | None = None,
        retry_for: float = 60,
        on_retry: Callable[[Retry], object] | None = None,
    ) -> None:
        self._closed, self._opening = self._event(), threading.Lock()
        self._policy = Policy(retry_for, on_retry, self._closed.is_set)
        self._metadata = bearer(token)
        self._endpoint: Endpoint | None = None
        self._channel: Any = None
        if isinstance(target, str):
            self._endpoint = endpoint(target, tls_ca, tls_cert, tls_key, token)
        elif isinstance(target, self._grpc.Channel):
            refuse_tls(tls_ca, tls_cert, tls_key)
            self._channel = target
        else:
            kind = f"{self._grpc.__name__}.Channel"
            raise TypeError(f"target must be an address or a {kind}, not {type(target)}")

    def _open(self) -> Any:
        """The channel. It is made at the first call, since one for asyncio needs a running loop."""
        with self._opening:
            if self._closed.is_set():
                raise cancelled("client")
            if self._endpoint and not self._channel:
                self._channel = self._endpoint.open(self._grpc)
        return self._channel

    def _stop(self) -> Any:
        """Allows no more attempts. Gives the channel that this client made, if any."""
        with self._opening:
            self._closed.set()
        return self._endpoint and self._channel


class RemoteExchange(ABC):
    """Sends a call's requests, and gives it the responses."""

    def __init__(self, client: Remote[Any], call: Call[Any]) -> None:
        self._client = client
        self._call = call
        self._attempts = Attempts(client._policy, call)
        # The request that is open.
        self._rpc: Any = None
        self._is_pausing = False

    async def step(self) -> None:
        """Takes the call a step further, or raises its error."""
        try:
            await self._step()
        except BaseException:
            self.cancel()
            raise

    async def _step(self) -> None:
        if self._rpc is None:
            options = {"timeout": self._attempts.timeout(), "metadata": self._client._metadata}
            await self._send(self._client._open(), SERVICE + self._call.method, options)
        rpc, response, cause = self._rpc, None, None
        try:
            response = None if rpc is None else await self._read(rpc)
        except grpc.RpcError as error:
            cause = error
        if rpc is None or self._rpc is not rpc:
            # By another thread or task.
            raise cancelled("stream")
        if response is None:
            self.cancel()
            self._is_pausing = True
            await self._pause(self._attempts.pause_after(cause))
            if not self._is_pausing:
                raise cancelled("stream")
        elif self._attempts.receive(response):
            # With its status read, the server does not count the call as cancelled.
            await self._read_status(rpc)
            self.cancel()

    def cancel(self) -> None:
        """Ends the request that is open. A later step makes a new one."""
        rpc, self._rpc, self._is_pausing = self._rpc, None, False
        # An interceptor may hide a call in a generator. That call is cancelled when it is dropped.
        if hasattr(rpc, "cancel"):
            rpc.cancel()

    @abstractmethod
    async def _send(self, channel: Any, path: str, options: dict[str, Any]) -> None:
        """Sets `_rpc`. The server's errors are raised only as that is read."""

    @abstractmethod
    async def _read(self, rpc: Any) -> bytes | None:
        """The next response, or None at the end."""

    @abstractmethod
    async def _read_status(self, rpc: Any) -> None: ...

    @abstractmethod
    async def _pause(self, seconds: float) -> None:
        """Ends early if the client is closed."""
