"""The TypeScript package's connection in Node: a busy event loop, and many calls at once."""

import json
import subprocess
import time

import pytest

from documented import ROOT
from proxy import Proxy
from support import Server, numbers

SCRIPT = ROOT / "clients/typescript/test/connection.js"
PAST_THE_KEEPALIVE = 11


@pytest.fixture
def start_node(spawn, server, tmp_path):
    """Starts a case of the script. `margins()` waits for its end, and `margin` is the right one."""

    def start(case, *args, length=10, address=server.address):
        nums, file = numbers(length), tmp_path / "nums.json"
        file.write_text(json.dumps(nums))
        last = server.moves(nums)[-1]
        node = spawn(["node", SCRIPT, case, address, file, *args], stdin=subprocess.PIPE)

        def margins():
            node.stdin.close()
            assert (node.finish(), node.err.all) == (0, []), "\n".join(node.err.all)
            return json.loads(node.out.all[-1])

        node.margins, node.margin = margins, str(last.player_one_score - last.player_two_score)
        return node

    return start


@pytest.mark.parametrize("turn", ["same", "immediate", "timer"])
@pytest.mark.parametrize("end", ["terminate", "kill"])
def test_a_call_follows_a_restart_in_a_busy_spell(spawn, server, start_node, end, turn):
    node = start_node("afterBusySpell", turn)
    node.out.expect("busy")
    getattr(server.process, end)()
    server.process.finish()
    Server(spawn, server.address)
    assert node.margins() == [node.margin] * 2


@pytest.mark.slow
def test_a_call_follows_a_kill_in_a_long_busy_spell(spawn, server, start_node):
    nodes = [start_node("afterBusySpell", it) for it in ["same", "immediate", "timer"]]
    for node in nodes:
        node.out.expect("busy")
    server.process.stop()
    time.sleep(PAST_THE_KEEPALIVE)
    for node in nodes:
        node.stdin.close()
    Server(spawn, server.address)
    for node in nodes:
        assert node.margins() == [node.margin] * 2


@pytest.mark.slow
def test_a_long_busy_spell_does_not_time_out_connecting(start_node):
    node = start_node("busyWhileConnecting")
    node.out.expect("busy")
    time.sleep(PAST_THE_KEEPALIVE)
    assert node.margins() == [node.margin]


@pytest.mark.slow
def test_a_silent_call_is_kept_alive_after_goaway(spawn, start_node):
    aging = Server(spawn, flags=["--max-connection-age", "2s"])
    node = start_node("slowUpload", str(2 * PAST_THE_KEEPALIVE), address=aging.address)
    assert node.margins() == [node.margin]


def test_a_call_is_repeated_if_its_stream_closes_with_no_reply_and_no_error(server, start_node):
    with Proxy(server.address, [None, {"at": "start", "do": "reset", "code": "NO_ERROR"}]) as proxy:
        node = start_node("twice", address=proxy.address)
        assert node.margins() == [node.margin] * 2
        assert len(proxy.calls) == 3


@pytest.mark.parametrize(
    ("call", "count", "length"), [("predict", 1000, 6000), ("solve", 400, 10_000)]
)
def test_many_calls_at_once_are_all_answered(start_node, call, count, length):
    node = start_node("atOnce", call, str(count), length=length)
    assert node.margins() == [node.margin] * count
