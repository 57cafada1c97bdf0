"""The back end that solves in this process."""

from typing import Any

from . import _native
from ._analyzer import Analyzer
from ._calls import Call
from ._errors import GameAnalyzerError
from ._export import Export


class LocalExchange:
    def __init__(self, call: Call[Any]) -> None:
        self._call = call
        self._reply: _native.Reply | None = None

    def advance(self) -> None:
        call = self._call
        # A reply that fails or is interrupted is not read again.
        reply, self._reply = self._reply, None
        if call.deadline:
            call.deadline.left()
        try:
            if type(call) is Export and call.is_plain_results:
                return call.solve_part()
            reply = reply or _native.Reply(call.method, call.request(), call.deadline)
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
    def _exchange(self, call: Call[Any]) -> LocalExchange:
        return LocalExchange(call)
