"""A client's connections, and which of them takes the next attempt."""

import threading
import time
from contextlib import suppress
from typing import Any
from weakref import WeakSet

import grpc
from grpc import ChannelConnectivity as State

from ._addresses import Endpoint
from ._errors import cancelled

# A server takes 128 at once, and HAProxy 100. One more would wait for another to end.
CALLS_ON_A_CONNECTION = 100
# While other replicas answer, one that has failed is tried again after so many seconds.
RECONNECT_AFTER = 1
STATES = {it.value[0]: it for it in State}


class Connection:
    def __init__(self, channel: Any, replica: "Replica | None" = None) -> None:
        """Has no replica if the channel is the caller's."""
        self.channel, self.replica = channel, replica
        self.prefix = replica.endpoint.prefix if replica else ""
        self.opened_at = time.monotonic()
        # A stream that is dropped unread leaves this by itself.
        self.calls: WeakSet[object] = WeakSet()

    def state(self) -> State:
        """Asking makes an idle channel connect."""
        if isinstance(self.channel, grpc.aio.Channel):
            return self.channel.get_state(try_to_connect=True)
        # The public `subscribe` polls this on a thread, which holds up `close` and races with it.
        return STATES[self.channel._channel.check_connectivity_state(True)]

    def watch(self, seconds: float) -> None:
        """Blocks while it is connecting. Older versions of grpcio connect only meanwhile."""
        # Another thread may have closed it.
        with suppress(ValueError):
            connecting = State.CONNECTING.value[0]
            self.channel._channel.watch_connectivity_state(connecting, time.time() + seconds)


class Replica:
    """One address. If that is a name with several, gRPC takes turns over those."""

    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint
        self.connections: list[Connection] = []
        # How many servers it stood for, at its latest failure.
        self.size = 1


class Replicas:
    """Its methods take `failed`: a replica for each attempt of a call since its latest pause."""

    def __init__(self, module: Any, event: Any, endpoints: list[Endpoint], given: Any) -> None:
        """Opens channels of `module` to the endpoints, unless a channel is given."""
        self.closed = event
        self._module, self._lock, self._turn = module, threading.Lock(), 0
        self.all = [Replica(it) for it in endpoints]
        self._given = None if given is None else Connection(given)
        # Those that have been replaced. A draining server may still be streaming over one.
        self._retired: list[Connection] = []

    def choose(self, call: object, failed: list[Replica], began: float) -> Connection | None:
        """None while all that may yet answer are connecting. The wait for one `began` then."""
        if self._given:
            return self._given
        with self._lock:
            left = self._left(failed) or self.all
            if not (found := self._ready(left) if len(self.all) > 1 else []):
                found = [self._connection(it, began) for it in left]
                if len(self.all) > 1:
                    if any(it.state() != State.TRANSIENT_FAILURE for it in found):
                        return None
                    # The attempt will fail at once, and tell why.
                    failed += left
            self._turn += 1
            chosen = found[self._turn % len(found)]
            chosen.calls.add(call)
            return chosen

    def has_another(self, failed: list[Replica], must_be_ready: bool) -> bool:
        with self._lock:
            left = self._left(failed)
            return bool(self._ready(left) if must_be_ready else left)

    def is_connected(self, connection: Connection) -> bool:
        with self._lock:
            is_open = not (self.closed.is_set() or connection in self._retired)
            return is_open and connection.state() == State.READY

    def connecting(self) -> Connection | None:
        with self._lock:
            found = (it for replica in self.all for it in replica.connections)
            return next((it for it in found if it.state() == State.CONNECTING), None)

    def take_unused(self) -> list[Any]:
        """Channels that are to be closed."""
        with self._lock:
            unused = [it for it in self._retired if self.closed.is_set() or not it.calls]
            self._retired = [it for it in self._retired if it not in unused]
        return [it.channel for it in unused]

    def close(self) -> list[Any]:
        """Allows no more attempts. Gives the channels that are to be closed."""
        with self._lock:
            self.closed.set()
            for replica in self.all:
                self._retired += replica.connections
                replica.connections = []
        return self.take_unused()

    def _left(self, failed: list[Replica]) -> list[Replica]:
        return [it for it in self.all if failed.count(it) < it.size]

    def _ready(self, replicas: list[Replica]) -> list[Connection]:
        stale = time.monotonic() - RECONNECT_AFTER
        found = [self._connection(it, stale) for it in replicas]
        return [it for it in found if it.state() == State.READY]

    def _connection(self, replica: Replica, stale: float) -> Connection:
        """One with room. A new channel connects at once, where a failed one would back off."""
        if self.closed.is_set():
            raise cancelled("client")
        for it in [*replica.connections]:
            if it.opened_at < stale and it.state() == State.TRANSIENT_FAILURE:
                replica.connections.remove(it)
                self._retired.append(it)
            elif len(it.calls) < CALLS_ON_A_CONNECTION:
                return it
        replica.connections.append(it := Connection(replica.endpoint.open(self._module), replica))
        return it
