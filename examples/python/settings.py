"""Makes a client with the TLS authority and the token that the environment names."""

import os
import re
from collections.abc import Callable
from pathlib import Path

import gameanalyzer as ga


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


def connect(address: str, on_retry: Callable[[ga.Retry], None] | None = None) -> ga.Client:
    authority = _read("GAME_ANALYZER_TLS_CA", "certificate", rb"(-----BEGIN CERTIFICATE-----.*)")
    first = rb"^(?:\xef\xbb\xbf)?(?:\s|#[^\n]*\n)*(?!#)([!-~]+)\s*(?:\n|$)"
    token = _read("GAME_ANALYZER_TOKEN_FILE", "token", first)
    try:
        return ga.Client(
            address, tls_ca=authority, token=token.decode() if token else None, on_retry=on_retry
        )
    except ValueError as error:
        raise SettingError(error) from error


def describe(error: ga.GameAnalyzerError) -> str:
    return f"{error.reason or 'RPC failed'}: {error.message}"
