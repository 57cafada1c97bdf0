"""Calls for any count of games, which are sent in parts that fit a server's limits."""

from abc import abstractmethod
from typing import TypeVar

from grpc import StatusCode

from . import _native
from ._calls import Call, malformed
from ._errors import GameAnalyzerError
from ._results import Prediction

T = TypeVar("T")

MAX_GAMES = 10_000
# The numbers, moves and games in a part, until a server refuses so many.
FIRST_MAX_SIZE = 2_000_000


class InParts(Call[T]):
    def __init__(self, method: str, games: _native.Games, timeout: float | None) -> None:
        super().__init__(method, timeout)
        self._games = games
        self._max_size = FIRST_MAX_SIZE
        # The next part, encoded, by its start and count.
        self._ahead: dict[tuple[int, int], bytes] = {}
        self._begin_part(0)

    def _begin_part(self, start: int) -> None:
        self._start = start
        self._count, self._size = self._games.fit(start, MAX_GAMES, self._max_size)

    def _end_part(self) -> None:
        self._begin_part(self._start + self._count)
        self.is_done = self._count == 0

    def request(self) -> bytes:
        part = self._start, self._count
        return self._ahead.pop(part, None) or self._games.encode(*part)

    def work_ahead(self) -> None:
        start = self._start + self._count
        part = start, self._games.fit(start, MAX_GAMES, self._max_size)[0]
        self._ahead = {part: self._games.encode(*part)}

    def recover(self, error: GameAnalyzerError) -> GameAnalyzerError | None:
        if error.reason == "REQUEST_TOO_LARGE" and self._count > 1:
            self._max_size = self._size // 2
            self._begin_part(self._start)
            return None
        if error.reason == "REQUEST_TOO_LARGE" and self._count == 1:
            return self._refuse_game(error)
        return error

    @abstractmethod
    def _refuse_game(self, error: GameAnalyzerError) -> GameAnalyzerError | None:
        """As `recover`, for a part of one game that is still too large."""


class BatchPredict(InParts[list[Prediction | GameAnalyzerError]]):
    is_unary = True

    def __init__(self, games: _native.Games, timeout: float | None) -> None:
        super().__init__("BatchPredict", games, timeout)
        self._results: list[Prediction | GameAnalyzerError] = []

    def receive(self, response: bytes) -> bool:
        self._add(self._games.decode(self._start, response))
        return True

    def _refuse_game(self, error: GameAnalyzerError) -> None:
        self._add([error])

    def _add(self, results: list[Prediction | GameAnalyzerError]) -> None:
        if len(results) != self._count:
            raise malformed(f"it has {len(results)} results for {self._count} games")
        self._results += results
        self.position = len(self._results)
        self._end_part()

    def result(self) -> list[Prediction | GameAnalyzerError]:
        for index, error in self._games.missing().items():
            self._results[index] = error or GameAnalyzerError(
                StatusCode.INVALID_ARGUMENT, "INVALID_NUMBER", "nums is null"
            )
        return self._results
