"""Predicts a game, then streams its optimal play.

Usage: client.py [ADDRESS [NUMBER...]]
"""

import re
import sys
import time
from collections.abc import Iterator, Sequence

import grpc
from google.rpc.error_details_pb2 import ErrorInfo
from grpc_status import rpc_status

from gameanalyzer.v1 import game_analyzer_pb2 as pb
from gameanalyzer.v1.game_analyzer_pb2_grpc import GameAnalyzerStub

MAX_RETRIES = 5
FIRST_DELAY_SECONDS = 0.25
RESETS = (grpc.StatusCode.CANCELLED, grpc.StatusCode.INTERNAL, grpc.StatusCode.UNKNOWN)


def reason(error: grpc.RpcError) -> str:
    """The ErrorInfo reason, or "" if the service did not raise the error."""
    status = rpc_status.from_call(error) if isinstance(error, grpc.Call) else None
    info = ErrorInfo()
    if status and any(detail.Unpack(info) for detail in status.details):
        return info.reason
    return ""


def resumable(error: grpc.RpcError) -> bool:
    code = error.code()
    return code == grpc.StatusCode.UNAVAILABLE or (code in RESETS and not reason(error))


def trace(stub: GameAnalyzerStub, nums: list[int]) -> Iterator[Sequence[pb.Move]]:
    """Yields every move once, in batches, resuming when the stream breaks."""
    request = pb.TraceRequest(nums=nums, batch_size=1000)
    retries = 0
    while True:
        try:
            for response in stub.Trace(request):
                if response.moves:
                    yield response.moves
                    request.resume_after_ply = response.moves[-1].ply
                    retries = 0
            return
        except grpc.RpcError as error:
            if retries == MAX_RETRIES or not resumable(error):
                raise
        print(f"resuming after ply {request.resume_after_ply}", file=sys.stderr)
        time.sleep(FIRST_DELAY_SECONDS * 2**retries)
        retries += 1


def replay(stub: GameAnalyzerStub, nums: list[int]) -> None:
    result = stub.Predict(pb.PredictRequest(nums=nums), timeout=30).prediction
    print(
        f"Winner: player {result.winner} "
        f"(score {result.player_one_score} to {result.player_two_score})"
    )
    for moves in trace(stub, nums):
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

    with grpc.insecure_channel(address) as channel:
        try:
            replay(GameAnalyzerStub(channel), [int(word) for word in words])
        except grpc.RpcError as error:
            cause = reason(error) or "RPC failed"
            print(f"error: {cause}: {error.details()}", file=sys.stderr)
            return 1
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
