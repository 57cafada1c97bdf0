"""The call that makes one table of any count of games."""

from typing import TYPE_CHECKING, get_args

from grpc import StatusCode

from . import _native
from ._arguments import Content, Errors, choice, integer
from ._errors import GameAnalyzerError
from ._many_games import InParts
from .v1 import game_analyzer_pb2 as pb

if TYPE_CHECKING:
    import pyarrow

PLACES = range(39)


class Export(InParts["pyarrow.Table"]):
    """A game that is null or bad is sent as the empty game, which has a result and no moves."""

    def __init__(
        self,
        games: _native.Games,
        content: Content,
        places: int | None,
        errors: Errors,
        timeout: float | None,
    ) -> None:
        try:
            import pyarrow
        except ImportError as error:
            raise ImportError("export needs pyarrow: run `pip install pyarrow`") from error
        self._content = choice("content", content, Content, "UNKNOWN_CONTENT")
        if errors not in get_args(Errors):
            raise ValueError(f"errors is {errors!r}, but must be 'raise' or 'null'")
        if places is not None:
            places = integer("places", places, PLACES, "INVALID_NUMBER")
        self._keeps_errors = errors == "null"
        # With either option, the schema does not depend on whether a game is null.
        self._is_nullable = self._keeps_errors or places is not None
        if self._keeps_errors:
            games.check()
        self._scale = games.scale(places)
        self._missing = games.missing()
        for index, cause in self._missing.items():
            if cause and not self._keeps_errors:
                raise _in_game(index, cause)
        self._is_simple = games.unplayed and content in ("line", "result")
        self._tables: list[pyarrow.Table] = []
        self._part: list[pyarrow.Table] = []
        super().__init__("Export", games, timeout)

    def solve_here(self) -> bool:
        """Answers in this process and without a request, unless the table needs one."""
        import pyarrow

        is_simple, self._is_simple = self._is_simple, False
        if not is_simple:
            return False
        has_lines = self._content == pb.CONTENT_LINE
        try:
            table = self._games.solve(has_lines, self._scale, pyarrow.cpu_count(), self.deadline)
        except GameAnalyzerError as error:
            # In parts, it may fit, or find the one game that is too large.
            if error.reason == "REQUEST_TOO_LARGE":
                return False
            raise
        self._tables.append(pyarrow.RecordBatchReader.from_stream(table).read_all())
        self.is_done = True
        return True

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
        self._part.append(self._read(it.arrow_stream))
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

    def _read(self, stream: bytes) -> "pyarrow.Table":
        import pyarrow

        if self._scale is not None:
            stream = self._games.with_points(stream, self._scale)
        return pyarrow.ipc.open_stream(stream).read_all()

    def _refuse_game(self, error: GameAnalyzerError) -> GameAnalyzerError | None:
        if not self._keeps_errors or self._start in self._missing:
            return _in_game(self._start, error) if error.game is None else error
        self._missing[self._start] = error
        self._games.leave_out(self._start)
        self._ahead.clear()
        self._begin_part(self._start)
        return None

    def result(self) -> "pyarrow.Table":
        import pyarrow

        table = pyarrow.concat_tables(self._tables)
        if self._content != pb.CONTENT_RESULT or not (self._missing or self._is_nullable):
            return table
        fields = [it.with_nullable(it.name != "game") for it in table.schema]
        columns = table.columns
        if self._missing:
            columns[1:] = _with_nulls(table, list(self._missing)).columns[1:]
        if self._keeps_errors:
            causes: list[str | None] = [None] * len(table)
            for index, cause in self._missing.items():
                causes[index] = str(cause) if cause else None
            fields.append(pyarrow.field("error", pyarrow.string()))
            columns.append(pyarrow.chunked_array([causes], pyarrow.string()))
        return pyarrow.Table.from_arrays(columns, schema=pyarrow.schema(fields))


def _with_nulls(table: "pyarrow.Table", games: list[int]) -> "pyarrow.Table":
    import pyarrow
    import pyarrow.compute as pc

    is_null = pc.is_in(table["game"], pyarrow.array(games, pyarrow.int32()))
    return table.take(pc.if_else(is_null, None, table["game"]))


def _in_game(index: int, cause: GameAnalyzerError) -> GameAnalyzerError:
    error = GameAnalyzerError(cause.code, cause.reason, f"games[{index}]: {cause.message}")
    error.game = index
    return error
