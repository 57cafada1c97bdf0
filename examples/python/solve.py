"""Solves a NumPy array of any length through Solve, and expands the runs into moves."""

import argparse
import sys

import numpy as np
from numpy.typing import NDArray

import gameanalyzer as ga
import settings

SHOWN_MOVES = 10


def expand(result: ga.Solution) -> NDArray[np.bool_]:
    """For each move, whether it takes from the left."""
    is_left = np.arange(len(result.run_lengths)) % 2 == (result.first_side != ga.Side.LEFT)
    return np.repeat(is_left, result.run_lengths)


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
        with settings.connect(args.server) as client:
            result = client.solve(nums)
    except settings.SettingError as error:
        sys.exit(f"error: {error}")
    except ga.GameAnalyzerError as error:
        sys.exit(f"error: {settings.describe(error)}")
    except (OSError, ValueError) as error:
        sys.exit(f"error: {args.file}: {error}")

    print(
        f"Winner: player {result.winner} "
        f"(score {result.player_one_score} to {result.player_two_score})"
    )
    is_left = expand(result)[:SHOWN_MOVES]
    for ply, index in enumerate(indexes(is_left, len(nums))):
        side = "left" if is_left[ply] else "right"
        print(f"{ply + 1}. player {ply % 2 + 1} takes {nums[index]} from the {side}")
    if len(nums) > SHOWN_MOVES:
        print(f"and {len(nums) - SHOWN_MOVES} more")


if __name__ == "__main__":
    main()
