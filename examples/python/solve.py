"""Solves a NumPy array of any length through Solve, and expands the runs into moves."""

import argparse
import sys
from collections.abc import Iterator

import grpc
import numpy as np
from numpy.typing import NDArray

import connection
from gameanalyzer.v1 import game_analyzer_pb2 as pb
from gameanalyzer.v1.game_analyzer_pb2_grpc import GameAnalyzerStub

# Just under 1 MiB a message.
PART_LENGTH = 125_000
SHOWN_MOVES = 10


def parts(nums: NDArray[np.integer]) -> Iterator[pb.SolveRequest]:
    for start in range(0, len(nums), PART_LENGTH):
        part = nums[start : start + PART_LENGTH]
        yield pb.SolveRequest(raw_nums=part.astype("<i8", casting="safe").tobytes())


def solve(
    stub: GameAnalyzerStub, nums: NDArray[np.integer], metadata: connection.Metadata = ()
) -> tuple[pb.Solution, NDArray[np.bool_]]:
    """The result, and for each move whether it takes from the left."""
    responses = connection.retrying(lambda: list(stub.Solve(parts(nums), metadata=metadata)))
    lengths = np.concatenate([np.array(r.run_lengths, dtype=np.int64) for r in responses])
    # The runs change sides, within a response and from one to the next.
    is_left = np.arange(len(lengths)) % 2 == (responses[0].first_side != pb.SIDE_LEFT)
    return responses[0].solution, np.repeat(is_left, lengths)


def indexes(is_left: NDArray[np.bool_], length: int) -> NDArray[np.int64]:
    """Where the number of each of these first moves stood. Player one makes every other move."""
    return np.where(is_left, np.cumsum(is_left) - 1, length - np.cumsum(~is_left))


def load(path: str) -> NDArray[np.integer]:
    nums: NDArray[np.integer] = np.lib.format.open_memmap(path, mode="r")
    if nums.ndim != 1 or not np.can_cast(nums.dtype, np.int64):
        raise ValueError(f"needs one row of int64 or narrower, not {nums.dtype} {nums.shape}")
    return nums


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", help="an .npy file of integers")
    parser.add_argument("--server", default="localhost:50051", metavar="ADDRESS")
    args = parser.parse_args()
    try:
        nums = load(args.file)
        with connection.connect(args.server) as channel:
            result, is_left = solve(GameAnalyzerStub(channel), nums, connection.bearer())
    except connection.SettingError as error:
        sys.exit(f"error: {error}")
    except grpc.RpcError as error:
        sys.exit(f"error: {connection.describe(error)}")
    except (OSError, ValueError) as error:
        sys.exit(f"error: {args.file}: {error}")

    print(
        f"Winner: player {result.winner} "
        f"(score {result.player_one_score} to {result.player_two_score})"
    )
    for ply, index in enumerate(indexes(is_left[:SHOWN_MOVES], len(nums))):
        side = "left" if is_left[ply] else "right"
        print(f"{ply + 1}. player {ply % 2 + 1} takes {nums[index]} from the {side}")
    if len(nums) > SHOWN_MOVES:
        print(f"and {len(nums) - SHOWN_MOVES} more")


if __name__ == "__main__":
    main()
