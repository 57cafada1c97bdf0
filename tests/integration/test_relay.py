import signal
import tempfile

import pytest
import redis

import documented
from support import TIMEOUT, Server, Valve, address_of, listener, numbers, side

KEY = documented.command("relay")[-1]
# A few thousand moves.
VALVE_LIMIT = 100_000


@pytest.fixture
def redis_url(spawn, tmp_path):
    with listener() as sock:
        address = address_of(sock)
    host, port = address.split(":")
    process = spawn(["redis-server", "--bind", host, "--port", port, "--save", ""], cwd=tmp_path)
    process.out.expect("Ready to accept connections")
    return f"redis://{address}"


@pytest.fixture
def db(redis_url):
    with redis.from_url(redis_url, decode_responses=True, socket_timeout=2 * TIMEOUT) as db:
        yield db


@pytest.fixture
def relay(spawn, redis_url):
    def start(address, nums):
        with tempfile.TemporaryFile("w+") as stdin:
            print(*nums, file=stdin)
            stdin.seek(0)
            command = [*documented.command("relay"), "--server", address, "--redis", redis_url]
            return spawn(command, cwd=documented.folder("relay"), stdin=stdin)

    return start


def entries(moves):
    names = ["player", "index", "value", "player_one_score", "player_two_score"]
    return [
        (f"{move.ply}-0", {"side": side(move)} | {name: str(getattr(move, name)) for name in names})
        for move in moves
    ]


def wait_for_entry_after(db, ply):
    assert db.xread({KEY: f"{ply}-0"}, count=1, block=TIMEOUT * 1000)


def test_every_ply_arrives_once_though_server_and_relay_are_killed(spawn, server, db, relay):
    nums = [2**53 + 1, *numbers(20_000)]
    expected = entries(server.moves(nums))

    with Valve(server.address, VALVE_LIMIT) as valve:
        process = relay(valve.address, nums)
        wait_for_entry_after(db, 0)
        assert server.process.stop() == -signal.SIGKILL
        server = Server(spawn)
        valve.target = server.address
        valve.cut()
        first = int(process.err.expect(r"copying after ply ([1-9]\d*)")[1])

        wait_for_entry_after(db, first)
        assert process.stop() == -signal.SIGKILL
    assert first < db.xlen(KEY) < len(nums)

    process = relay(server.address, nums)
    assert process.finish() == 0, process.err.all
    assert first < int(process.err.expect(r"copying after ply (\d+)")[1]) < len(nums)
    assert db.xrange(KEY) == expected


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


@pytest.mark.parametrize(
    ("nums", "error"),
    [
        ([], "no numbers on standard input"),
        ([1, "7.5"], "not a 64-bit integer: 7.5"),
        ([2**63 - 1, 1], "SCORE_OVERFLOW: "),
    ],
)
def test_bad_numbers_write_nothing(server, db, relay, nums, error):
    process = relay(server.address, nums)
    assert process.finish() == 1
    assert process.err.all[-1].startswith(f"error: {error}")
    assert db.keys() == []
