"""Makes the functions of `_methods` into methods that block, and methods for asyncio."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Coroutine
from functools import update_wrapper
from inspect import Parameter, signature
from typing import Any, Concatenate, ParamSpec, TypeVar, get_args

from . import _methods, _streams
from ._calls import Call
from ._exchange import RemoteExchange

P = ParamSpec("P")
T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., object])


def _blocking(make: Callable[P, Call[T]]) -> Callable[Concatenate[Any, P], T]:
    def method(self: "Analyzer", /, *args: P.args, **kwargs: P.kwargs) -> T:
        exchange = self._exchange(call := make(*args, **kwargs))
        while not call.is_done:
            exchange.advance()
        return call.result()

    return _described(method, make)


def _awaited(make: Callable[P, Call[T]]) -> Callable[Concatenate[Any, P], Coroutine[Any, Any, T]]:
    async def method(self: "AsyncAnalyzer", /, *args: P.args, **kwargs: P.kwargs) -> T:
        exchange = self._exchange(call := make(*args, **kwargs))
        while not call.is_done:
            await exchange.step()
        return call.result()

    return _described(method, make)


def _streamed(
    make: Callable[P, Call[Any]], stream: Callable[[Any, Any], T]
) -> Callable[Concatenate[Any, P], T]:
    def method(self: "Analyzer | AsyncAnalyzer", /, *args: P.args, **kwargs: P.kwargs) -> T:
        return stream(call := make(*args, **kwargs), self._exchange(call))

    return _described(method, make, stream)


def _described(method: F, make: Callable[..., object], result: object = None) -> F:
    """Gives `help` the name, the text and the arguments of `make`, and the type of the result."""
    shown = signature(make)
    vars(update_wrapper(method, make))["__signature__"] = shown.replace(
        parameters=[Parameter("self", Parameter.POSITIONAL_ONLY), *shown.parameters.values()],
        return_annotation=result or get_args(shown.return_annotation)[0],
    )
    return method


class Analyzer(ABC):
    @abstractmethod
    def _exchange(self, call: Call[Any]) -> _streams.Exchange: ...

    predict = _blocking(_methods.predict)
    batch_predict = _blocking(_methods.batch_predict)
    explain = _blocking(_methods.explain)
    solve = _blocking(_methods.solve)
    export = _blocking(_methods.export)
    choose_move = _blocking(_methods.choose_move)
    deal = _blocking(_methods.deal)
    trace = _streamed(_methods.trace, _streams.Trace)
    review = _streamed(_methods.review, _streams.Review)
    trace_variant = _streamed(_methods.trace_variant, _streams.VariantTrace)


class AsyncAnalyzer(ABC):
    @abstractmethod
    def _exchange(self, call: Call[Any]) -> RemoteExchange: ...

    predict = _awaited(_methods.predict)
    batch_predict = _awaited(_methods.batch_predict)
    explain = _awaited(_methods.explain)
    solve = _awaited(_methods.solve)
    export = _awaited(_methods.export)
    choose_move = _awaited(_methods.choose_move)
    deal = _awaited(_methods.deal)
    trace = _streamed(_methods.trace, _streams.AsyncTrace)
    review = _streamed(_methods.review, _streams.AsyncReview)
    trace_variant = _streamed(_methods.trace_variant, _streams.AsyncVariantTrace)
