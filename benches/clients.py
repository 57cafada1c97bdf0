"""Each client package, beside its own bare stubs. See docs/performance.md.

It starts a server of its own on loopback, and fails if a figure misses its bound.
"""

import argparse
import json
import random
import statistics
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from python import serve

sys.path.append(str(Path(__file__).parents[1] / "tests/integration/client_suite"))
import drivers

MOVES = 1_000_000
WARM_UPS, ROUNDS = 3, 15
MIN_RATIO = 0.8
# Kept, the moves between the two readings would take at least 50 MiB.
MAX_GROWTH_MIB = 16


def measure(language: str, address: str, nums: list[int]) -> bool:
    command, pipe = drivers.command(language, "release"), subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) as driver:

        def send(line: object) -> None:
            print(json.dumps(line), file=driver.stdin, flush=True)

        def call(**fields: object) -> Iterator[list[str]]:
            assert driver.stdout
            send({"request": {"nums": nums}, **fields})
            while (words := driver.stdout.readline().split()) != ["end"]:
                assert words and words[0] not in ("error", "retry"), words
                yield words

        send({"address": address})
        assert driver.stdout and driver.stdout.readline() == "ready\n"
        times: dict[bool, list[float]] = {False: [], True: []}
        for turn in range(WARM_UPS + ROUNDS):
            for bare in sorted(times, reverse=turn % 2 == 1):
                [[seconds, total]] = call(method="Time", bare=bare)
                assert int(total) == sum(nums)
                times[bare].append(float(seconds))
        held = []
        for words in call(method="Trace", waitAt=[MOVES // 10, 9 * MOVES // 10]):
            if words[0] == "waiting":
                held.append(int(words[1]) / 2**20)
                send({})

    ours, stubs = (statistics.median(times[bare][WARM_UPS:]) for bare in (False, True))
    growth = held[1] - held[0]
    print(
        f"{language}: {ours * 1e3:.0f} ms beside {stubs * 1e3:.0f}, {stubs / ours:.2f}x the speed; "
        f"memory grows by {growth:.1f} MiB"
    )
    return stubs / ours >= MIN_RATIO and growth <= MAX_GROWTH_MIB


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", help="a release build of game-analyzer")
    parser.add_argument("languages", nargs="*", default=drivers.LANGUAGES)
    args, generator = parser.parse_args(), random.Random(1)
    nums = [generator.randint(-(10**6), 10**6) for _ in range(MOVES)]
    with serve(args.binary) as (address, _):
        met = [measure(language, address, nums) for language in args.languages]
    if not all(met):
        sys.exit("error: a figure misses its bound")


if __name__ == "__main__":
    main()
