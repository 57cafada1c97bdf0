"""Sends a call's requests to a server under asyncio."""

import asyncio
from collections.abc import AsyncIterable, AsyncIterator, Callable, Coroutine
from contextlib import suppress
from typing import Any

import grpc

from ._calls import Call, Solve
from ._connection import SERVICE, Metadata
from ._errors import cancelled
from ._retries import Attempts

# How many numbers of an asynchronous iterable go into one message.
PART_LENGTH = 8192


class AsyncExchange:
    def __init__(
        self,
        channel: Callable[[], grpc.aio.Channel],
        metadata: Metadata,
        closed: asyncio.Event,
        call: Call[Any],
        attempts: Attempts,
    ) -> None:
        self._channel = channel
        self._metadata = metadata
        self._closed = closed
        self._call = call
        self._attempts = attempts
        self._rpc: Any = None
        self._is_pausing = False

    async def advance(self) -> None:
        """Takes the call a step further, or raises its error."""
        try:
            await self._advance()
        except BaseException:
            self.cancel()
            raise

    async def _advance(self) -> None:
        if self._rpc is None:
            await self._send()
        rpc, cause = self._rpc, None
        try:
            response = await (rpc if self._call.is_unary else rpc.read())
        except grpc.RpcError as error:
            response, cause = None, error
        except asyncio.CancelledError:
            # gRPC raises this also where only the call was cancelled, and not the task.
            if (task := asyncio.current_task()) and task.cancelling():
                raise
            self._attempts.timeout()
            raise cancelled("channel" if self._rpc is rpc else "stream") from None
        if not isinstance(response, bytes):
            self.cancel()
            self._is_pausing = True
            pause = self._attempts.pause_after(cause)
            with suppress(TimeoutError):
                await asyncio.wait_for(self._closed.wait(), pause)
            if not self._is_pausing:
                raise cancelled("stream")
        elif self._attempts.receive(response):
            # With its status read, the server does not count the call as cancelled.
            await rpc.code()
            self._rpc = None

    async def _send(self) -> None:
        call, path = self._call, SERVICE + self._call.method
        options: dict[str, Any] = {"timeout": self._attempts.timeout(), "metadata": self._metadata}
        channel = self._channel()
        if not isinstance(call, Solve):
            start: Any = channel.unary_unary if call.is_unary else channel.unary_stream
            self._rpc = start(path)(call.request(), **options)
            return
        self._rpc = channel.stream_stream(path)(**options)
        await _upload(self._rpc, _parts(call))

    def cancel(self) -> None:
        """Ends the request that is open. A later `advance` makes a new one."""
        rpc, self._rpc, self._is_pausing = self._rpc, None, False
        if rpc is not None:
            rpc.cancel()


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
