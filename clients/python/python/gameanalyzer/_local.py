"""The back end that solves in this process."""

from typing import Any

from . import _native
from ._analyzer import Analyzer
from ._calls import Call
from ._deadline import Deadline
from ._errors import GameAnalyzerError
from ._many_games import Export


class LocalExchange:
    def __init__(self, call: Call[Any], timeout: float | None) -> None:
        self._call = call
        self._deadline = None if timeout is None else Deadline(timeout)
        self._reply: _native.Reply | None = None

    def advance(self) -> None:
        call = self._call
        # A reply that fails or is interrupted is not read again.
        reply, self._reply = self._reply, None
        if self._deadline:
            self._deadline.left()
        try:
            if type(call) is Export and call.is_plain_results:
                return call.solve_part(self._deadline)
            reply = reply or _native.Reply(call.method, call.request(), self._deadline)
            if not call.receive(reply.read()):
                self._reply = reply
        except GameAnalyzerError as error:
            if (told := call.recover(error)) is error:
                raise
            if told:
                raise told from None

    def cancel(self) -> None:
        """Nothing runs between two responses, and a new request would solve the game again."""


class Local(Analyzer):
    def _exchange(self, call: Call[Any], timeout: float | None) -> LocalExchange:
        return LocalExchange(call, timeout)
