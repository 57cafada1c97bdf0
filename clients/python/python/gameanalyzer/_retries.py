"""Whether to try a call again, and after how long."""

import random
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from grpc import StatusCode

from ._calls import Call
from ._errors import GameAnalyzerError, cancelled
from ._replicas import Replica, Replicas
from ._status import Failure

FIRST_PAUSE = 0.25
LONGEST_PAUSE = 4.0
# The caller's seeded generator is left alone, and forked workers draw different pauses.
_jitter = random.SystemRandom()


@dataclass(frozen=True, slots=True)
class Retry:
    """What `on_retry` hears before a call is tried again.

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
    is_closed: bool = False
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
        # A replica for each attempt since the latest pause.
        self.failed: list[Replica] = []
        # The latest attempt's token, and the server's refusal of it.
        self._token: str | None = None
        self._refusal: GameAnalyzerError | None = None
        self._may_renew_token = True

    def timeout(self) -> float | None:
        """The seconds that the next attempt has. Raises an error if there must be none."""
        if self._policy.is_closed:
            raise cancelled("client")
        return self._deadline.left() if self._deadline else None

    def receive(self, response: bytes) -> bool:
        self._policy.has_been_answered = True
        position, is_last = self._call.position, self._call.receive(response)
        if self._call.position != position:
            self.failed = []
        return is_last

    def use_token(self, token: str) -> None:
        """Raises the refusal of the previous attempt, if this is the token that was refused."""
        refusal, self._refusal = self._refusal, None
        if refusal and token == self._token:
            self._stuck_at = None
            raise refusal
        self._token = token

    def pause_after(self, failure: Failure, replica: Replica | None, replicas: Replicas) -> float:
        """The seconds to wait before the next attempt. Raises the error if there is to be none."""
        policy, call, left, status = self._policy, self._call, self.timeout(), failure.error
        policy.has_been_answered |= failure.is_from_server
        if self._deadline and status.code == StatusCode.DEADLINE_EXCEEDED:
            raise self._deadline.error() from status.__cause__
        if (error := call.recover(status)) is None:
            return 0

        now = time.monotonic()
        if call.position != self._stuck_at:
            self._stuck_at, self._may_renew_token = call.position, True
            self._give_up_at, self._pause = now + policy.retry_for, FIRST_PAUSE
        is_refused = error.code == StatusCode.UNAUTHENTICATED and self._token is not None
        if is_refused and call.is_repeatable and self._may_renew_token:
            self._refusal, self._may_renew_token = error, False
            return 0

        is_transient = failure.is_transient or error.code == StatusCode.UNAVAILABLE
        may_retry = is_transient and call.is_repeatable and now < self._give_up_at
        self.failed += [replica] if replica else []
        if may_retry and replicas.has_another(self.failed, policy.has_been_answered):
            pause = 0.0
        elif (
            may_retry and policy.has_been_answered and now + failure.asked_pause < self._give_up_at
        ):
            pause = max(self._pause, failure.asked_pause) * _jitter.uniform(1, 1.5)
            pause = min(pause, self._give_up_at - now)
            self._pause, self.failed = min(2 * self._pause, LONGEST_PAUSE), []
            self._may_renew_token = True
        else:
            self._stuck_at, self.failed = None, []
            raise error from status.__cause__
        if left is not None and left <= pause:
            # No attempt follows: the next `timeout` raises the deadline's error.
            return left
        if policy.on_retry:
            policy.on_retry(Retry(call.method, error, pause, call.position))
        return pause
