"""What may be sent as a token or a header. No error repeats a value, which may be a secret."""

import re
from collections.abc import Awaitable, Callable, Mapping
from typing import TypeAlias

Token: TypeAlias = str | Callable[[], str | Awaitable[str]]
Headers: TypeAlias = (
    Mapping[str, str] | Callable[[], Mapping[str, str] | Awaitable[Mapping[str, str]]]
)

RESERVED = re.compile(
    "grpc-.*|.*-bin|content-(type|length)|te|host|user-agent"
    "|(proxy-)?connection|keep-alive|transfer-encoding|upgrade"
)


def bearer(token: str) -> dict[str, str]:
    if not isinstance(token, str):
        raise TypeError(f"a token must be a string, not {type(token).__name__}")
    if not re.fullmatch("[!-~]+", token):
        raise ValueError("a token must be visible ASCII, with no space or line break")
    return {"authorization": f"Bearer {token}"}


def checked(headers: Mapping[str, str]) -> dict[str, str]:
    """With their names in lower case."""
    if not isinstance(headers, Mapping):
        raise TypeError(f"headers must be a mapping, not {type(headers).__name__}")
    for name, value in headers.items():
        if not (isinstance(name, str) and re.fullmatch(r"[\w.-]+", name, re.ASCII)):
            raise ValueError("a header's name must be letters, digits, and any of - _ .")
        if RESERVED.fullmatch(name.lower()):
            raise ValueError(f"the header {name} is reserved for gRPC and HTTP/2")
        if not (isinstance(value, str) and re.fullmatch("([!-~]([ -~]*[!-~])?)?", value)):
            raise ValueError(f"the header {name} must be ASCII text, with no space at its ends")
    return {name.lower(): value for name, value in headers.items()}


def in_the_clear() -> ValueError:
    return ValueError(
        "the token would go in the clear; use TLS, or begin the address with http:// to allow that"
    )
