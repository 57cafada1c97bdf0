"""Calls as state, with no I/O: what to send next, and what the responses add up to.

All three back ends drive these, so they resume, split and decode alike.
"""

from abc import ABC, abstractmethod
from array import array
from collections.abc import AsyncIterable, Iterator
from dataclasses import replace
from decimal import Decimal
from operator import length_hint
from typing import Generic, Self, TypeAlias, TypeVar

from grpc import StatusCode

from . import _native
from ._arguments import Numbers
from ._deadline import Deadline
from ._errors import GameAnalyzerError
from ._headers import Headers
from ._results import Move, Player, Prediction, Side, Solution
from .v1 import game_analyzer_pb2 as pb

T = TypeVar("T")
M = TypeVar("M", bound=Move)
# A request's `nums` and `played`, encoded, and the decimal places of the numbers.
Game: TypeAlias = tuple[bytes, int]
Resumable: TypeAlias = (
    pb.TraceRequest | pb.TraceDecimalRequest | pb.ReviewRequest | pb.TraceVariantRequest
)

MOVES_IN_A_RESPONSE = 1000
SIDES: dict[int, Side] = {pb.SIDE_LEFT: Side.LEFT, pb.SIDE_RIGHT: Side.RIGHT}


class Call(ABC, Generic[T]):
    """One call of the package, which may take several requests."""

    is_unary = False
    is_repeatable = True
    is_done = False
    # The plies, rows or games that have arrived.
    position = 0
    headers: Headers | None = None

    def __init__(self, method: str, timeout: float | None) -> None:
        self.method = method
        self.deadline = None if timeout is None else Deadline(timeout)

    def with_headers(self, headers: Headers | None) -> Self:
        self.headers = headers
        return self

    @abstractmethod
    def request(self) -> bytes | Iterator[bytes]:
        """Asks for what is still missing."""

    @abstractmethod
    def receive(self, response: bytes) -> bool:
        """Takes a response, and tells whether it was the last to its request."""

    @abstractmethod
    def result(self) -> T: ...

    def work_ahead(self) -> None:
        """Uses the time that a server takes to answer a request for a stream."""

    def recover(self, error: GameAnalyzerError) -> GameAnalyzerError | None:
        """None if another request gets round the error. Otherwise, what the caller is told."""
        return error


class Unary(Call[T]):
    is_unary = True

    def __init__(self, method: str, game: Game, options: bytes, timeout: float | None) -> None:
        super().__init__(method, timeout)
        self._request, self._places = game[0] + options, game[1]

    def request(self) -> bytes:
        return self._request

    def receive(self, response: bytes) -> bool:
        self._result: T = _native.decode(self.method, response, self._places)
        self.is_done = True
        return True

    def result(self) -> T:
        return self._result


class Replay(Call[T], Generic[T, M]):
    """A stream of moves. Its result is what the first response opens with."""

    def __init__(
        self,
        method: str,
        game: Game,
        options: Resumable,
        timeout: float | None,
    ) -> None:
        super().__init__(method, timeout)
        self.position = options.resume_after_ply
        self.head: T | None = None
        # Those that have arrived, and that the caller has not been handed.
        self.moves: Iterator[M] = iter(())
        self._game, self._places = game
        self._options = options

    def needs_response(self) -> bool:
        return not (length_hint(self.moves) or self.is_done)

    def is_spent(self) -> bool:
        return self.is_done and not length_hint(self.moves)

    def request(self) -> bytes:
        self._options.batch_size = MOVES_IN_A_RESPONSE
        self._options.resume_after_ply = self.position
        return self._game + self._options.SerializeToString()

    def receive(self, response: bytes) -> bool:
        head, moves, remaining = _native.decode(self.method, response, self._places)
        self.head = self.head or head
        if self.head is None:
            raise malformed("a field is missing")
        if moves:
            self.position = moves[-1].ply
            self.moves = iter(moves)
        self.is_done = not remaining
        return self.is_done

    def result(self) -> T:
        if self.head is None:
            raise RuntimeError("nothing has arrived yet: await the stream, or read a move")
        return self.head


class WideTrace(Replay[Prediction, Move]):
    """For a game whose sums pass 64 bits. TraceDecimal does not tell the next player and side."""

    def __init__(
        self, game: Game, turn: tuple[Player | None, Side | None], ply: int, timeout: float | None
    ) -> None:
        options = pb.TraceDecimalRequest(resume_after_ply=ply)
        super().__init__("TraceDecimal", game, options, timeout)
        self._player, self._side = turn

    def result(self) -> Prediction:
        return replace(super().result(), next_player=self._player, best_side=self._side)


class Solve(Call[Solution]):
    def __init__(self, nums: Numbers | AsyncIterable[object], timeout: float | None) -> None:
        super().__init__("Solve", timeout)
        self.nums = nums
        # Only what can be indexed is sure to yield the same numbers again. Having a length is not
        # enough: a progress bar around a generator has one.
        self.is_repeatable = hasattr(nums, "__getitem__") and not isinstance(
            nums, Iterator | AsyncIterable
        )
        self._responses: list[pb.SolveResponse] = []
        # The numbers that have been read.
        self._count = 0

    def request(self) -> Iterator[bytes]:
        self._responses, self._count = [], 0
        return self.parts(self.nums)

    def parts(self, nums: object) -> Iterator[bytes]:
        """The messages for these numbers, which follow those that have been read."""
        for messages in (upload := _native.Upload(nums, self._count)):
            self._count = upload.index
            yield from messages

    def receive(self, response: bytes) -> bool:
        self._responses.append(pb.SolveResponse.FromString(response))
        self.is_done = self._responses[-1].remaining_move_count == 0 and not self._is_partial()
        return self.is_done

    def _is_partial(self) -> bool:
        """Some HTTP/2 stacks end an upload before they reset it, and the server solves that."""
        return any(it.solution.number_count != self._count for it in self._responses[:1])

    def recover(self, error: GameAnalyzerError) -> GameAnalyzerError:
        message = "the server solved only a part of the upload"
        return (
            GameAnalyzerError(StatusCode.UNAVAILABLE, "", message) if self._is_partial() else error
        )

    def result(self) -> Solution:
        first, runs = self._responses[0], array("q")
        if not first.HasField("solution"):
            raise malformed("a field is missing")
        for response in self._responses:
            runs.extend(response.run_lengths)
        it = first.solution
        return Solution(
            winner=Player(it.winner),
            tied=it.tied,
            margin=Decimal(it.margin),
            player_one_score=Decimal(it.player_one_score),
            player_two_score=Decimal(it.player_two_score),
            number_count=it.number_count,
            first_side=SIDES.get(first.first_side),
            run_lengths=runs,
        )


def malformed(cause: str) -> GameAnalyzerError:
    return GameAnalyzerError(StatusCode.DATA_LOSS, "", f"the response is malformed: {cause}")
