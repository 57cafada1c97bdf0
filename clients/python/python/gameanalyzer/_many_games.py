"""Calls for any count of games, which are sent in parts that fit a server's limits."""

from abc import abstractmethod
from typing import TYPE_CHECKING, TypeVar

from grpc import StatusCode

from . import _native
from ._arguments import Content, choice
from ._calls import Call, malformed
from ._errors import GameAnalyzerError
from ._results import Prediction
from .v1 import game_analyzer_pb2 as pb

if TYPE_CHECKING:
    import pyarrow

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
        self._add(_native.decode(self.method, response))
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
        return self._results


class Export(InParts["pyarrow.Table"]):
    def __init__(self, games: _native.Games, content: Content, timeout: float | None) -> None:
        try:
            import pyarrow
        except ImportError as error:
            raise ImportError("export needs pyarrow: run `pip install pyarrow`") from error
        self._content = choice("content", content, Content, "UNKNOWN_CONTENT")
        self._tables: list[pyarrow.Table] = []
        self._part: list[pyarrow.Table] = []
        super().__init__("Export", games, timeout)

    @property
    def is_plain_results(self) -> bool:
        return bool(self._content == pb.CONTENT_RESULT and self._games.unplayed)

    def solve_part(self) -> None:
        """Answers a part of plain results in this process, without encoding a request."""
        self._tables.append(_table(self._games.results(self._start, self._count, self.deadline)))
        self._end_part()

    def _begin_part(self, start: int) -> None:
        # A part that is split after some of its rows have come starts over.
        self.position -= self._rows_of_part()
        self._part = []
        super()._begin_part(start)

    def _rows_of_part(self) -> int:
        return sum(table.num_rows for table in self._part)

    def request(self) -> bytes:
        options = pb.ExportRequest(
            content=self._content, skip_rows=self._rows_of_part(), first_game=self._start
        )
        return super().request() + options.SerializeToString()

    def receive(self, response: bytes) -> bool:
        it = pb.ExportResponse.FromString(response)
        self._part.append(_table(it.arrow_stream))
        if (it.first_game, it.row_count) != (self._start, self._part[-1].num_rows):
            message = "the server does not number and count an export's rows; upgrade the server"
            raise GameAnalyzerError(StatusCode.UNIMPLEMENTED, "", message)
        self.position += it.row_count
        if it.remaining_row_count > 0:
            return False
        self._tables += self._part
        self._part = []
        self._end_part()
        return True

    def _refuse_game(self, error: GameAnalyzerError) -> GameAnalyzerError:
        if error.game is None:
            message = f"games[{self._start}]: {error.message}"
            error = GameAnalyzerError(error.code, error.reason, message)
            error.game = self._start
        return error

    def result(self) -> "pyarrow.Table":
        import pyarrow

        return pyarrow.concat_tables(self._tables)


def _table(stream: bytes) -> "pyarrow.Table":
    import pyarrow

    return pyarrow.ipc.open_stream(stream).read_all()
