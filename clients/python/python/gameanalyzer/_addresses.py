"""Addresses and TLS."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from ipaddress import ip_address
from pathlib import Path
from typing import Any, TypeAlias
from urllib.parse import quote

import grpc

Pem: TypeAlias = bytes | str | os.PathLike[str]

OPTIONS: list[tuple[str, int | str]] = [
    # A server that vanishes in a call counts as a broken stream after 20 s.
    ("grpc.keepalive_time_ms", 10_000),
    ("grpc.keepalive_timeout_ms", 10_000),
    ("grpc.http2.ping_timeout_ms", 10_000),
    ("grpc.http2.max_pings_without_data", 0),
    # Despite its name, this bounds one attempt to connect.
    ("grpc.min_reconnect_backoff_ms", 10_000),
    # By default gRPC waits up to two minutes to reconnect, and shares that wait among channels.
    ("grpc.initial_reconnect_backoff_ms", 200),
    ("grpc.max_reconnect_backoff_ms", 2_000),
    ("grpc.use_local_subchannel_pool", 1),
]
URL = re.compile(
    r"(?:(?P<scheme>https?)://|dns:///)?(?P<host>\[[^\s/@]+\]|[^\s/:@?#]+)(?::(?P<port>\d{1,5}))?"
    r"(?(scheme)(?P<prefix>(?:/[\w.~%-]+)*))/?",
    re.ASCII,
)


@dataclass(frozen=True)
class Tls:
    """`Client`'s arguments of these names, with the files read."""

    tls_ca: bytes | None
    tls_cert: bytes | None
    tls_key: bytes | None
    tls_server_name: str | None


@dataclass(frozen=True)
class Endpoint:
    """The arguments for a new channel to one address."""

    target: str
    credentials: grpc.ChannelCredentials | None
    options: list[tuple[str, int | str]]
    # Goes before each method's path.
    prefix: str
    # The host, if it may have several addresses.
    name: str | None
    allows_token: bool

    def open(self, module: Any) -> Any:
        """A channel of `grpc` or `grpc.aio`."""
        if self.credentials:
            return module.secure_channel(self.target, self.credentials, self.options)
        return module.insecure_channel(self.target, self.options)


def read_tls(ca: Pem | None, cert: Pem | None, key: Pem | None, name: str | None) -> Tls:
    if (cert is None) != (key is None):
        raise ValueError("tls_cert and tls_key must be given together")
    if name is not None and not re.fullmatch(r"[\w.-]+", name, re.ASCII):
        raise ValueError("the TLS server name must be a host's name, with no port")
    return Tls(_read("tls_ca", ca), _read("tls_cert", cert), _read("tls_key", key), name)


def endpoints(target: str | Sequence[str], tls: Tls | None) -> list[Endpoint]:
    found = []
    for text in [target] if isinstance(target, str) else target or [""]:
        # A socket's path may hold a comma.
        addresses = [text] if text.startswith("unix:") else map(str.strip, text.split(","))
        found += [_endpoint(address, tls) for address in addresses]
    return found


def _endpoint(address: str, tls: Tls | None) -> Endpoint:
    options, scheme, prefix = [*OPTIONS], None, ""
    server_name = tls and tls.tls_server_name
    if re.fullmatch("unix:.+", address):
        target, host = f"unix:{quote(address.removeprefix('unix:'))}", "localhost"
        # gRPC would send the path as the authority, which no HTTP/2 server need accept.
        options.append(("grpc.default_authority", server_name or host))
    else:
        scheme, host, port, prefix = _split(address)
        target = f"dns:///{host}:{port}"
    if tls and scheme == "http":
        raise ValueError("TLS options need https:// or HOST:PORT")
    if server_name:
        options.append(("grpc.ssl_target_name_override", server_name))
    if is_local := is_loopback(host):
        options.append(("grpc.enable_http_proxy", 0))
    if is_name := not (is_local or re.fullmatch(r"[\d.]+|\[.*", host)):
        options.append(("grpc.lb_policy_name", "round_robin"))
    credentials = None
    if tls or scheme == "https":
        pems = (tls.tls_ca, tls.tls_key, tls.tls_cert) if tls else ()
        credentials = grpc.ssl_channel_credentials(*pems)
    allows_token = bool(is_local or tls or scheme)
    return Endpoint(target, credentials, options, prefix, host if is_name else None, allows_token)


def _split(address: str) -> tuple[str | None, str, int, str]:
    """The scheme, the host, the port and the prefix."""
    if found := URL.fullmatch(address):
        port = int(found["port"] or {"http": 80, "https": 443}.get(found["scheme"], 0))
        if 0 < port < 2**16:
            return found["scheme"], found["host"], port, found["prefix"] or ""
    # This does not repeat the address, which may hold a password.
    raise ValueError(
        "an address is none of HOST:PORT, http://HOST:PORT/PATH, https://HOST:PORT/PATH and "
        "unix:PATH, with no user or query"
    )


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"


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
