"""Predicts a game, then streams its optimal play.

Usage: client.py [ADDRESS [NUMBER...]]
"""

import re
import sys

import gameanalyzer as ga
import settings


def report(retry: ga.Retry) -> None:
    if retry.method == "Trace":
        print(f"resuming after ply {retry.resume_after}", file=sys.stderr)


def replay(client: ga.Client, nums: list[int]) -> None:
    result = client.predict(nums, timeout=60)
    print(
        f"Winner: player {result.winner} "
        f"(score {result.player_one_score} to {result.player_two_score})"
    )
    for move in client.trace(nums):
        print(
            f"{move.ply}. player {move.player} takes {move.value} from the {move.side} "
            f"(score {move.player_one_score} to {move.player_two_score})",
            flush=True,
        )


def usage(problem: str) -> int:
    print(f"error: {problem}\narguments: [ADDRESS [NUMBER...]]", file=sys.stderr)
    return 2


def main(args: list[str]) -> int:
    address = args[0] if args else "localhost:50051"
    words = args[1:] or ["1", "5", "233", "7"]
    if not re.fullmatch(r".+:[0-9]+|(unix:|https?://).+", address):
        return usage("the first argument is not a HOST:PORT address")
    for word in words:
        if not re.fullmatch(r"[+-]?[0-9]+", word) or not -(2**63) <= int(word) < 2**63:
            return usage(f"not a 64-bit integer: {word}")

    try:
        with settings.connect(address, report) as client:
            replay(client, [int(word) for word in words])
    except settings.SettingError as error:
        return usage(str(error))
    except ga.GameAnalyzerError as error:
        print(f"error: {settings.describe(error)}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
