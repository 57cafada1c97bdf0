"""Moves, handed out one by one."""

import threading
from collections.abc import Iterator
from typing import Generic, Protocol, Self, TypeVar

from ._calls import Replay
from ._results import Move, Outcome, Prediction, ReviewedMove, ReviewSummary

H = TypeVar("H")
M = TypeVar("M", bound=Move)


class Exchange(Protocol):
    """Sends a call's requests to a back end, and gives it the responses."""

    def advance(self) -> None:
        """Takes the call a step further, or raises its error."""

    def cancel(self) -> None:
        """Ends the request that is open on a server. A later `advance` makes a new one."""


class Stream(Generic[H, M]):
    def __init__(self, call: Replay[H, M], exchange: Exchange) -> None:
        self._call = call
        self._exchange = exchange
        self._refilling = threading.Lock()
        while call.head is None:
            exchange.advance()

    def __iter__(self) -> Iterator[M]:
        moves = self._call.moves
        try:
            while True:
                try:
                    move = moves.popleft()
                except IndexError:
                    if not self._refill():
                        return
                else:
                    yield move
        finally:
            self.close()

    def __next__(self) -> M:
        while True:
            try:
                return self._call.moves.popleft()
            except IndexError:
                if not self._refill():
                    raise StopIteration from None

    def _refill(self) -> bool:
        """Whether to look for a move again. Another thread may take it first."""
        with self._refilling:
            if not (self._call.moves or self._call.is_done):
                self._exchange.advance()
            return bool(self._call.moves) or not self._call.is_done

    def close(self) -> None:
        """Cancels the call on a server, as leaving a loop does. Reading on makes a new call."""
        self._exchange.cancel()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<{type(self).__name__} with {self._call.head}>"


class Trace(Stream[Prediction, Move]):
    """The moves of optimal play, to be read once."""

    @property
    def prediction(self) -> Prediction:
        """For the position after `played`."""
        return self._call.result()


class Review(Stream[ReviewSummary, ReviewedMove]):
    """The graded moves of a played game, to be read once."""

    @property
    def summary(self) -> ReviewSummary:
        """Covers every played move."""
        return self._call.result()


class VariantTrace(Stream[Outcome, Move]):
    """The moves of a variant, to be read once."""

    @property
    def outcome(self) -> Outcome:
        """How the variant ends."""
        return self._call.result()
