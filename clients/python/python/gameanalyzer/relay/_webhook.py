"""Posts a replay to a URL, at least once and in order."""

import hashlib
import json
import random
import re
import ssl
import sys
import time
from contextlib import suppress
from email.utils import mktime_tz, parsedate_tz
from http.client import HTTPException
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import HTTPRedirectHandler, ProxyHandler, Request, build_opener

from .._addresses import is_loopback
from .._retries import FIRST_PAUSE, LONGEST_PAUSE
from ._delivery import Batch, DeliveryError

TIMEOUT = 30
LONGEST_RETRY_AFTER = 3600


class _NoRedirects(HTTPRedirectHandler):
    def redirect_request(self, *_: object, **__: object) -> None:
        return None


class Webhook:
    """No error repeats the URL, whose path is often a secret."""

    def __init__(self, url: str, game: str, ply: int, retry_for: float) -> None:
        # The last that the receiver has accepted.
        self.ply = ply
        self._url, self._game, self._retry_for = url, game, retry_for
        proxies = ProxyHandler({} if is_loopback(_host(url)) else None)
        self._opener = build_opener(_NoRedirects, proxies)

    def last_ply(self, _: str) -> int:
        return self.ply

    def send(self, batch: Batch) -> None:
        if not batch.moves:
            return
        body = {
            "game": self._game,
            "outcome": batch.outcome,
            "moves": batch.moves,
            "remaining": batch.remaining,
        }
        game = hashlib.sha256(json.dumps([self._game, batch.digest]).encode()).hexdigest()[:32]
        last = self.ply + len(batch.moves)
        headers = {
            "Content-Type": "application/json",
            "Idempotency-Key": f"{game}-{self.ply + 1}-{last}",
            "User-Agent": "gameanalyzer-relay",
        }
        self._post(Request(self._url, json.dumps(body).encode(), headers))
        self.ply = last

    def _post(self, request: Request) -> None:
        give_up_at, pause = time.monotonic() + self._retry_for, FIRST_PAUSE
        while failure := self._attempt(request):
            cause, asked = failure
            if asked > LONGEST_RETRY_AFTER:
                raise DeliveryError(f"{cause}, and asks to wait for over an hour")
            if time.monotonic() >= give_up_at:
                raise DeliveryError(cause)
            delay = max(asked, pause * random.uniform(1, 1.5))
            print(f"{cause}; trying again in {delay:.1f} s", file=sys.stderr)
            time.sleep(delay)
            pause = min(2 * pause, LONGEST_PAUSE)

    def _attempt(self, request: Request) -> tuple[str, float] | None:
        """For a failure that may pass: its cause, and the seconds that the receiver asks for."""
        try:
            self._opener.open(request, timeout=TIMEOUT).close()
        except HTTPError as error:
            error.close()
            cause = f"the webhook answered {error.code}"
            if error.code == 429 or error.code >= 500:
                return cause, _seconds(error.headers.get("Retry-After", ""))
            advice = ", and no redirect is followed" if error.code < 400 else ""
            raise DeliveryError(cause + advice) from None
        except HTTPException:
            # Its text would be the receiver's.
            return "the webhook gave no whole HTTP answer", 0
        except OSError as error:
            reason = getattr(error, "reason", error)
            if isinstance(reason, ssl.SSLCertVerificationError):
                raise DeliveryError(f"the webhook is not trusted: {reason}") from None
            return f"the webhook cannot be reached: {reason}", 0
        return None


def _host(url: str) -> str:
    with suppress(ValueError):
        parts = urlsplit(url)
        is_plain = re.fullmatch("[!-~]+", url) and "@" not in parts.netloc and parts.port != 0
        if is_plain and parts.scheme in ("http", "https") and parts.hostname:
            return parts.hostname
    raise DeliveryError("--webhook must be an http:// or https:// URL in ASCII, with no user")


def _seconds(retry_after: str) -> float:
    """It is a count of seconds, or a date."""
    if re.fullmatch(r"\s*[0-9]+\s*", retry_after):
        return float(retry_after)
    with suppress(ValueError, OverflowError):
        if date := parsedate_tz(retry_after):
            return mktime_tz(date) - time.time()
    return 0
