"""AsyncClient behind a blocking face, so that one test serves all back ends; and a faulty proxy."""

import asyncio
from contextlib import contextmanager
from itertools import islice
from typing import NamedTuple

import grpc
from google.rpc import error_details_pb2, status_pb2

import gameanalyzer as ga
from support import grpc_proxy


class Blocking:
    def __init__(self, target, **options):
        self._client = ga.AsyncClient(target, **options)
        self._loop = asyncio.new_event_loop()

    def __getattr__(self, name):
        def call(*args, **options):
            result = self._loop.run_until_complete(getattr(self._client, name)(*args, **options))
            return BlockingStream(self._loop, result) if hasattr(result, "__aiter__") else result

        return call

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()
        self._loop.run_until_complete(self._loop.shutdown_asyncgens())
        self._loop.close()


class BlockingStream:
    def __init__(self, loop, stream):
        self._loop, self._stream = loop, stream

    def __getattr__(self, name):
        return getattr(self._stream, name)

    def __iter__(self):
        moves = aiter(self._stream)
        while move := self._loop.run_until_complete(anext(moves, None)):
            yield move


class Fault(NamedTuple):
    """Ends a call with this status, after so many responses."""

    code: str = "UNAVAILABLE"
    reason: str = ""
    after: int = 0
    delay_ms: int = 0


@contextmanager
def faulty(target, faults):
    """A proxy that gives each call the next fault, where that is not None. It counts the calls."""
    faults, calls = iter(faults), []

    def handle(name, forward, context):
        calls.append(name)
        fault = next(faults, None)
        responses = forward()
        context.add_callback(responses.cancel)
        yield from islice(responses, fault.after if fault else None)
        if fault and fault.code != "OK":
            code = grpc.StatusCode[fault.code]
            status = status_pb2.Status(code=code.value[0], message="broken")
            retry = error_details_pb2.RetryInfo()
            retry.retry_delay.FromMilliseconds(fault.delay_ms)
            status.details.add().Pack(retry)
            status.details.add().Pack(error_details_pb2.ErrorInfo(reason=fault.reason))
            context.set_trailing_metadata([("grpc-status-details-bin", status.SerializeToString())])
            context.abort(code, "broken")

    with grpc_proxy(target, handle) as address:
        yield address, calls
