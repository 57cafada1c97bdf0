"""Addresses, TLS and tokens."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias
from urllib.parse import quote

import grpc

Pem: TypeAlias = bytes | str | os.PathLike[str]
Metadata: TypeAlias = tuple[tuple[str, str], ...]

SERVICE = "/gameanalyzer.v1.GameAnalyzer/"
OPTIONS: list[tuple[str, int | str]] = [
    # A server that vanishes in a call counts as a broken stream after 20 s.
    ("grpc.keepalive_time_ms", 10_000),
    ("grpc.keepalive_timeout_ms", 10_000),
    ("grpc.http2.ping_timeout_ms", 10_000),
    ("grpc.http2.max_pings_without_data", 0),
    # By default gRPC waits up to two minutes to reconnect, and shares that wait among channels.
    ("grpc.initial_reconnect_backoff_ms", 200),
    ("grpc.max_reconnect_backoff_ms", 2_000),
    ("grpc.use_local_subchannel_pool", 1),
]


@dataclass(frozen=True)
class Endpoint:
    """The arguments for a new channel."""

    target: str
    credentials: grpc.ChannelCredentials | None
    options: list[tuple[str, int | str]]


def endpoint(address: str, ca: Pem | None, cert: Pem | None, key: Pem | None) -> Endpoint:
    has_tls, options = any(pem is not None for pem in (ca, cert, key)), OPTIONS
    host = r"(\[[^\s/]+\]|[^\s/:@]+)"
    if re.fullmatch("unix:.+", address):
        # gRPC would send the path as the authority, which no HTTP/2 server need accept.
        target = f"unix:{quote(address.removeprefix('unix:'))}"
        options = [*OPTIONS, ("grpc.default_authority", "localhost")]
    elif url := re.fullmatch(rf"(https?)://{host}(?::(\d+))?/?", address, re.ASCII):
        if has_tls and url[1] == "http":
            raise ValueError(f"TLS options need https:// or HOST:PORT, not {address!r}")
        has_tls = url[1] == "https"
        target = f"{url[2]}:{url[3] or (443 if has_tls else 80)}"
    elif re.fullmatch(rf"(dns:///)?{host}:\d+", address, re.ASCII):
        target = address
    else:
        raise ValueError(f"{address!r} is none of HOST:PORT, http://, https:// and unix:PATH")
    if options is OPTIONS and not 0 < int(target.rpartition(":")[2]) < 2**16:
        raise ValueError(f"the port of {address!r} is not from 1 to 65535")
    if (cert is None) != (key is None):
        raise ValueError("tls_cert and tls_key must be given together")
    if not has_tls:
        return Endpoint(target, None, options)
    pems = _read("tls_ca", ca), _read("tls_key", key), _read("tls_cert", cert)
    return Endpoint(target, grpc.ssl_channel_credentials(*pems), options)


def _read(name: str, pem: Pem | None) -> bytes | None:
    if pem is None:
        return None
    # An error about a missing file would show this key as the file's name.
    if isinstance(pem, str) and "-----BEGIN " in pem:
        raise ValueError(f"{name} must be a path, or PEM as bytes")
    text = pem if isinstance(pem, bytes) else Path(pem).read_bytes()
    if (start := text.find(b"-----BEGIN ")) < 0:
        raise ValueError(f"{name} holds no PEM")
    return text[start:]


def refuse_tls(*pems: Pem | None) -> None:
    if any(pem is not None for pem in pems):
        raise ValueError("a channel has its own credentials, and takes no TLS options")


def bearer(token: str | None) -> Metadata:
    if token is None:
        return ()
    if not re.fullmatch("[!-~]+", token):
        raise ValueError("a token must be visible ASCII, with no space or line break")
    return (("authorization", f"Bearer {token}"),)
