"""Delivers the optimal play of a game to a Redis Stream or a webhook.

The numbers come from standard input, separated by white space. After any failure, run it again.
Into Redis it goes on by itself, and for a webhook it prints the --resume-after-ply to give.
"""

import argparse
import os
import re
import signal
import sys
from functools import partial
from pathlib import Path

from .._client import Client
from .._errors import GameAnalyzerError
from ._delivery import Batch, DeliveryError, Sink, deliver
from ._webhook import Webhook

VARIABLES = {"--tls-ca": "GAME_ANALYZER_TLS_CA", "--token-file": "GAME_ANALYZER_TOKEN_FILE"}
PEM = rb"(?s)(-----BEGIN .*)"
# The first line that is neither blank nor a comment.
TOKEN = rb"^(?:\xef\xbb\xbf)?(?:\s|#[^\n]*\n)*(?!#)([!-~]+)\s*(?:\n|$)"


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m gameanalyzer.relay", description=__doc__)
    add, target = parser.add_argument, parser.add_mutually_exclusive_group().add_argument
    add("key", help="the key of the Redis Stream, or the name of the game for a webhook")
    target("--redis", default="redis://localhost:6379", metavar="URL", help="default: %(default)s")
    target("--webhook", metavar="URL", help="post the moves here instead")
    add("--cluster", action="store_true", help="--redis is a node of a cluster")
    add("--resume-after-ply", type=int, metavar="PLY", help="the last one that the webhook has")
    add("--server", default="localhost:50051", metavar="ADDRESS", help="default: %(default)s")
    add("--retry-for", type=float, default=60, metavar="SECONDS", help="default: %(default)s")
    file = partial(add, metavar="FILE")
    file("--tls-ca", help=f"the server's authority; default: ${VARIABLES['--tls-ca']}")
    file("--tls-cert", help="a client certificate to show the server")
    file("--tls-key", help="its key")
    file("--token-file", help=f"the token for the server; default: ${VARIABLES['--token-file']}")
    args = parser.parse_args()
    if args.webhook is None and args.resume_after_ply is not None:
        parser.error("--resume-after-ply is for --webhook; Redis knows where to go on")
    if args.webhook is not None and args.cluster:
        parser.error("--cluster is for Redis, not for --webhook")
    return args


def read(setting: str, path: str | None, what: str, pattern: bytes) -> bytes | None:
    """The pattern's group in the file that a flag names, or else its variable."""
    if path is None and (variable := VARIABLES.get(setting)):
        setting, path = variable, os.getenv(variable) or None
    if path is None:
        return None
    try:
        found = re.search(pattern, Path(path).read_bytes())
    except OSError as error:
        raise ValueError(f"{setting}: {error}") from error
    if not found:
        raise ValueError(f"{setting}: no {what} in {path}")
    return found[1]


def report(ply: int) -> None:
    print(f"copying after ply {ply}", file=sys.stderr)


def connect(args: argparse.Namespace) -> Client:
    token = read("--token-file", args.token_file, "token", TOKEN)
    return Client(
        args.server,
        tls_ca=read("--tls-ca", args.tls_ca, "certificate", PEM),
        tls_cert=read("--tls-cert", args.tls_cert, "certificate", PEM),
        tls_key=read("--tls-key", args.tls_key, "key", PEM),
        token=token.decode() if token else None,
        retry_for=args.retry_for,
        on_retry=lambda retry: report(retry.resume_after),
    )


def open_sink(args: argparse.Namespace) -> Sink:
    if args.webhook is not None:
        return Webhook(args.webhook, args.key, args.resume_after_ply or 0, args.retry_for)
    try:
        from ._redis import RedisStream
    except ImportError as error:
        raise DeliveryError("Redis needs its package: run `pip install redis`") from error
    return RedisStream(args.redis, args.key, is_cluster=args.cluster)


class Reporting:
    """Tells where a delivery starts."""

    def __init__(self, sink: Sink) -> None:
        self._sink = sink

    def last_ply(self, digest: str) -> int:
        report(ply := self._sink.last_ply(digest))
        return ply

    def send(self, batch: Batch) -> None:
        self._sink.send(batch)


def main() -> None:
    args, sink = parse(), None
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        sink = open_sink(args)
        with connect(args) as client:
            if not (nums := sys.stdin.buffer.read().decode("utf-8-sig", "replace").split()):
                raise ValueError("no numbers on standard input")
            deliver(nums, Reporting(sink), client)
    except GameAnalyzerError as error:
        cause = f"{error.reason or 'RPC failed'}: {error.message}"
    except (DeliveryError, OSError, ValueError) as error:
        cause = str(error)
    except KeyboardInterrupt:
        cause = "interrupted"
    else:
        print(f"copied through ply {len(nums)} to {args.key}")
        return
    print(f"error: {cause}", file=sys.stderr)
    if isinstance(sink, Webhook):
        print(f"to go on, run it again with --resume-after-ply {sink.ply}", file=sys.stderr)
    sys.exit(1)


if __name__ == "__main__":
    main()
