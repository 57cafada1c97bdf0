"""The back end that solves in this process."""

from collections.abc import Callable
from functools import wraps
from typing import Any, Concatenate, ParamSpec

from . import _native
from ._analyzer import Analyzer
from ._calls import Call
from ._errors import GameAnalyzerError
from ._export import Export
from ._results import Prediction

P = ParamSpec("P")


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
            if type(call) is Export and call.solve_here():
                return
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


def _with_shortcut(
    predict: Callable[Concatenate[Any, P], Prediction],
) -> Callable[Concatenate[Any, P], Prediction]:
    """For a short list and no option, a request would take longer than the solving."""

    @wraps(predict)
    def method(self: "Local", /, *args: P.args, **kwargs: P.kwargs) -> Prediction:
        found = None if kwargs or len(args) != 1 else _native.predict_short(args[0])
        return found or predict(self, *args, **kwargs)

    return method


class Local(Analyzer):
    predict = _with_shortcut(Analyzer.predict)

    def _exchange(self, call: Call[Any]) -> LocalExchange:
        return LocalExchange(call)
