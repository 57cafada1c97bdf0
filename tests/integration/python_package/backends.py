"""AsyncClient behind a blocking face, so that one test serves all back ends; and a faulty proxy."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import islice
from typing import NamedTuple

import grpc
from google.rpc import error_details_pb2, status_pb2

import gameanalyzer as ga
from support import TIMEOUT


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

    def forward(method, requests, context):
        calls.append(method.split("/")[-1])
        fault = next(faults, None)
        responses = channel.stream_stream(method)(requests, timeout=TIMEOUT)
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

    class Handler(grpc.GenericRpcHandler):
        def service(self, details):
            return grpc.stream_stream_rpc_method_handler(lambda *it: forward(details.method, *it))

    proxy = grpc.server(ThreadPoolExecutor(4), handlers=[Handler()])
    port = proxy.add_insecure_port("127.0.0.1:0")
    with grpc.insecure_channel(target) as channel:
        proxy.start()
        try:
            yield f"127.0.0.1:{port}", calls
        finally:
            proxy.stop(None).wait()
