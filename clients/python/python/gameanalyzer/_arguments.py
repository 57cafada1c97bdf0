"""The types of arguments, and their checks. Arrays and moves are checked by the extension."""

import operator
from collections.abc import Iterable
from typing import Any, Literal, TypeAlias, get_args

from grpc import StatusCode

from ._errors import GameAnalyzerError

Numbers: TypeAlias = Iterable[Any]
Played: TypeAlias = str | Iterable[str]
Errors: TypeAlias = Literal["raise", "null"]

# Each is in the order of its enum in the .proto, from 1.
Algorithm: TypeAlias = Literal["linear", "minimax", "memoized", "table", "rolling_row"]
Content: TypeAlias = Literal["line", "evaluated_line", "review", "result"]
Difficulty: TypeAlias = Literal["easy", "medium", "hard"]
Level: TypeAlias = Literal["beginner", "easy", "medium", "hard", "perfect", "greedy"]
Shape: TypeAlias = Literal["row", "circle"]
Strategy: TypeAlias = Literal["best", "greedy"]

INT32 = range(-(2**31), 2**31)
UINT64 = range(2**64)


def choice(name: str, word: str, kind: object, reason: str) -> Any:
    """The number in the .proto of one of a `Literal`'s words."""
    words = get_args(kind)
    if word not in words:
        message = f"{name} is {word!r}, but must be one of {', '.join(words)}"
        raise GameAnalyzerError(StatusCode.INVALID_ARGUMENT, reason, message)
    return words.index(word) + 1


def integer(name: str, value: int, fits: range, reason: str) -> int:
    """Checks only that it fits its field. The service knows the narrower range."""
    try:
        value = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be an integer, not {type(value).__name__}") from None
    if value not in fits:
        message = f"{name} is out of range: it holds {fits[0]} to {fits[-1]}"
        raise GameAnalyzerError(StatusCode.INVALID_ARGUMENT, reason, message)
    return value
