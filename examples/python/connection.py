"""Connects with keepalive, TLS and a token, and tells when to try a call again."""

import os
import re
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import grpc
from google.rpc.error_details_pb2 import ErrorInfo, RetryInfo
from grpc_status import rpc_status

MAX_RETRIES = 5
FIRST_DELAY_SECONDS = 0.25
RESETS = (grpc.StatusCode.CANCELLED, grpc.StatusCode.INTERNAL, grpc.StatusCode.UNKNOWN)
KEEPALIVE = [
    ("grpc.keepalive_time_ms", 10_000),
    ("grpc.keepalive_timeout_ms", 10_000),
    ("grpc.http2.ping_timeout_ms", 10_000),
    ("grpc.http2.max_pings_without_data", 0),
]

Metadata = tuple[tuple[str, str], ...]
T = TypeVar("T")


class SettingError(Exception):
    pass


def _read(variable: str, what: str, pattern: bytes) -> bytes | None:
    """The pattern's group in the file that the variable names, if it is set."""
    if not (path := os.environ.get(variable)):
        return None
    try:
        found = re.search(pattern, Path(path).read_bytes(), re.DOTALL)
    except OSError as error:
        raise SettingError(f"{variable}: {error}") from error
    if not found:
        raise SettingError(f"{variable}: no {what} in {path}")
    return found[1]


def connect(address: str) -> grpc.Channel:
    """Uses TLS if the address starts with https://, or GAME_ANALYZER_TLS_CA is set."""
    authority = _read("GAME_ANALYZER_TLS_CA", "certificate", rb"(-----BEGIN CERTIFICATE-----.*)")
    target = address.removeprefix("https://")
    if authority or target != address:
        return grpc.secure_channel(target, grpc.ssl_channel_credentials(authority), KEEPALIVE)
    return grpc.insecure_channel(target, KEEPALIVE)


def bearer() -> Metadata:
    """The metadata for each call: the first token in GAME_ANALYZER_TOKEN_FILE, if that is set."""
    token = _read("GAME_ANALYZER_TOKEN_FILE", "token", rb"^(?:\xef\xbb\xbf)?\s*([!-~]+)\s*(?:\n|$)")
    return (("authorization", f"Bearer {token.decode()}"),) if token else ()


def _unpack(error: grpc.RpcError, info: ErrorInfo | RetryInfo) -> bool:
    status = rpc_status.from_call(error) if isinstance(error, grpc.Call) else None
    return status is not None and any(detail.Unpack(info) for detail in status.details)


def reason(error: grpc.RpcError) -> str:
    """The ErrorInfo reason, or "" if the service did not raise the error."""
    return info.reason if _unpack(error, info := ErrorInfo()) else ""


def describe(error: grpc.RpcError) -> str:
    return f"{reason(error) or 'RPC failed'}: {error.details()}"


def retry_delay(error: grpc.RpcError) -> float:
    """The seconds that the server asks to wait, or 0."""
    return info.retry_delay.ToNanoseconds() / 1e9 if _unpack(error, info := RetryInfo()) else 0


def resumable(error: grpc.RpcError) -> bool:
    code = error.code()
    return code == grpc.StatusCode.UNAVAILABLE or (code in RESETS and not reason(error))


def pause(error: grpc.RpcError, retries: int) -> None:
    time.sleep(max(retry_delay(error), FIRST_DELAY_SECONDS * 2**retries))


def retrying(call: Callable[[], T]) -> T:
    """Repeats a call that the server refuses with a retry delay."""
    for retries in range(MAX_RETRIES):
        try:
            return call()
        except grpc.RpcError as error:
            if not retry_delay(error):
                raise
            pause(error, retries)
    return call()
