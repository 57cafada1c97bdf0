"""What the tests of each sink share."""

import random
import signal
import tempfile

import grpc

from gameanalyzer.v1 import game_analyzer_pb2 as pb
from gameanalyzer.v1.game_analyzer_pb2_grpc import GameAnalyzerStub
from support import TIMEOUT, Server, Valve, numbers, side, until

WIDE = [f"{it}.000000000000000007" for it in numbers(13_500)]
# Three responses of that game, and not four.
VALVE_LIMIT = 380_000


def start(spawn, command, nums, **options):
    with tempfile.TemporaryFile("w+") as stdin:
        print(*nums, file=stdin)
        stdin.seek(0)
        return spawn(command, stdin=stdin, **options)


def fields(move):
    figures = ["value", "player_one_score", "player_two_score"]
    found = {"ply": move.ply, "player": move.player, "side": side(move), "index": move.index}
    return found | {name: str(getattr(move, name)) for name in figures}


def outcome(moves):
    one, two = moves[-1].player_one_score, moves[-1].player_two_score
    return {
        "winner": 1 if one >= two else 2,
        "margin": str(one - two),
        "player_one_score": str(one),
        "player_two_score": str(two),
        "move_count": len(moves),
    }


def kill_at_random(spawn, relay, arrived):
    """Kills four relays of WIDE and their servers, and lets a fifth end. Gives the game's moves."""
    generator = random.Random(5)
    for _ in range(4):
        server, enough = Server(spawn), arrived() + generator.randint(1, 2_000)
        with Valve(server.address, VALVE_LIMIT) as valve:
            process = relay(valve.address)
            until(lambda: arrived() >= enough or process.poll() is not None)  # noqa: B023
            for victim in generator.sample([process, server.process], 2):
                assert victim.stop() == -signal.SIGKILL, victim.err.all
    assert arrived() < len(WIDE)
    process = relay((server := Server(spawn)).address)
    assert process.finish() == 0, process.err.all
    with grpc.insecure_channel(server.address) as channel:
        request = pb.TraceDecimalRequest(nums=WIDE, batch_size=1000)
        responses = GameAnalyzerStub(channel).TraceDecimal(request, timeout=TIMEOUT)
        return [move for response in responses for move in response.moves]
