"""Whether to try a call again, and after how long."""

import random
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import grpc
from google.protobuf.message import DecodeError
from google.rpc.error_details_pb2 import ErrorInfo, RetryInfo
from google.rpc.status_pb2 import Status
from grpc import StatusCode

from ._calls import Call
from ._errors import GameAnalyzerError, cancelled, from_failure

FIRST_PAUSE = 0.25
LONGEST_PAUSE = 4.0
# With no reason, these are how a reset shows.
RESETS = (StatusCode.CANCELLED, StatusCode.INTERNAL, StatusCode.UNKNOWN)
# The caller's seeded generator is left alone, and forked workers draw different pauses.
_jitter = random.SystemRandom()


@dataclass(frozen=True, slots=True)
class Retry:
    """What `on_retry` hears before each pause.

    Attributes:
        method: The RPC, such as "Trace".
        error: Why the attempt failed.
        delay: The seconds until the next one.
        resume_after: The last ply, or the count of rows or games, that has arrived.
    """

    method: str
    error: GameAnalyzerError
    delay: float
    resume_after: int


@dataclass
class Policy:
    """What a client's calls share."""

    retry_for: float
    on_retry: Callable[[Retry], object] | None
    is_closed: Callable[[], bool]
    has_been_answered: bool = False

    def __post_init__(self) -> None:
        if not self.retry_for >= 0:
            raise ValueError(f"retry_for is {self.retry_for}, but must be at least 0")


class Attempts:
    """The attempts at one call."""

    def __init__(self, policy: Policy, call: Call[Any]) -> None:
        self._policy = policy
        self._call = call
        self._deadline = call.deadline
        # Where the call stood at its latest failure.
        self._stuck_at: int | None = None
        self._give_up_at = self._pause = 0.0

    def timeout(self) -> float | None:
        """The seconds that the next attempt has. Raises an error if there must be none."""
        if self._policy.is_closed():
            raise cancelled("client")
        return self._deadline.left() if self._deadline else None

    def receive(self, response: bytes) -> bool:
        self._policy.has_been_answered = True
        return self._call.receive(response)

    def pause_after(self, cause: grpc.RpcError | None) -> float:
        """The seconds to wait before the next attempt. Raises the error if there is to be none.

        Without a cause, the reply ended before its last response.
        """
        policy, call, left = self._policy, self._call, self.timeout()
        status, asked_pause = _read_status(cause)
        policy.has_been_answered |= bool(status.reason) or _has_headers(cause)
        if self._deadline and status.code == StatusCode.DEADLINE_EXCEEDED:
            raise self._deadline.error() from cause
        if (error := call.recover(status)) is None:
            return 0

        now = time.monotonic()
        if call.position != self._stuck_at:
            self._stuck_at = call.position
            self._give_up_at, self._pause = now + policy.retry_for, FIRST_PAUSE
        is_passing = error.code == StatusCode.UNAVAILABLE or (
            error.code in RESETS and not error.reason
        )
        may_retry = is_passing and call.is_repeatable and policy.has_been_answered
        if not may_retry or now + asked_pause >= self._give_up_at:
            self._stuck_at = None
            raise error from cause

        pause = max(self._pause, asked_pause) * _jitter.uniform(1, 1.5)
        pause = min(pause, self._give_up_at - now)
        self._pause = min(2 * self._pause, LONGEST_PAUSE)
        if left is not None and left <= pause:
            # No attempt follows: the next `timeout` raises the deadline's error.
            return left
        if policy.on_retry:
            policy.on_retry(Retry(call.method, error, pause, call.position))
        return pause


def _has_headers(cause: Any) -> bool:
    """Whether a reply had begun. gRPC hides its own headers, but the server also sends `date`."""
    return cause is not None and bool(cause.initial_metadata())


def _read_status(cause: Any) -> tuple[GameAnalyzerError, float]:
    """The error, and the seconds that the server asks to wait."""
    if cause is None:
        message = "the reply ended before its last message"
        return GameAnalyzerError(StatusCode.UNAVAILABLE, "", message), 0
    info, retry = ErrorInfo(), RetryInfo()
    for key, value in cause.trailing_metadata() or ():
        if key == "grpc-status-details-bin":
            # Details that a proxy has damaged still leave the code and the message.
            with suppress(DecodeError):
                for detail in Status.FromString(value).details:
                    detail.Unpack(info)
                    detail.Unpack(retry)
    game = int(info.metadata["game"]) if "game" in info.metadata else None
    error = from_failure(cause.code().value[0], info.reason, cause.details() or "", game)
    return error, retry.retry_delay.ToNanoseconds() / 1e9
