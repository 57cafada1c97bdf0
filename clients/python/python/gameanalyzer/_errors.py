"""The one error type."""

from grpc import StatusCode

_CODES = {code.value[0]: code for code in StatusCode}


class GameAnalyzerError(Exception):
    """A call that failed, in this process or on a server.

    Attributes:
        code: The gRPC status code.
        reason: A stable name for the cause, such as "SCORE_OVERFLOW". It is
            empty if the transport or a proxy raised the error.
        message: The cause, for people.
        game: The index of the game that failed an export, and otherwise None.
    """

    game: int | None = None

    def __init__(self, code: StatusCode | str, reason: str = "", message: str = "") -> None:
        # To add its own words, an engine such as polars makes an error anew from a text alone.
        if isinstance(code, str):
            message = code
        self.code: StatusCode = StatusCode.UNKNOWN if isinstance(code, str) else code
        super().__init__(self.code, reason, message)
        self.reason = reason
        self.message = message

    def __str__(self) -> str:
        return f"{self.reason or self.code.name}: {self.message}"

    def __repr__(self) -> str:
        return f"GameAnalyzerError({self.code}, {self.reason!r}, {self.message!r})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, GameAnalyzerError) and self.args == other.args

    def __hash__(self) -> int:
        return hash(self.args)


def cancelled(what: str) -> GameAnalyzerError:
    """For a call that its caller has ended, by closing `what`."""
    return GameAnalyzerError(StatusCode.CANCELLED, "CANCELLED", f"the {what} is closed")


def from_failure(code: int, reason: str, message: str, game: int | None) -> GameAnalyzerError:
    """From the number of a status code, and the other attributes."""
    error = GameAnalyzerError(_CODES.get(code, StatusCode.UNKNOWN), reason, message)
    error.game = game
    return error
