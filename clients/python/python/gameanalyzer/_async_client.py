"""The back end that asks a server under asyncio."""

import asyncio
import socket
from collections.abc import AsyncIterable, AsyncIterator, Coroutine
from contextlib import suppress
from inspect import isawaitable
from typing import Any, Self

import grpc

from ._analyzer import AsyncAnalyzer
from ._calls import Call, Solve
from ._errors import cancelled
from ._exchange import RemoteExchange
from ._remote import Remote
from ._replicas import Replicas

# How many numbers of an asynchronous iterable go into one message.
PART_LENGTH = 8192


class AsyncClient(Remote[grpc.aio.Channel], AsyncAnalyzer):
    """`Client` for asyncio, with the same arguments. Its functions may be asynchronous.

    A stream's call starts when the stream is awaited or read.
    """

    _grpc = grpc.aio

    async def close(self) -> None:
        """As `Client.close`."""
        for channel in self._stop():
            await channel.close(None)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    def _exchange(self, call: Call[Any]) -> "AsyncExchange":
        return AsyncExchange(self, call)


class AsyncExchange(RemoteExchange):
    async def _replicas(self) -> Replicas:
        """A channel works only in the loop that made it, so each loop has its own."""
        by_loop = self._client._replicas
        replicas = self._client._replicas_in(asyncio.get_running_loop(), asyncio.Event)
        unused = replicas.take_unused()
        for loop in [*by_loop]:
            if loop.is_closed() and (abandoned := by_loop.pop(loop, None)):
                unused += abandoned.close()
        for channel in unused:
            await channel.close(None)
        return replicas

    async def _ask(self, setting: Any) -> Any:
        if not isawaitable(value := setting() if callable(setting) else setting):
            return value
        try:
            async with asyncio.timeout(self._attempts.timeout()):
                return await value
        except TimeoutError:
            # The call's deadline has an error of its own.
            self._attempts.timeout()
            raise

    async def _look_up(self, name: str) -> list[Any]:
        return await asyncio.get_running_loop().getaddrinfo(name, None, type=socket.SOCK_STREAM)

    async def _send(self, channel: Any, path: str, options: dict[str, Any]) -> None:
        if isinstance(call := self._call, Solve):
            self._rpc = channel.stream_stream(path)(**options)
            await _upload(self._rpc, _parts(call))
        else:
            start = channel.unary_unary if call.is_unary else channel.unary_stream
            self._rpc = start(path)(call.request(), **options)

    async def _send_unary(self, channel: Any, path: str, options: Any, request: bytes) -> None:
        await channel.unary_unary(path)(request, **options)

    async def _read(self, rpc: Any) -> bytes | None:
        try:
            # As grpcio 1.62 closes a channel, it ends only the calls that have a task of their own.
            response = await (rpc if self._call.is_unary else asyncio.create_task(rpc.read()))
        except asyncio.CancelledError:
            # gRPC raises this also where only the call was cancelled, and not the task.
            if (task := asyncio.current_task()) and task.cancelling():
                raise
            self._attempts.timeout()
            raise cancelled("channel" if self._rpc is rpc else "stream") from None
        return response if isinstance(response, bytes) else None

    async def _read_status(self, rpc: Any) -> None:
        await rpc.code()

    async def _pause(self, replicas: Replicas, seconds: float) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(replicas.closed.wait(), seconds)


async def _upload(rpc: Any, messages: AsyncIterator[bytes]) -> None:
    """Stops early if the call ends. Reading then tells why."""
    writing: set[asyncio.Task[None]] = set()
    # A write that fails because the server has ended the call would replace the server's status
    # with INTERNAL (grpc/grpc#36066). So it is cancelled before it hears of that.
    rpc.add_done_callback(lambda _: [task.cancel() for task in writing])

    async def goes_on_after(write: Coroutine[Any, Any, None]) -> bool:
        writing.add(task := asyncio.create_task(write))
        await asyncio.wait(writing)
        writing.clear()
        if not task.cancelled() and task.exception() and not rpc.done():
            task.result()
        return not rpc.done()

    async for message in messages:
        if not await goes_on_after(rpc.write(message)):
            return
    await goes_on_after(rpc.done_writing())


async def _parts(call: Solve) -> AsyncIterator[bytes]:
    if not isinstance(call.nums, AsyncIterable):
        for part in call.request():
            yield part
        return
    nums = []
    async for number in call.nums:
        nums.append(number)
        if len(nums) == PART_LENGTH:
            for part in call.parts(nums):
                yield part
            nums = []
    for part in call.parts(nums):
        yield part
