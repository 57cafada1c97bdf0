"""Moves, handed out one by one under asyncio."""

import asyncio
from collections.abc import AsyncIterator, Generator
from typing import Any, Generic, Self, TypeVar

from ._async_exchange import AsyncExchange
from ._calls import Replay
from ._results import Move, Outcome, Prediction, ReviewedMove, ReviewSummary

H = TypeVar("H")
M = TypeVar("M", bound=Move)


class AsyncStream(Generic[H, M]):
    def __init__(self, call: Replay[H, M], exchange: AsyncExchange) -> None:
        self._call = call
        self._exchange = exchange
        self._refilling = asyncio.Lock()

    def __await__(self) -> Generator[Any, None, Self]:
        return self.__aenter__().__await__()

    def __aiter__(self) -> AsyncIterator[M]:
        return Loop(self)

    async def __anext__(self) -> M:
        call = self._call
        while not call.moves:
            if call.is_done:
                raise StopAsyncIteration
            await self._refill()
        return call.moves.popleft()

    async def _refill(self) -> None:
        async with self._refilling:
            if not (self._call.moves or self._call.is_done):
                await self._exchange.advance()

    def close(self) -> None:
        """Cancels the call, as leaving a loop does. Reading on makes a new call."""
        self._exchange.cancel()

    async def __aenter__(self) -> Self:
        while self._call.head is None:
            await self._refill()
        return self

    async def __aexit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<{type(self).__name__} with {self._call.head or 'no response yet'}>"


class Loop(AsyncIterator[M]):
    """Cancels the call as soon as its `async for` is left. A generator would do so only later."""

    def __init__(self, stream: AsyncStream[Any, M]) -> None:
        self._stream = stream

    async def __anext__(self) -> M:
        return await self._stream.__anext__()

    def __del__(self) -> None:
        self._stream.close()


class AsyncTrace(AsyncStream[Prediction, Move]):
    """As `Trace`, for `async for`."""

    @property
    def prediction(self) -> Prediction:
        """Known once the stream has been awaited, or has given a move."""
        return self._call.result()


class AsyncReview(AsyncStream[ReviewSummary, ReviewedMove]):
    """As `Review`, for `async for`."""

    @property
    def summary(self) -> ReviewSummary:
        """Known once the stream has been awaited, or has given a move."""
        return self._call.result()


class AsyncVariantTrace(AsyncStream[Outcome, Move]):
    """As `VariantTrace`, for `async for`."""

    @property
    def outcome(self) -> Outcome:
        """Known once the stream has been awaited, or has given a move."""
        return self._call.result()
