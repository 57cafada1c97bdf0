"""Copies a replay into a Redis Stream, exactly once."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import redis
from redis.exceptions import ClusterCrossSlotError, MovedError, RedisClusterException

from ._delivery import Batch, DeliveryError

CLUSTER_ADVICE = "a Redis Cluster needs --cluster, and a key with a hash tag, as in replay:{demo}"
OUTCOME_FIELDS = {"winner", "player_one_score", "player_two_score", "move_count"}


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except (ClusterCrossSlotError, MovedError) as error:
        raise DeliveryError(CLUSTER_ADVICE) from error
    except (redis.RedisError, RedisClusterException) as error:
        raise DeliveryError(error) from error


class RedisStream:
    """The stream at KEY, tied to one game by a digest at KEY:game. KEY:outcome is a hash."""

    def __init__(self, url: str, key: str, *, is_cluster: bool) -> None:
        self._keys = key, f"{key}:game", f"{key}:outcome"
        with _explained():
            self._db = (
                self._cluster_node(url)
                if is_cluster
                else redis.Redis.from_url(url, decode_responses=True)
            )

    def _cluster_node(self, url: str) -> redis.Redis:
        """The node that holds all of the replay's keys."""
        cluster = redis.RedisCluster.from_url(url, decode_responses=True)
        if len({cluster.keyslot(key) for key in self._keys}) > 1:
            raise DeliveryError(CLUSTER_ADVICE)
        node: redis.Redis = cluster.get_redis_connection(cluster.get_node_from_key(self._keys[0]))
        return node

    def last_ply(self, digest: str) -> int:
        with _explained():
            return self._last_ply(self._db, digest)

    def send(self, batch: Batch) -> None:
        """Adds the moves that are new, all or none, even beside another relay."""
        key, game_key, outcome_key = self._keys
        count = int(batch.outcome["move_count"])
        outcome: dict[Any, Any] = batch.outcome

        def add(pipe: redis.client.Pipeline) -> None:
            last = self._last_ply(pipe, batch.digest)
            if last < count - batch.remaining - len(batch.moves):
                raise DeliveryError(f"{key} lost its moves after ply {last}")
            pipe.multi()
            pipe.set(game_key, batch.digest)
            pipe.hset(outcome_key, mapping=outcome)
            for move in batch.moves:
                entry: dict[Any, Any] = dict(move)
                if (ply := entry.pop("ply")) > last:
                    pipe.xadd(key, entry | {"remaining": count - ply}, id=f"{ply}-0")

        with _explained():
            self._db.transaction(add, *self._keys)

    def _last_ply(self, db: redis.Redis, digest: str) -> int:
        key, game_key, outcome_key = self._keys
        # In this order, all that is read after the stream's ID is at least as new as that.
        kind = db.type(key)
        # Unlike the last entry, this ID survives a consumer's XTRIM or XDEL.
        last_id = db.xinfo_stream(key)["last-generated-id"] if kind == "stream" else "0-0"
        game_kind, outcome_kind = db.type(game_key), db.type(outcome_key)
        game = db.get(game_key) if game_kind == "string" else None
        if kind not in ("stream", "none") or (last_id != "0-0" and game != digest):
            raise DeliveryError(f"{key} holds something other than this game")
        # What is left of a stream that is gone may be replaced. Anything else is someone's data.
        if game_kind != "none" and not re.fullmatch("[0-9a-f]{64}", str(game)):
            raise DeliveryError(f"{game_key} holds something other than a game's digest")
        fields = db.hkeys(outcome_key) if outcome_kind == "hash" else ()
        if outcome_kind != "none" and not OUTCOME_FIELDS.issubset(fields):
            raise DeliveryError(f"{outcome_key} holds something other than a game's outcome")
        return int(last_id.split("-")[0])
