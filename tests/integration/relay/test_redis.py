import hashlib
import signal
import time

import pytest
import redis

import documented
import replays
from support import TIMEOUT, Server, Valve, address_of, listener, numbers, start_redis

KEY = documented.relay()[-1]
# A few thousand moves.
VALVE_LIMIT = 100_000


@pytest.fixture
def cluster_urls(spawn, tmp_path_factory):
    """Two nodes, each with half of the slots."""
    urls, nodes = [], []
    for first_slot in (0, 8192):
        with listener() as sock:
            bus_port = address_of(sock).split(":")[1]
            options = ["--cluster-enabled", "yes", "--cluster-port", bus_port]
        urls.append(start_redis(spawn, tmp_path_factory.mktemp("node"), *options))
        nodes.append(redis.from_url(urls[-1], decode_responses=True))
        nodes[-1].execute_command("CLUSTER", "ADDSLOTSRANGE", first_slot, first_slot + 8191)
    nodes[0].execute_command("CLUSTER", "MEET", "127.0.0.1", urls[1].split(":")[2], bus_port)
    # Redis tells this only when asked.
    deadline = time.monotonic() + TIMEOUT
    while any(node.cluster("INFO")["cluster_state"] != "ok" for node in nodes):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return urls


@pytest.fixture
def db(redis_url):
    with redis.from_url(redis_url, decode_responses=True, socket_timeout=2 * TIMEOUT) as db:
        yield db


@pytest.fixture
def relay(spawn, redis_url):
    def start(address, nums, *options, key=KEY, url=redis_url):
        options = [key, "--server", address, "--redis", url, *options]
        return replays.start(spawn, [*documented.relay()[:-1], *options], nums)

    return start


def entries(moves):
    last = moves[-1].ply
    return [
        (
            f"{move.pop('ply')}-0",
            {name: str(it) for name, it in move.items()} | {"remaining": str(last - ply)},
        )
        for ply, move in enumerate(map(replays.fields, moves), 1)
    ]


def wait_for_entry_after(db, ply):
    assert db.xread({KEY: f"{ply}-0"}, count=1, block=TIMEOUT * 1000)


def test_each_move_arrives_once_though_relay_and_server_are_killed(spawn, db, relay):
    moves = replays.kill_at_random(spawn, lambda it: relay(it, replays.WIDE), lambda: db.xlen(KEY))
    assert db.xrange(KEY) == entries(moves)


def test_a_broken_trace_resumes_and_the_outcome_is_there_from_the_start(spawn, server, db, relay):
    nums = [2**53 + 1, *numbers(20_000)]
    moves = server.moves(nums)
    with Valve(server.address, VALVE_LIMIT) as valve:
        process = relay(valve.address, nums)
        wait_for_entry_after(db, 0)
        outcome = {name: str(it) for name, it in replays.outcome(moves).items()}
        assert db.hgetall(f"{KEY}:outcome") == outcome
        assert db.xlen(KEY) < len(nums)
        assert server.process.stop() == -signal.SIGKILL
        valve.target, valve.limit = Server(spawn).address, float("inf")
        valve.cut()
        process.err.expect(r"copying after ply [1-9]")
        assert process.finish() == 0, process.err.all
    assert db.xrange(KEY) == entries(moves)


def test_any_spelling_of_the_numbers_is_the_same_game(server, db, relay):
    for nums in [["\ufeff0.10", "+5.0\r\n", "1e-7"], ["0.1", 5, ".0000001"]]:
        assert relay(server.address, nums).finish() == 0
        assert [it["value"] for _, it in db.xrange(KEY)] == ["0.1", "5", "0.0000001"]
    assert db.hget(f"{KEY}:outcome", "player_one_score") == "0.1000001"


def test_a_relay_that_another_overtakes_adds_nothing_twice(server, db, relay):
    nums = numbers(20_000)
    with Valve(server.address, VALVE_LIMIT) as valve:
        slow = relay(valve.address, nums)
        wait_for_entry_after(db, 0)
        fast = relay(server.address, nums)
        fast.err.expect("copying after")
        valve.limit = float("inf")
        valve.cut()
        assert (slow.finish(), fast.finish()) == (0, 0), slow.err.all + fast.err.all
    assert db.xrange(KEY) == entries(server.moves(nums))


def test_a_trimmed_stream_is_not_copied_again(server, db, relay):
    assert relay(server.address, [1, 5, 233, 7]).finish() == 0
    assert db.xtrim(KEY, maxlen=0, approximate=False) == 4
    assert relay(server.address, [1, 5, 233, 7]).finish() == 0
    assert db.xlen(KEY) == 0


def test_another_game_is_refused_until_the_key_is_deleted(server, db, relay):
    assert relay(server.address, [1, 5, 2]).finish() == 0
    process = relay(server.address, [1, 5, 233, 7])
    assert process.finish() == 1
    assert process.err.all == [f"error: {KEY} holds something other than this game"]
    assert db.xrange(KEY) == entries(server.moves([1, 5, 2]))

    db.delete(KEY)
    assert relay(server.address, [1, 5, 233, 7]).finish() == 0
    assert db.xrange(KEY) == entries(server.moves([1, 5, 233, 7]))
    assert db.hget(f"{KEY}:outcome", "margin") == "222"


def test_a_consumer_may_start_first(server, db, relay):
    db.xgroup_create(KEY, "readers", id="$", mkstream=True)
    process = relay(server.address, [1, 5, 2])
    assert process.finish() == 0, process.err.all
    [[_, read]] = db.xreadgroup("readers", "first", {KEY: ">"})
    assert read == entries(server.moves([1, 5, 2]))


@pytest.mark.parametrize("key", [KEY, f"{KEY}:game", f"{KEY}:outcome"])
@pytest.mark.parametrize(
    "command",
    [
        ("SET", "chess"),
        ("SET", ""),
        ("RPUSH", "chess"),
        ("HSET", "winner", "1"),
        ("XADD", "*", "a", "b"),
    ],
)
def test_other_data_at_any_key_is_left_alone(server, db, relay, key, command):
    db.execute_command(command[0], key, *command[1:])
    before = db.dump(key)
    process = relay(server.address, [1, 5, 2])
    assert process.finish() == 1
    assert process.err.all[-1].startswith(f"error: {key} holds something other than")
    assert (db.keys(), db.dump(key)) == ([key], before)


@pytest.mark.parametrize("written", [1, 4])
def test_a_replay_stored_in_the_first_format_is_finished(server, db, relay, written):
    names = ["player", "side", "index", "value", "player_one_score", "player_two_score"]
    rows = ["1 left 0 1 1 0", "2 left 1 5 1 5", "1 left 2 233 234 5", "2 left 3 7 234 12"]
    for ply, row in enumerate(rows[:written], 1):
        db.xadd(KEY, dict(zip(names, row.split(), strict=True)), id=f"{ply}-0")
    db.set(f"{KEY}:game", hashlib.sha256(b"1,5,233,7").hexdigest())
    stored = db.xrange(KEY)
    process = relay(server.address, ["+1", "05", 233, 7])
    assert process.finish() == 0
    assert process.err.all == [f"copying after ply {written}"]
    assert db.xrange(KEY) == stored + entries(server.moves([1, 5, 233, 7]))[written:]
    assert db.hget(f"{KEY}:outcome", "move_count") == "4"


def test_a_cluster_takes_a_tagged_key_through_any_node(server, cluster_urls, relay):
    key, nums = "replay:{demo}", [1, 5, 233, 7]
    with redis.RedisCluster.from_url(cluster_urls[0], decode_responses=True) as cluster:
        for url in cluster_urls:
            for options in ([], ["--cluster"]):
                process = relay(server.address, nums, *options, url=url)
                assert process.finish() == 1
                assert "needs --cluster, and a key with a hash tag" in process.err.all[-1]
            process = relay(server.address, nums, "--cluster", key=key, url=url)
            assert process.finish() == 0, process.err.all
            assert cluster.xrange(key) == entries(server.moves(nums))
            assert cluster.delete(key, f"{key}:game", f"{key}:outcome") == 3


@pytest.mark.parametrize(
    ("nums", "error"),
    [
        ([], "no numbers on standard input"),
        ([1, "7,5"], "INVALID_NUMBER: nums[1] is not a decimal"),
        ([10**37, 0.1], "SCORE_OVERFLOW: "),
    ],
)
def test_bad_numbers_write_nothing(server, db, relay, nums, error):
    process = relay(server.address, nums)
    assert process.finish() == 1
    assert process.err.all[-1].startswith(f"error: {error}")
    assert db.keys() == []
