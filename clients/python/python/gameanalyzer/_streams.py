"""Moves, handed out one by one, to `for` and to `async for`."""

import asyncio
import threading
from collections.abc import AsyncIterator, Generator, Iterator
from itertools import chain
from typing import Any, Generic, Protocol, Self, TypeVar

from ._calls import Replay
from ._exchange import RemoteExchange
from ._results import Move, Outcome, Prediction, ReviewedMove, ReviewSummary

H = TypeVar("H")
M = TypeVar("M", bound=Move)


class Exchange(Protocol):
    """Sends a call's requests to a back end, and gives it the responses."""

    def advance(self) -> None:
        """Takes the call a step further, or raises its error."""

    def cancel(self) -> None:
        """Ends the request that is open on a server. A later `advance` makes a new one."""


class Moves(Generic[H, M]):
    _call: Replay[H, M]
    _exchange: Exchange | RemoteExchange

    def close(self) -> None:
        """Cancels the call on a server, as leaving a loop does. Reading on makes a new call."""
        self._exchange.cancel()

    def __repr__(self) -> str:
        return f"<{type(self).__name__} with {self._call.head or 'no response yet'}>"


class Stream(Moves[H, M]):
    _exchange: Exchange

    def __init__(self, call: Replay[H, M], exchange: Exchange) -> None:
        self._call, self._exchange, self._refilling = call, exchange, threading.Lock()
        while call.head is None:
            exchange.advance()

    def __iter__(self) -> Iterator[M]:
        # No Python code runs for each move. That would add a fifth to a stream's time.
        return chain.from_iterable(self._batches())

    def _batches(self) -> Iterator[Iterator[M]]:
        try:
            while self._refill():
                yield self._call.moves
        finally:
            self.close()

    def __next__(self) -> M:
        while (move := next(self._call.moves, None)) is None:
            if not self._refill():
                raise StopIteration
        return move

    def _refill(self) -> bool:
        """Whether to look for a move again. Another thread may take it first."""
        with self._refilling:
            if self._call.needs_response():
                self._exchange.advance()
            return not self._call.is_spent()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class AsyncStream(Moves[H, M]):
    _exchange: RemoteExchange

    def __init__(self, call: Replay[H, M], exchange: RemoteExchange) -> None:
        self._call, self._exchange, self._refilling = call, exchange, asyncio.Lock()

    def __await__(self) -> Generator[Any, None, Self]:
        return self.__aenter__().__await__()

    def __aiter__(self) -> AsyncIterator[M]:
        return Loop(self)

    async def __anext__(self) -> M:
        while (move := next(self._call.moves, None)) is None:
            if self._call.is_done:
                raise StopAsyncIteration
            await self._refill()
        return move

    async def _refill(self) -> None:
        async with self._refilling:
            if self._call.needs_response():
                await self._exchange.step()

    async def __aenter__(self) -> Self:
        while self._call.head is None:
            await self._refill()
        return self

    async def __aexit__(self, *_: object) -> None:
        self.close()


class Loop(AsyncIterator[M]):
    """Cancels the call as soon as its `async for` is left. A generator would do so only later."""

    def __init__(self, stream: AsyncStream[Any, M]) -> None:
        self._stream = stream

    async def __anext__(self) -> M:
        return await self._stream.__anext__()

    def __del__(self) -> None:
        self._stream.close()


class Predicted(Moves[Prediction, Move]):
    @property
    def prediction(self) -> Prediction:
        """For the position after `played`."""
        return self._call.result()


class Summarized(Moves[ReviewSummary, ReviewedMove]):
    @property
    def summary(self) -> ReviewSummary:
        """Covers every played move."""
        return self._call.result()


class Ended(Moves[Outcome, Move]):
    @property
    def outcome(self) -> Outcome:
        """How the variant ends."""
        return self._call.result()


class Trace(Stream[Prediction, Move], Predicted):
    """The moves of optimal play, to be read once."""


class Review(Stream[ReviewSummary, ReviewedMove], Summarized):
    """The graded moves of a played game, to be read once."""


class VariantTrace(Stream[Outcome, Move], Ended):
    """The moves of a variant, to be read once."""


class AsyncTrace(AsyncStream[Prediction, Move], Predicted):
    """As `Trace`, for `async for`. Await it, or read a move, before you ask for `prediction`."""


class AsyncReview(AsyncStream[ReviewSummary, ReviewedMove], Summarized):
    """As `Review`, for `async for`. Await it, or read a move, before you ask for `summary`."""


class AsyncVariantTrace(AsyncStream[Outcome, Move], Ended):
    """As `VariantTrace`, for `async for`. Await it, or read a move, before asking for `outcome`."""
