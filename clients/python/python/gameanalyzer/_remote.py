"""The settings of both clients."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from functools import partial
from typing import Any, Generic, Self, TypeVar

from ._addresses import Pem, endpoints, read_tls
from ._errors import cancelled
from ._headers import Headers, Token, bearer, checked, in_the_clear
from ._replicas import Replicas
from ._retries import Policy, Retry

Channel = TypeVar("Channel")


class Remote(Generic[Channel]):
    # `grpc` or `grpc.aio`.
    _grpc: Any

    def __init__(
        self,
        target: str | Sequence[str] | Channel,
        *,
        tls_ca: Pem | None = None,
        tls_cert: Pem | None = None,
        tls_key: Pem | None = None,
        tls_server_name: str | None = None,
        token: Token | None = None,
        headers: Headers | None = None,
        retry_for: float = 60,
        on_retry: Callable[[Retry], object] | None = None,
    ) -> None:
        tls, self._tls = (tls_ca, tls_cert, tls_key, tls_server_name), None
        has_tls = any(it is not None for it in tls)
        self._target: str | Sequence[str] | Channel = target
        if isinstance(target, self._grpc.Channel):
            if has_tls:
                raise ValueError("a channel has its own credentials, and takes no TLS options")
            self._endpoints = []
        elif isinstance(target, Sequence) and all(isinstance(it, str) for it in target):
            self._tls = read_tls(*tls) if has_tls else None
            self._endpoints = endpoints(target, self._tls)
        else:
            kind = f"{self._grpc.__name__}.Channel"
            raise TypeError(f"target must be addresses or a {kind}, not {type(target)}")
        self._allows_token = all(it.allows_token for it in self._endpoints)
        self._token = token
        self._headers = headers if headers is None or callable(headers) else checked(headers)
        if token is not None and not callable(token):
            bearer(token)
        has_secret = isinstance(self._headers, dict) and "authorization" in self._headers
        if (token is not None or has_secret) and not self._allows_token:
            raise in_the_clear()
        self._policy = Policy(retry_for, on_retry)
        # By the event loop, or by None for a client that blocks.
        self._replicas: dict[Any, Replicas] = {}

    def __reduce__(self) -> tuple[Callable[..., Self], tuple[object]]:
        if not self._endpoints:
            raise TypeError("a client with a channel of yours cannot be pickled")
        options = asdict(self._tls) if self._tls else {}
        options |= {"token": self._token, "headers": self._headers}
        options |= {"retry_for": self._policy.retry_for, "on_retry": self._policy.on_retry}
        return partial(type(self), **options), (self._target,)

    def _replicas_in(self, loop: object, event: Callable[[], Any]) -> Replicas:
        if loop not in self._replicas:
            given = None if self._endpoints else self._target
            self._replicas.setdefault(loop, Replicas(self._grpc, event(), self._endpoints, given))
        replicas = self._replicas[loop]
        if self._policy.is_closed:
            raise cancelled("client")
        return replicas

    def _stop(self) -> list[Any]:
        """Allows no more attempts. Gives the channels that this client made."""
        self._policy.is_closed = True
        return [channel for it in [*self._replicas.values()] for channel in it.close()]
