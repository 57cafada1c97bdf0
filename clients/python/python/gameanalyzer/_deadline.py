"""The caller's time limit."""

import time

from grpc import StatusCode

from ._errors import GameAnalyzerError

# gRPC overflows on an infinite timeout.
MAX_SECONDS = 1e8


class Deadline:
    """When a call must have ended, with all its attempts and parts."""

    def __init__(self, timeout: float) -> None:
        self._timeout = timeout
        self._end = time.monotonic() + timeout

    def left(self) -> float:
        """The seconds that remain. Raises the error if there are none."""
        if (left := self._end - time.monotonic()) > 0:
            return min(left, MAX_SECONDS)
        raise self.error()

    def error(self) -> GameAnalyzerError:
        message = f"the timeout of {self._timeout} s passed"
        return GameAnalyzerError(StatusCode.DEADLINE_EXCEEDED, "DEADLINE_EXCEEDED", message)
