"""The sink that docs/relay.md shows, against a real nats-server."""

import asyncio
import json
import sys

import nats
import pytest

import documented
import replays

PROGRAM = documented.block("Another broker", "python", "relay")


@pytest.fixture
def broker(spawn, tmp_path):
    """Its URL, and a function that reads the stream from its start."""
    process = spawn(["nats-server", "--jetstream", "-sd", tmp_path, "-a", "127.0.0.1", "-p", "-1"])
    url = "nats://" + process.err.expect(r"client connections on (\S+)")[1]

    async def count():
        return (await stream.stream_info("replays")).state.messages

    async def read():
        reader = await stream.subscribe("replays.>", ordered_consumer=True)
        return [json.loads((await reader.next_msg(10)).data) for _ in range(await count())]

    with asyncio.Runner() as runner:
        stream = (connection := runner.run(nats.connect(url))).jetstream()
        runner.run(stream.add_stream(name="replays", subjects=["replays.*"]))
        yield url, lambda: runner.run(count()), lambda: runner.run(read())
        runner.run(connection.close())


def start(spawn, url, address, nums, program=PROGRAM):
    program = program.replace("nats://localhost:4222", url).replace("localhost:50051", address)
    return replays.start(spawn, [sys.executable, "-c", program], nums)


def test_each_move_arrives_once_though_relay_and_server_are_killed(spawn, broker):
    url, count, read = broker
    moves = replays.kill_at_random(spawn, lambda it: start(spawn, url, it, replays.WIDE), count)
    assert read() == [replays.fields(it) | {"remaining": len(moves) - it.ply} for it in moves]


def test_a_move_that_is_sent_again_is_dropped_by_its_id(spawn, server, broker):
    url, count, _ = broker
    forgetful = PROGRAM.replace('json.loads(last.data)["ply"]', "0")
    assert forgetful != PROGRAM
    for _ in range(2):
        process = start(spawn, url, server.address, [9.99, 5, 0.1], forgetful)
        assert (process.finish(), process.err.all, count()) == (0, [], 3)
