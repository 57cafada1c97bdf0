"""Copies the optimal play of a game into a Redis Stream, exactly once.

The numbers come from standard input, separated by white space. Each move
becomes the entry PLY-0. Run it again after any failure: it goes on from what
Redis holds.
"""

import argparse
import hashlib
import re
import sys
from collections.abc import Sequence
from itertools import islice

import redis
from redis.exceptions import ClusterCrossSlotError, MovedError, RedisClusterException

import gameanalyzer as ga
import settings

MOVES_IN_A_TRANSACTION = 1000
CLUSTER_ADVICE = "a Redis Cluster needs --cluster, and a key with a hash tag, as in replay:{demo}"


class Replay:
    """The stream at KEY, tied to one game by a digest at KEY:game."""

    def __init__(self, db: redis.Redis, key: str, nums: list[int]) -> None:
        self.db = db
        self.key = key
        self.game_key = f"{key}:game"
        self.game = hashlib.sha256(",".join(map(str, nums)).encode()).hexdigest()

    def last_ply(self) -> int:
        return self._last_ply(self.db)

    def append(self, moves: Sequence[ga.Move]) -> None:
        """Adds the moves that are new, all or none, even beside another relay."""

        def add(pipe: redis.client.Pipeline) -> None:
            last = self._last_ply(pipe)
            if moves[0].ply > last + 1:
                raise ValueError(f"{self.key} lost its moves after ply {last}")
            pipe.multi()
            pipe.set(self.game_key, self.game)
            for move in moves:
                if move.ply > last:
                    pipe.xadd(
                        self.key,
                        {
                            "player": move.player.value,
                            "side": move.side.value,
                            "index": move.index,
                            "value": move.value,
                            "player_one_score": move.player_one_score,
                            "player_two_score": move.player_two_score,
                        },
                        id=f"{move.ply}-0",
                    )

        self.db.transaction(add, self.key, self.game_key)

    def _last_ply(self, db: redis.Redis) -> int:
        kinds = db.type(self.key), db.type(self.game_key)
        game = db.get(self.game_key) if kinds[1] == "string" else None
        # Unlike the last entry, this ID survives a consumer's XTRIM or XDEL.
        last_id = db.xinfo_stream(self.key)["last-generated-id"] if kinds[0] == "stream" else "0-0"
        if kinds[0] not in ("stream", "none") or (last_id != "0-0" and game != self.game):
            raise ValueError(f"{self.key} holds something other than this game")
        # A digest whose stream is gone may be replaced. Anything else is someone's data.
        if kinds[1] != "none" and not re.fullmatch("[0-9a-f]{64}", str(game)):
            raise ValueError(f"{self.game_key} holds something other than a game's digest")
        return int(last_id.split("-")[0])


def cluster_node(url: str, key: str) -> redis.Redis:
    """The node of a Redis Cluster that holds both of a replay's keys."""
    cluster = redis.RedisCluster.from_url(url, decode_responses=True)
    if cluster.keyslot(key) != cluster.keyslot(f"{key}:game"):
        raise ValueError(CLUSTER_ADVICE)
    node: redis.Redis = cluster.get_redis_connection(cluster.get_node_from_key(key))
    return node


def report(ply: int) -> None:
    print(f"copying after ply {ply}", file=sys.stderr)


def relay(client: ga.Client, nums: list[int], replay: Replay) -> None:
    report(last := replay.last_ply())
    moves = iter(client.trace(nums, resume_after_ply=last))
    while batch := list(islice(moves, MOVES_IN_A_TRANSACTION)):
        replay.append(batch)


def int64(word: str) -> int:
    if not re.fullmatch(r"[+-]?[0-9]+", word) or not -(2**63) <= int(word) < 2**63:
        raise ValueError(f"not a 64-bit integer: {word}")
    return int(word)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("key", help="the key of the Redis Stream")
    parser.add_argument("--server", default="localhost:50051", metavar="ADDRESS")
    parser.add_argument("--redis", default="redis://localhost:6379", metavar="URL")
    parser.add_argument("--cluster", action="store_true", help="--redis is a node of a cluster")
    args = parser.parse_args()
    try:
        nums = [int64(word) for word in sys.stdin.read().split()]
        if not nums:
            raise ValueError("no numbers on standard input")
        if args.cluster:
            db = cluster_node(args.redis, args.key)
        else:
            db = redis.Redis.from_url(args.redis, decode_responses=True)
        with db, settings.connect(args.server, lambda retry: report(retry.resume_after)) as client:
            relay(client, nums, Replay(db, args.key, nums))
    except ga.GameAnalyzerError as error:
        sys.exit(f"error: {settings.describe(error)}")
    except (ClusterCrossSlotError, MovedError):
        sys.exit(f"error: {CLUSTER_ADVICE}")
    except (ValueError, settings.SettingError, redis.RedisError, RedisClusterException) as error:
        sys.exit(f"error: {error}")
    print(f"copied through ply {len(nums)} to {args.key}")


if __name__ == "__main__":
    main()
