"""Turns the arguments for one game into a call."""

from . import _native
from ._arguments import (
    INT32,
    UINT64,
    Algorithm,
    Difficulty,
    Level,
    Numbers,
    Played,
    Shape,
    Strategy,
    choice,
    integer,
)
from ._calls import Replay, Unary
from ._results import (
    ChosenMove,
    Deal,
    Explanation,
    Move,
    Outcome,
    Prediction,
    ReviewedMove,
    ReviewSummary,
)
from .v1 import game_analyzer_pb2 as pb


def predict(nums: Numbers, played: Played, algorithm: Algorithm) -> Unary[Prediction]:
    request = _native.encode_game(nums, played)
    # The default needs no field, which would take as long to encode as a small game to solve.
    if algorithm != "linear":
        number = choice("algorithm", algorithm, Algorithm, "UNKNOWN_ALGORITHM")
        request += pb.PredictRequest(algorithm=number).SerializeToString()
    return Unary("Predict", request, _native.decode_prediction)


def explain(nums: Numbers) -> Unary[Explanation]:
    return Unary("Explain", _native.encode_game(nums, ()), _native.decode_explanation)


def choose_move(nums: Numbers, played: Played, level: Level, seed: int) -> Unary[ChosenMove]:
    options = pb.ChooseMoveRequest(
        level=choice("level", level, Level, "UNKNOWN_LEVEL"),
        seed=integer("seed", seed, UINT64, "INVALID_NUMBER"),
    )
    request = _native.encode_game(nums, played) + options.SerializeToString()
    return Unary("ChooseMove", request, _native.decode_chosen_move)


def deal(length: int, max_value: int, difficulty: Difficulty, seed: int) -> Unary[Deal]:
    request = pb.DealRequest(
        length=integer("length", length, INT32, "INVALID_DEAL"),
        max_value=integer("max_value", max_value, INT32, "INVALID_DEAL"),
        difficulty=choice("difficulty", difficulty, Difficulty, "INVALID_DEAL"),
        seed=integer("seed", seed, UINT64, "INVALID_DEAL"),
    )
    return Unary("Deal", request.SerializeToString(), _native.decode_deal)


def trace(
    nums: Numbers, played: Played, *, evaluate: bool, resume_after_ply: int
) -> Replay[Prediction, Move]:
    options = pb.TraceRequest(evaluate=evaluate, resume_after_ply=_ply(resume_after_ply))
    return Replay("Trace", _native.encode_game(nums, played), options, _native.decode_trace)


def review(
    nums: Numbers, played: Played, *, summary_only: bool, resume_after_ply: int
) -> Replay[ReviewSummary, ReviewedMove]:
    options = pb.ReviewRequest(summary_only=summary_only, resume_after_ply=_ply(resume_after_ply))
    return Replay("Review", _native.encode_game(nums, played), options, _native.decode_review)


def trace_variant(
    nums: Numbers,
    shape: Shape,
    player_one: Strategy,
    player_two: Strategy,
    *,
    outcome_only: bool,
    resume_after_ply: int,
) -> Replay[Outcome, Move]:
    options = pb.TraceVariantRequest(
        shape=choice("shape", shape, Shape, "UNKNOWN_VARIANT"),
        player_one=choice("player_one", player_one, Strategy, "UNKNOWN_VARIANT"),
        player_two=choice("player_two", player_two, Strategy, "UNKNOWN_VARIANT"),
        outcome_only=outcome_only,
        resume_after_ply=_ply(resume_after_ply),
    )
    return Replay("TraceVariant", _native.encode_game(nums, ()), options, _native.decode_variant)


def _ply(ply: int) -> int:
    return integer("resume_after_ply", ply, INT32, "INVALID_RESUME_PLY")
