"""Why an attempt failed, as gRPC tells it."""

import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from google.protobuf.message import DecodeError
from google.rpc.error_details_pb2 import ErrorInfo, RetryInfo
from google.rpc.status_pb2 import Status
from grpc import StatusCode

from ._errors import GameAnalyzerError, from_failure

# With no reason, these are how a reset shows.
RESETS = (StatusCode.CANCELLED, StatusCode.INTERNAL, StatusCode.UNKNOWN)
# gRPC tells the status of a reply that is not its own only in these words.
HTTP_STATUS = re.compile(r"Received http2 header with status: (\d+)")
# It loses that status if the reply ends before a stream has asked for its headers, or if it is 200.
LOST_STATUS = "Data frame with END_STREAM flag received"


@dataclass(frozen=True)
class Failure:
    error: GameAnalyzerError
    # Whether another attempt may fare better.
    is_transient: bool
    is_from_server: bool = False
    has_lost_status: bool = False
    # The seconds that the server asks to wait.
    asked_pause: float = 0


def unavailable(message: str) -> Failure:
    return Failure(GameAnalyzerError(StatusCode.UNAVAILABLE, "", message), is_transient=True)


def read_status(cause: Any, had_response: bool) -> Failure:
    info, retry = ErrorInfo(), RetryInfo()
    for key, value in cause.trailing_metadata() or ():
        if key == "grpc-status-details-bin":
            # Details that a proxy has damaged still leave the code and the message.
            with suppress(DecodeError):
                for detail in Status.FromString(value).details:
                    detail.Unpack(info)
                    detail.Unpack(retry)
    code, reason, message = cause.code(), info.reason, cause.details() or ""
    page = None if reason else HTTP_STATUS.search(message)
    if page and page[1] == "413":
        code, reason = StatusCode.RESOURCE_EXHAUSTED, "REQUEST_TOO_LARGE"
        message = "HTTP 413: a proxy refuses so large a request"
    game = int(info.metadata["game"]) if "game" in info.metadata else None
    error = from_failure(code.value[0], reason, message, game)
    error.__cause__ = cause
    # HAProxy ends a broken stream in the same way.
    has_lost_status = not (reason or had_response) and LOST_STATUS in message
    is_refusal = bool(reason or has_lost_status or (page and int(page[1]) < 500))
    # gRPC hides a reply's own headers, but the server also sends `date`.
    has_head = cause.initial_metadata() and not (page or has_lost_status)
    return Failure(
        error,
        is_transient=code == StatusCode.UNAVAILABLE or (code in RESETS and not is_refusal),
        is_from_server=bool(info.reason or has_head),
        has_lost_status=has_lost_status,
        asked_pause=retry.retry_delay.ToNanoseconds() / 1e9,
    )
