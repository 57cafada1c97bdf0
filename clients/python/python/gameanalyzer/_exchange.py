"""What both clients do with a call. Each adds only its own I/O."""

import time
from abc import ABC, abstractmethod
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from typing import Any, cast

import grpc

from ._calls import Call, Solve
from ._errors import cancelled
from ._headers import bearer, checked, in_the_clear
from ._remote import Remote
from ._replicas import Connection, Replicas
from ._retries import Attempts
from ._status import Failure, read_status, unavailable

SERVICE = "/gameanalyzer.v1.GameAnalyzer/"
CONNECT_SECONDS = 10
# Between two looks at replicas that are connecting.
SHORTEST_WAIT, LONGEST_WAIT = 0.001, 0.05


class RemoteExchange(ABC):
    """Sends a call's requests, and gives it the responses."""

    def __init__(self, client: Remote[Any], call: Call[Any]) -> None:
        self._client = client
        self._call = call
        self._attempts = Attempts(client._policy, call)
        # The request that is open, and where.
        self._rpc: Any = None
        self._connection: Connection | None = None
        self._sent_metadata: tuple[tuple[str, str], ...] = ()
        self._had_response = self._is_cancelled = False

    async def step(self) -> None:
        """Takes the call a step further, or raises its error."""
        self._is_cancelled = False
        try:
            await self._step()
        except BaseException:
            self.cancel()
            raise

    async def _step(self) -> None:
        if self._rpc is None and not await self._begin():
            message = f"no address answered within {CONNECT_SECONDS} s"
            return await self._recover(unavailable(message), None)
        rpc, response, cause = self._rpc, None, None
        try:
            response = None if rpc is None else await self._read(rpc)
        except grpc.RpcError as error:
            cause = error
        self._check()
        if response is None:
            early = unavailable("the reply ended before its last message")
            failure = read_status(cause, self._had_response) if cause else early
            if failure.has_lost_status and not self._call.is_unary:
                failure = await self._probe(failure)
                self._check()
            return await self._recover(failure, self._connection)
        self._had_response = True
        if self._attempts.receive(response):
            # With its status read, the server does not count the call as cancelled.
            await self._read_status(rpc)
            self._end()

    async def _begin(self) -> bool:
        """Sends a request, unless no replica answers."""
        self._attempts.timeout()
        metadata, replicas = await self._metadata(), await self._replicas()
        began = time.monotonic()
        while not (connection := replicas.choose(self, self._attempts.failed, began)):
            if (waited := time.monotonic() - began) > CONNECT_SECONDS:
                self._attempts.failed += replicas.all
                return False
            await self._let_connect(replicas, min(SHORTEST_WAIT + waited / 2, LONGEST_WAIT))
            self._check()
            self._attempts.timeout()
        self._connection, self._had_response = connection, False
        self._check()
        self._sent_metadata = tuple(metadata.items())
        await self._send(*self._destination(connection))
        return True

    def _destination(self, connection: Connection) -> tuple[Any, str, dict[str, Any]]:
        options = {"timeout": self._attempts.timeout(), "metadata": self._sent_metadata}
        return connection.channel, connection.prefix + SERVICE + self._call.method, options

    async def _probe(self, failure: Failure) -> Failure:
        """Learns the HTTP status that a stream lost, from a unary call, which never loses one.

        A proxy sees a request of the same path, headers and size. A server refuses its zeros.
        """
        call = self._call
        size = 1 if isinstance(call, Solve) else len(cast(bytes, call.request()))
        try:
            if connection := self._connection:
                await self._send_unary(*self._destination(connection), bytes(size))
        except grpc.RpcError as error:
            if not (found := read_status(error, had_response=False)).is_from_server:
                return found
        return replace(failure, is_transient=True)

    async def _metadata(self) -> dict[str, str]:
        client, metadata = self._client, {}
        if client._token is not None:
            metadata = bearer(token := await self._ask(client._token))
            self._attempts.use_token(token)
        for headers in (client._headers, self._call.headers):
            if headers is not None:
                metadata |= checked(await self._ask(headers))
        if "authorization" in metadata and not client._allows_token:
            raise in_the_clear()
        return metadata

    async def _recover(self, failure: Failure, connection: Connection | None) -> None:
        """Waits until the next attempt is due, or raises the error."""
        replicas = await self._replicas()
        replica = connection.replica if connection else None
        is_connected = connection and replica and replicas.is_connected(connection)
        self._end()
        if failure.is_transient and replica and (name := replica.endpoint.name):
            replica.size = await self._count_servers(name) if is_connected else 1
        if pause := self._attempts.pause_after(failure, replica, replicas):
            await self._pause(replicas, pause)
        self._check()

    async def _count_servers(self, name: str) -> int:
        """One server may have an address of each family."""
        with suppress(OSError):
            return max(Counter(it[0] for it in await self._look_up(name)).values())
        return 1

    async def _let_connect(self, replicas: Replicas, seconds: float) -> None:
        await self._pause(replicas, seconds)

    def _check(self) -> None:
        """Raises an error if another thread or task has cancelled this step."""
        if self._is_cancelled:
            raise cancelled("stream")

    def cancel(self) -> None:
        """Ends the request that is open. A later step makes a new one."""
        self._is_cancelled = True
        self._end()

    def _end(self) -> None:
        rpc, connection, self._rpc, self._connection = self._rpc, self._connection, None, None
        # An interceptor may hide a call in a generator. That call is cancelled when it is dropped.
        if hasattr(rpc, "cancel"):
            rpc.cancel()
        if connection:
            connection.calls.discard(self)

    @abstractmethod
    async def _replicas(self) -> Replicas:
        """Also closes the channels that are no longer used."""

    @abstractmethod
    async def _ask(self, setting: Any) -> Any:
        """The value of a setting, which may be a function."""

    @abstractmethod
    async def _look_up(self, name: str) -> list[Any]:
        """As `socket.getaddrinfo`, with an entry for each address."""

    @abstractmethod
    async def _send(self, channel: Any, path: str, options: dict[str, Any]) -> None:
        """Sets `_rpc`. The server's errors are raised only as that is read."""

    @abstractmethod
    async def _send_unary(self, channel: Any, path: str, options: Any, request: bytes) -> None:
        """Waits for the end of the call."""

    @abstractmethod
    async def _read(self, rpc: Any) -> bytes | None:
        """The next response, or None at the end."""

    @abstractmethod
    async def _read_status(self, rpc: Any) -> None: ...

    @abstractmethod
    async def _pause(self, replicas: Replicas, seconds: float) -> None:
        """Ends early if they are closed."""
