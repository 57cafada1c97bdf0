"""A proxy on loopback that passes HTTP/2 frames on, and gives each call the next fault.

Windows and pings stay those of the two ends, so the server still sees a slow reader.
"""

import base64
import socket
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field

import hpack
import pyarrow as pa
from google.rpc import code_pb2, error_details_pb2, status_pb2
from hyperframe.frame import DataFrame, Frame, HeadersFrame, RstStreamFrame, WindowUpdateFrame

from gameanalyzer.v1.game_analyzer_pb2 import ExportResponse
from support import address_of, listener

PREFACE_BYTES = 24
RESET_CODES = {"NO_ERROR": 0, "INTERNAL_ERROR": 2, "CANCEL": 8}
NEVER = float("inf")


@dataclass
class Fault:
    """See scenarios.yaml."""

    at: float | str = NEVER
    do: str = ""
    code: str = ""
    reason: str = ""
    delay_ms: int = 0
    row_count: int = 0
    status: int = 0
    end_upload_at: float = NEVER

    def trailers(self):
        status = status_pb2.Status(code=code_pb2.Code.Value(self.code), message="broken")
        trailers = [("grpc-status", str(status.code)), ("grpc-message", status.message)]
        if not self.reason:
            return trailers
        retry = error_details_pb2.RetryInfo()
        retry.retry_delay.FromMilliseconds(self.delay_ms)
        status.details.add().Pack(retry)
        status.details.add().Pack(error_details_pb2.ErrorInfo(reason=self.reason))
        details = base64.b64encode(status.SerializeToString()).rstrip(b"=")
        return [*trailers, ("grpc-status-details-bin", details)]

    def export_response(self):
        """Has one row, and no `first_game`."""
        table, sink = pa.table({"game": pa.array([0], pa.int32())}), pa.BufferOutputStream()
        with pa.ipc.new_stream(sink, table.schema) as writer:
            writer.write_table(table)
        it = ExportResponse(arrow_stream=sink.getvalue().to_pybytes(), row_count=self.row_count)
        return it.ByteSize().to_bytes(5) + it.SerializeToString()


class Messages:
    """The messages of one direction of a call, up to a limit. 1.5 is amid the second."""

    def __init__(self, limit):
        self.whole = []
        self._limit = limit if isinstance(limit, int | float) else NEVER
        self._rest = bytearray()

    @property
    def at_limit(self):
        return len(self.whole) + (0.5 if len(self._rest) > 5 else 0) >= self._limit

    def take(self, data):
        """The start of `data` that is within the limit."""
        taken = 0
        while taken < len(data) and not self.at_limit:
            # First the prefix and one byte, where a limit may lie, and then the rest.
            length = 5 + int.from_bytes(self._rest[1:5]) if len(self._rest) >= 5 else 5
            end = 6 if len(self._rest) == 5 else length
            piece = data[taken : taken + end - len(self._rest)]
            self._rest += piece
            taken += len(piece)
            if len(self._rest) == 5 + int.from_bytes(self._rest[1:5]):
                self.whole.append(bytes(self._rest[5:]))
                self._rest.clear()
        return data[:taken]


@dataclass
class Call:
    headers: dict
    fault: Fault
    proxy: "Proxy"
    began: float = field(default_factory=time.monotonic)
    has_head: bool = False
    is_uploading: bool = True
    is_broken: bool = False
    has_ended: bool = False

    def __post_init__(self):
        self.method = self.headers[":path"].split("/")[-1]
        self.requests = Messages(self.fault.end_upload_at)
        self.responses = Messages(self.fault.at)


class Peer:
    def __init__(self, sock):
        sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.sock, self.reader = sock, sock.makefile("rb")
        self.decoder = hpack.Decoder()
        self.decoder.max_allowed_table_size = 1 << 20
        self._lock = threading.Lock()

    def frames(self):
        while len(head := self.reader.read(9)) == 9:
            frame, length = Frame.parse_frame_header(memoryview(head))
            if len(body := self.reader.read(length)) < length:
                return
            frame.parse_body(memoryview(body))
            yield frame, head + body

    def send(self, data):
        with self._lock:
            self.sock.sendall(data.serialize() if isinstance(data, Frame) else data)

    def send_headers(self, stream, headers, is_last):
        # With no table, the proxy can drop and add headers.
        block = hpack.Encoder().encode(hpack.NeverIndexedHeaderTuple(*it) for it in headers)
        self.send(HeadersFrame(stream, block, flags=["END_HEADERS", *["END_STREAM"] * is_last]))

    def refund(self, dropped, *streams):
        for stream in streams if dropped else ():
            self.send(WindowUpdateFrame(stream, dropped))


class Connection:
    def __init__(self, proxy, client, server):
        self._proxy, self._client, self._server = proxy, Peer(client), Peer(server)
        self._calls = {}
        self._is_silent = False
        self.is_open = True
        for relay in [self._relay_requests, self._relay_replies]:
            threading.Thread(target=self._run, args=[relay], daemon=True).start()

    def _run(self, relay):
        try:
            with suppress(OSError):
                relay()
        finally:
            self.cut()

    def cut(self):
        self.is_open = False
        for call in list(self._calls.values()):
            call.has_ended = True
        for peer in [self._client, self._server]:
            with suppress(OSError):
                peer.sock.shutdown(socket.SHUT_RDWR)

    def _relay_requests(self):
        self._server.send(self._client.reader.read(PREFACE_BYTES))
        for frame, raw in self._client.frames():
            stream = frame.stream_id
            if isinstance(frame, HeadersFrame):
                self._calls[stream] = self._proxy.begin(
                    dict(self._client.decoder.decode(frame.data))
                )
            call = self._calls.get(stream)
            if isinstance(frame, RstStreamFrame):
                call.has_ended = True
            if not isinstance(frame, DataFrame):
                self._server.send(raw)
            elif not call.is_uploading:
                self._client.refund(len(frame.data), 0, stream)
            else:
                data = call.requests.take(frame.data)
                call.is_uploading = not ("END_STREAM" in frame.flags or call.requests.at_limit)
                self._server.send(
                    DataFrame(stream, data, flags=["END_STREAM"] * (not call.is_uploading))
                )
                self._client.refund(len(frame.data) - len(data), 0)

    def _relay_replies(self):
        for frame, raw in self._server.frames():
            stream, call = frame.stream_id, self._calls.get(frame.stream_id)
            is_last = "END_STREAM" in frame.flags
            if isinstance(frame, HeadersFrame):
                headers = self._server.decoder.decode(frame.data)
                if call.is_broken:
                    continue
                if call.fault.at == "start" or (call.fault.at == "end" and is_last):
                    self._break(stream, call)
                    continue
                self._client.send_headers(stream, headers, is_last)
                call.has_head, call.has_ended = True, call.has_ended or is_last
            elif isinstance(frame, DataFrame):
                if data := call.responses.take(frame.data) if not call.is_broken else b"":
                    self._client.send(DataFrame(stream, data))
                self._server.refund(len(frame.data) - len(data), 0)
            elif not (self._is_silent or (call and call.is_broken)):
                self._client.send(raw)
            if call and call.has_head and call.responses.at_limit and not call.is_broken:
                self._break(stream, call)

    def _break(self, stream, call):
        call.is_broken, fault = True, call.fault
        match fault.do:
            case "cut":
                # What has been sent still arrives.
                self._client.sock.shutdown(socket.SHUT_WR)
                self._is_silent = True
                return
            case "export":
                self._client.send(DataFrame(stream, fault.export_response()))
                return
            case "hang":
                return
            case "fall silent":
                self._is_silent = True
                return
            case "reset":
                self._client.send(RstStreamFrame(stream, RESET_CODES[fault.code]))
            case "end":
                head = [(":status", "200"), ("content-type", "application/grpc")]
                self._client.send_headers(
                    stream, head * (not call.has_head) + fault.trailers(), True
                )
            case "stop short":
                self._client.send(DataFrame(stream, b"", flags=["END_STREAM"]))
            case "page":
                head = [(":status", str(fault.status)), ("content-type", "text/html")]
                self._client.send_headers(stream, head, False)
                self._client.send(DataFrame(stream, b"<html>Sorry</html>", flags=["END_STREAM"]))
            case _:
                raise ValueError(fault.do)
        call.has_ended = True
        self._server.send(RstStreamFrame(stream, RESET_CODES["CANCEL"]))


class Proxy:
    def __init__(self, target, faults, calls=None, sock=None):
        """Several may share an iterator of faults, and a list of calls."""
        self.calls, self.connections = [] if calls is None else calls, []
        self._target, self._faults = target, iter(faults)
        self._listener = sock or listener()
        self.address = address_of(self._listener)
        threading.Thread(target=self._accept, daemon=True).start()

    def begin(self, headers):
        if headers[":path"].startswith("/grpc.health."):
            return Call(headers, Fault(), self)
        self.calls.append(call := Call(headers, Fault(**next(self._faults, None) or {}), self))
        return call

    def _accept(self):
        with suppress(OSError):
            while client := self._listener.accept()[0]:
                try:
                    server = socket.create_connection(self._target.split(":"))
                except OSError:
                    client.close()
                else:
                    self.connections.append(Connection(self, client, server))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()
        for connection in self.connections:
            connection.cut()
