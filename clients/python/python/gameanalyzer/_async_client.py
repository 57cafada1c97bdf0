"""The back end that asks a server under asyncio."""

import asyncio
from collections.abc import AsyncIterable, Callable, Iterable
from typing import TYPE_CHECKING, Self, TypeVar

import grpc

from . import _requests
from ._arguments import Algorithm, Content, Difficulty, Level, Numbers, Played, Shape, Strategy
from ._async_exchange import AsyncExchange
from ._async_streams import AsyncReview, AsyncTrace, AsyncVariantTrace
from ._calls import Call, Solve
from ._connection import Endpoint, Pem, bearer, endpoint, refuse_tls
from ._errors import GameAnalyzerError
from ._many_games import BatchPredict, Export
from ._results import ChosenMove, Deal, Explanation, Prediction, Solution
from ._retries import Attempts, Policy, Retry

if TYPE_CHECKING:
    import pyarrow

T = TypeVar("T")


class AsyncClient:
    """`Client` for asyncio, with the same arguments. It belongs to the loop of its first call."""

    def __init__(
        self,
        target: str | grpc.aio.Channel,
        *,
        tls_ca: Pem | None = None,
        tls_cert: Pem | None = None,
        tls_key: Pem | None = None,
        token: str | None = None,
        retry_for: float = 60,
        on_retry: Callable[[Retry], object] | None = None,
    ) -> None:
        self._closed = asyncio.Event()
        self._policy = Policy(retry_for, on_retry, self._closed.is_set)
        self._metadata = bearer(token)
        self._owns_channel = isinstance(target, str)
        # An endpoint becomes a channel at the first call, since a channel needs a running loop.
        self._target: Endpoint | grpc.aio.Channel
        if isinstance(target, str):
            self._target = endpoint(target, tls_ca, tls_cert, tls_key, token)
        elif isinstance(target, grpc.aio.Channel):
            refuse_tls(tls_ca, tls_cert, tls_key)
            self._target = target
        else:
            raise TypeError(f"target must be an address or a grpc.aio.Channel, not {type(target)}")

    async def close(self) -> None:
        """Allows no more attempts. Closes a channel that this client made, which ends its calls."""
        self._closed.set()
        if self._owns_channel and not isinstance(self._target, Endpoint):
            await self._target.close(None)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    def _channel(self) -> grpc.aio.Channel:
        if not isinstance(it := self._target, Endpoint):
            return it
        if it.credentials:
            self._target = grpc.aio.secure_channel(it.target, it.credentials, it.options)
        else:
            self._target = grpc.aio.insecure_channel(it.target, it.options)
        return self._target

    def _exchange(self, call: Call[T], timeout: float | None) -> AsyncExchange:
        attempts = Attempts(self._policy, call, timeout)
        return AsyncExchange(self._channel, self._metadata, self._closed, call, attempts)

    async def _finish(self, call: Call[T], timeout: float | None) -> T:
        exchange = self._exchange(call, timeout)
        while not call.is_done:
            await exchange.advance()
        return call.result()

    async def predict(
        self,
        nums: Numbers,
        played: Played = (),
        *,
        algorithm: Algorithm = "linear",
        timeout: float | None = None,
    ) -> Prediction:
        """As `gameanalyzer.predict`."""
        return await self._finish(_requests.predict(nums, played, algorithm), timeout)

    async def batch_predict(
        self,
        games: Iterable[Numbers],
        played: Iterable[Played] | None = None,
        *,
        timeout: float | None = None,
    ) -> list[Prediction | GameAnalyzerError]:
        """As `gameanalyzer.batch_predict`."""
        return await self._finish(BatchPredict(games, played), timeout)

    def trace(
        self,
        nums: Numbers,
        played: Played = (),
        *,
        evaluate: bool = False,
        resume_after_ply: int = 0,
        timeout: float | None = None,
    ) -> AsyncTrace:
        """As `gameanalyzer.trace`. The call starts when the stream is awaited or read."""
        call = _requests.trace(nums, played, evaluate=evaluate, resume_after_ply=resume_after_ply)
        return AsyncTrace(call, self._exchange(call, timeout))

    def review(
        self,
        nums: Numbers,
        played: Played,
        *,
        summary_only: bool = False,
        resume_after_ply: int = 0,
        timeout: float | None = None,
    ) -> AsyncReview:
        """As `gameanalyzer.review`. The call starts when the stream is awaited or read."""
        call = _requests.review(
            nums, played, summary_only=summary_only, resume_after_ply=resume_after_ply
        )
        return AsyncReview(call, self._exchange(call, timeout))

    async def explain(self, nums: Numbers, *, timeout: float | None = None) -> Explanation:
        """As `gameanalyzer.explain`."""
        return await self._finish(_requests.explain(nums), timeout)

    async def solve(
        self, nums: Numbers | AsyncIterable[object], *, timeout: float | None = None
    ) -> Solution:
        """As `gameanalyzer.solve`. It also takes an asynchronous iterable."""
        return await self._finish(Solve(nums), timeout)

    async def export(
        self,
        games: Iterable[Numbers],
        played: Iterable[Played] | None = None,
        *,
        content: Content = "line",
        timeout: float | None = None,
    ) -> "pyarrow.Table":
        """As `gameanalyzer.export`."""
        return await self._finish(Export(games, played, content), timeout)

    async def choose_move(
        self,
        nums: Numbers,
        played: Played = (),
        *,
        level: Level = "perfect",
        seed: int = 0,
        timeout: float | None = None,
    ) -> ChosenMove:
        """As `gameanalyzer.choose_move`."""
        return await self._finish(_requests.choose_move(nums, played, level, seed), timeout)

    async def deal(
        self,
        *,
        length: int = 12,
        max_value: int = 99,
        difficulty: Difficulty = "medium",
        seed: int = 0,
        timeout: float | None = None,
    ) -> Deal:
        """As `gameanalyzer.deal`."""
        return await self._finish(_requests.deal(length, max_value, difficulty, seed), timeout)

    def trace_variant(
        self,
        nums: Numbers,
        *,
        shape: Shape = "row",
        player_one: Strategy = "best",
        player_two: Strategy = "best",
        outcome_only: bool = False,
        resume_after_ply: int = 0,
        timeout: float | None = None,
    ) -> AsyncVariantTrace:
        """As `gameanalyzer.trace_variant`. The call starts when the stream is awaited or read."""
        call = _requests.trace_variant(
            nums,
            shape,
            player_one,
            player_two,
            outcome_only=outcome_only,
            resume_after_ply=resume_after_ply,
        )
        return AsyncVariantTrace(call, self._exchange(call, timeout))
