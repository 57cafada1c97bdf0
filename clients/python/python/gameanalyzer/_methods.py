"""Each method's arguments and description, and the call that it makes. Nothing here does I/O."""

from collections.abc import AsyncIterable, Iterable
from typing import TYPE_CHECKING

from . import _native
from ._arguments import (
    INT32,
    UINT64,
    Algorithm,
    Content,
    Difficulty,
    Errors,
    Level,
    Numbers,
    Played,
    Shape,
    Strategy,
    choice,
    integer,
)
from ._calls import Call, Replay, Solve, Unary, WideTrace
from ._errors import GameAnalyzerError
from ._export import Export
from ._headers import Headers
from ._many_games import BatchPredict
from ._results import (
    ChosenMove,
    Deal,
    Explanation,
    Move,
    Outcome,
    Prediction,
    ReviewedMove,
    ReviewSummary,
    Solution,
)
from .v1 import game_analyzer_pb2 as pb

if TYPE_CHECKING:
    import pyarrow


def predict(
    nums: Numbers,
    played: Played = (),
    *,
    algorithm: Algorithm = "linear",
    timeout: float | None = None,
    headers: Headers | None = None,
) -> Call[Prediction]:
    """Tells who wins under optimal play, by how much, and with which move.

    Args:
        nums: The whole array: a list, an iterator, a NumPy array or a column. It may hold
            `Decimal`s, strings and floats. Figures are `int`s if every number is whole, and
            otherwise exact `Decimal`s.
        played: The moves made so far, as in "RRLL" or ["right", Side.LEFT].
        algorithm: All give the same answer. The others are slower, and take fewer numbers.
        timeout: Seconds for the whole call, retries included. Every call takes it.
        headers: Are sent to a server, and replace the client's of the same name. Every call takes
            them, and one that is solved in this process ignores them.
    """
    options = b""
    # The default needs no field, which would take as long to encode as a small game to solve.
    if algorithm != "linear":
        number = choice("algorithm", algorithm, Algorithm, "UNKNOWN_ALGORITHM")
        options = pb.PredictRequest(algorithm=number).SerializeToString()
    return Unary("Predict", _native.encode_game(nums, played), options, timeout).with_headers(
        headers
    )


def batch_predict(
    games: Iterable[Numbers | None],
    played: Iterable[Played] | None = None,
    *,
    timeout: float | None = None,
    headers: Headers | None = None,
) -> Call[list[Prediction | GameAnalyzerError]]:
    """Predicts many games. One that cannot be played has its error in its place.

    Args:
        games: A list of arrays, a 2-D array or a column of lists.
        played: The moves made so far, with an entry for each game.
    """
    return BatchPredict(_native.Games(games, played), timeout).with_headers(headers)


def trace(
    nums: Numbers,
    played: Played = (),
    *,
    evaluate: bool = False,
    resume_after_ply: int = 0,
    timeout: float | None = None,
    headers: Headers | None = None,
) -> Replay[Prediction, Move]:
    """Streams optimal play, from the position after `played` to the end.

    Args:
        nums: As for `predict`, but their sums may pass 64 bits. Then no `evaluation` is set.
        evaluate: Sets `evaluation` on every move. It is an error if the sums pass 64 bits.
        resume_after_ply: Skips the moves up to and including this ply.
    """
    options = pb.TraceRequest(evaluate=evaluate, resume_after_ply=_ply(resume_after_ply))
    if evaluate:
        return Replay("Trace", _native.encode_game(nums, played), options, timeout).with_headers(
            headers
        )
    game, turn = _native.encode_trace(nums, played)
    if turn:
        return WideTrace(game, turn, options.resume_after_ply, timeout).with_headers(headers)
    return Replay("Trace", game, options, timeout).with_headers(headers)


def review(
    nums: Numbers,
    played: Played,
    *,
    summary_only: bool = False,
    resume_after_ply: int = 0,
    timeout: float | None = None,
    headers: Headers | None = None,
) -> Replay[ReviewSummary, ReviewedMove]:
    """Streams the moves in `played`, each graded against optimal play.

    Args:
        summary_only: Gives the summary and no moves.
        resume_after_ply: Skips the moves up to and including this ply.
    """
    options = pb.ReviewRequest(summary_only=summary_only, resume_after_ply=_ply(resume_after_ply))
    game = _native.encode_game(nums, played)
    return Replay("Review", game, options, timeout).with_headers(headers)


def explain(
    nums: Numbers, *, timeout: float | None = None, headers: Headers | None = None
) -> Call[Explanation]:
    """Tells why the line of a game of at most 500 numbers is best."""
    game = _native.encode_game(nums, ())
    return Unary("Explain", game, b"", timeout).with_headers(headers)


def solve(
    nums: Numbers | AsyncIterable[object],
    *,
    timeout: float | None = None,
    headers: Headers | None = None,
) -> Call[Solution]:
    """Solves a game of any length while it reads it.

    Integers of any size, `Decimal`s and strings are exact, and a float counts as it prints.
    If `nums` raises an error, so does this. Only `AsyncClient` takes an asynchronous iterable.
    """
    return Solve(nums, timeout).with_headers(headers)


def export(
    games: Iterable[Numbers | None],
    played: Iterable[Played] | None = None,
    *,
    content: Content = "line",
    places: int | None = None,
    errors: Errors = "raise",
    timeout: float | None = None,
    headers: Headers | None = None,
) -> Call["pyarrow.Table"]:
    """Gives the moves or the results of many games as one table. Needs pyarrow.

    Args:
        games: A list of arrays, a 2-D array or a column of lists. A null game has a row of
            nulls in a table of results, and no rows in the others.
        played: The moves made so far, with an entry for each game.
        content: "result" has a row for each game, and the others one for each move.
        places: Makes the figures `decimal128` with so many places. A game that needs more is bad.
            Without it, they are `int64` if every number is whole, or have the most places needed.
        errors: "raise" fails the call for a bad game. "null" treats it as a null game, and gives
            a table of results the column `error`.
    """
    return Export(_native.Games(games, played), content, places, errors, timeout).with_headers(
        headers
    )


def choose_move(
    nums: Numbers,
    played: Played = (),
    *,
    level: Level = "perfect",
    seed: int = 0,
    timeout: float | None = None,
    headers: Headers | None = None,
) -> Call[ChosenMove]:
    """Makes the next move, as an opponent of this level would. One seed serves a game."""
    options = pb.ChooseMoveRequest(
        level=choice("level", level, Level, "UNKNOWN_LEVEL"),
        seed=integer("seed", seed, UINT64, "INVALID_NUMBER"),
    )
    game = _native.encode_game(nums, played)
    return Unary("ChooseMove", game, options.SerializeToString(), timeout).with_headers(headers)


def deal(
    *,
    length: int = 12,
    max_value: int = 99,
    difficulty: Difficulty = "medium",
    seed: int = 0,
    timeout: float | None = None,
    headers: Headers | None = None,
) -> Call[Deal]:
    """Makes a puzzle of 8 to 64 numbers. The same arguments always give the same one."""
    request = pb.DealRequest(
        length=integer("length", length, INT32, "INVALID_DEAL"),
        max_value=integer("max_value", max_value, INT32, "INVALID_DEAL"),
        difficulty=choice("difficulty", difficulty, Difficulty, "INVALID_DEAL"),
        seed=integer("seed", seed, UINT64, "INVALID_DEAL"),
    )
    return Unary("Deal", (b"", 0), request.SerializeToString(), timeout).with_headers(headers)


def trace_variant(
    nums: Numbers,
    *,
    shape: Shape = "row",
    player_one: Strategy = "best",
    player_two: Strategy = "best",
    outcome_only: bool = False,
    resume_after_ply: int = 0,
    timeout: float | None = None,
    headers: Headers | None = None,
) -> Replay[Outcome, Move]:
    """Streams a game in which the numbers form a circle, or a player is greedy.

    Args:
        outcome_only: Gives the outcome and no moves.
        resume_after_ply: Skips the moves up to and including this ply.
    """
    options = pb.TraceVariantRequest(
        shape=choice("shape", shape, Shape, "UNKNOWN_VARIANT"),
        player_one=choice("player_one", player_one, Strategy, "UNKNOWN_VARIANT"),
        player_two=choice("player_two", player_two, Strategy, "UNKNOWN_VARIANT"),
        outcome_only=outcome_only,
        resume_after_ply=_ply(resume_after_ply),
    )
    game = _native.encode_game(nums, ())
    return Replay("TraceVariant", game, options, timeout).with_headers(headers)


def _ply(ply: int) -> int:
    return integer("resume_after_ply", ply, INT32, "INVALID_RESUME_PLY")
