"""Solves a NumPy array of any length through Solve, and prints the first moves."""

import argparse
import sys
from itertools import islice

import numpy as np
from numpy.typing import NDArray

import gameanalyzer as ga
import settings

SHOWN_MOVES = 10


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
    for move in islice(result.moves(), SHOWN_MOVES):
        print(f"{move.ply}. player {move.player} takes {nums[move.index]} from the {move.side}")
    if len(nums) > SHOWN_MOVES:
        print(f"and {len(nums) - SHOWN_MOVES} more")


if __name__ == "__main__":
    main()
