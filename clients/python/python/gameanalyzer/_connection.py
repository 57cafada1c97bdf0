"""Addresses, TLS and tokens."""

import os
import re
from dataclasses import dataclass
from ipaddress import ip_address
from pathlib import Path
from typing import Any, TypeAlias
from urllib.parse import quote

import grpc

Pem: TypeAlias = bytes | str | os.PathLike[str]
Metadata: TypeAlias = tuple[tuple[str, str], ...]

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

    def open(self, module: Any) -> Any:
        """A channel of `grpc` or `grpc.aio`."""
        if self.credentials:
            return module.secure_channel(self.target, self.credentials, self.options)
        return module.insecure_channel(self.target, self.options)


def endpoint(
    address: str, ca: Pem | None, cert: Pem | None, key: Pem | None, token: str | None
) -> Endpoint:
    has_tls, options, scheme = any(pem is not None for pem in (ca, cert, key)), [*OPTIONS], None
    if re.fullmatch("unix:.+", address):
        target, host = f"unix:{quote(address.removeprefix('unix:'))}", "localhost"
        # gRPC would send the path as the authority, which no HTTP/2 server need accept.
        options.append(("grpc.default_authority", host))
    else:
        scheme, host, port = _split(address)
        target = f"dns:///{host}:{port}"
    if has_tls and scheme == "http":
        raise ValueError("TLS options need https:// or HOST:PORT")
    has_tls |= scheme == "https"
    if is_loopback(host):
        options.append(("grpc.enable_http_proxy", 0))
    elif token is not None and not (has_tls or scheme):
        raise ValueError(
            "the token would go in the clear; "
            "use TLS, or begin the address with http:// to allow that"
        )
    if (cert is None) != (key is None):
        raise ValueError("tls_cert and tls_key must be given together")
    if not has_tls:
        return Endpoint(target, None, options)
    pems = _read("tls_ca", ca), _read("tls_key", key), _read("tls_cert", cert)
    return Endpoint(target, grpc.ssl_channel_credentials(*pems), options)


def _split(address: str) -> tuple[str | None, str, int]:
    """The scheme, the host and the port."""
    form = r"(?:(https?)://|dns:///)?(\[[^\s/@]+\]|[^\s/:@?#]+)(?::(\d{1,5}))?/?"
    if found := re.fullmatch(form, address, re.ASCII):
        port = int(found[3] or {"http": 80, "https": 443}.get(found[1], 0))
        if 0 < port < 2**16:
            return found[1], found[2], port
    # This does not repeat the address, which may hold a password.
    raise ValueError(
        "the address is none of HOST:PORT, http://HOST:PORT, https://HOST:PORT and unix:PATH, "
        "with no user or path"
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


def refuse_tls(*pems: Pem | None) -> None:
    if any(pem is not None for pem in pems):
        raise ValueError("a channel has its own credentials, and takes no TLS options")


def bearer(token: str | None) -> Metadata:
    if token is None:
        return ()
    if not re.fullmatch("[!-~]+", token):
        raise ValueError("a token must be visible ASCII, with no space or line break")
    return (("authorization", f"Bearer {token}"),)
