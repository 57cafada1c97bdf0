"""Predicts a game, then streams its optimal play.

Usage: client.py [ADDRESS [NUMBER...]]
"""

import re
import sys
from collections.abc import Iterator, Sequence

import grpc

import connection
from gameanalyzer.v1 import game_analyzer_pb2 as pb
from gameanalyzer.v1.game_analyzer_pb2_grpc import GameAnalyzerStub


def trace(
    stub: GameAnalyzerStub, nums: list[int], metadata: connection.Metadata
) -> Iterator[Sequence[pb.Move]]:
    """Yields every move once, in batches, resuming when the stream breaks."""
    request = pb.TraceRequest(nums=nums, batch_size=1000)
    retries = 0
    while True:
        try:
            for response in stub.Trace(request, metadata=metadata):
                if response.moves:
                    yield response.moves
                    request.resume_after_ply = response.moves[-1].ply
                    retries = 0
            return
        except grpc.RpcError as error:
            if retries == connection.MAX_RETRIES or not connection.resumable(error):
                raise
            print(f"resuming after ply {request.resume_after_ply}", file=sys.stderr)
            connection.pause(error, retries)
        retries += 1


def replay(stub: GameAnalyzerStub, nums: list[int], metadata: connection.Metadata) -> None:
    request = pb.PredictRequest(nums=nums)
    response = connection.retrying(lambda: stub.Predict(request, timeout=60, metadata=metadata))
    result = response.prediction
    print(
        f"Winner: player {result.winner} "
        f"(score {result.player_one_score} to {result.player_two_score})"
    )
    for moves in trace(stub, nums, metadata):
        for move in moves:
            side = "left" if move.side == pb.SIDE_LEFT else "right"
            print(
                f"{move.ply}. player {move.player} takes {move.value} from the {side} "
                f"(score {move.player_one_score} to {move.player_two_score})"
            )
        sys.stdout.flush()


def usage(problem: str) -> int:
    print(f"error: {problem}\narguments: [ADDRESS [NUMBER...]]", file=sys.stderr)
    return 2


def main(args: list[str]) -> int:
    address = args[0] if args else "localhost:50051"
    words = args[1:] or ["1", "5", "233", "7"]
    if not re.fullmatch(r".+:[0-9]+", address):
        return usage(f"not a HOST:PORT address: {address}")
    for word in words:
        if not re.fullmatch(r"[+-]?[0-9]+", word) or not -(2**63) <= int(word) < 2**63:
            return usage(f"not a 64-bit integer: {word}")

    try:
        with connection.connect(address) as channel:
            replay(GameAnalyzerStub(channel), [int(word) for word in words], connection.bearer())
    except connection.SettingError as error:
        return usage(str(error))
    except grpc.RpcError as error:
        print(f"error: {connection.describe(error)}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
