"""Exact analysis of the take-from-either-end game.

Two players alternately take a number from either end of an array. The higher
total wins, and a tie goes to player one.

>>> import gameanalyzer as ga
>>> ga.predict([1, 5, 233, 7]).margin
222

The functions solve in this process. `Client` and `AsyncClient` have the same
methods, and ask a server. The generated stubs are in `gameanalyzer.v1`.
"""

from ._async_client import AsyncClient
from ._client import Client
from ._errors import GameAnalyzerError
from ._local import Local as _Local
from ._results import (
    Block,
    ChosenMove,
    Deal,
    Evaluation,
    Explanation,
    Fusion,
    Grade,
    Move,
    Outcome,
    Player,
    PlayerSummary,
    Prediction,
    ReviewedMove,
    ReviewSummary,
    Side,
    Solution,
    SolvedMove,
    Stakes,
)
from ._retries import Retry
from ._streams import AsyncReview, AsyncTrace, AsyncVariantTrace, Review, Trace, VariantTrace

_here = _Local()
batch_predict = _here.batch_predict
choose_move = _here.choose_move
deal = _here.deal
explain = _here.explain
export = _here.export
predict = _here.predict
review = _here.review
solve = _here.solve
trace = _here.trace
trace_variant = _here.trace_variant

__all__ = [
    "AsyncClient",
    "AsyncReview",
    "AsyncTrace",
    "AsyncVariantTrace",
    "Block",
    "ChosenMove",
    "Client",
    "Deal",
    "Evaluation",
    "Explanation",
    "Fusion",
    "GameAnalyzerError",
    "Grade",
    "Move",
    "Outcome",
    "Player",
    "PlayerSummary",
    "Prediction",
    "Retry",
    "Review",
    "ReviewSummary",
    "ReviewedMove",
    "Side",
    "Solution",
    "SolvedMove",
    "Stakes",
    "Trace",
    "VariantTrace",
    "batch_predict",
    "choose_move",
    "deal",
    "explain",
    "export",
    "predict",
    "review",
    "solve",
    "trace",
    "trace_variant",
]

# Pickles and tracebacks then name the package, and not a private module that may move.
for _name in __all__:
    if isinstance(_class := globals()[_name], type):
        _class.__module__ = __name__
