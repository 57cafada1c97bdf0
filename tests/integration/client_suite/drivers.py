"""Starts the program that makes one package's calls for the suite, and for its benchmark.

A driver reads lines of JSON. The first has the client's settings, and gets `ready` or
`refused MESSAGE`: `address`, `wrap`, `ca`, `cert`, `key`, `serverName`, `token`, `headers` and
`retryForMs`. `askToken` and `askHeaders` give the client a function for those. Each later line
is a call: `method`, `request` in protobuf's JSON, and any of these.

    headers                    For this call alone.
    timeoutMs, cancelAfterMs   End the call from the caller's side.
    leaveAt, waitAt            Counts of items, after which to leave the loop or to wait.
    again, unread              Loop once more after leaving; or take only a stream's head.
    shared                     Two threads read the stream at once. Their moves are printed by ply.
    source                     How Solve gets its numbers: from a list, unless this is `once`,
                               or `fail` or `cancel`, which wait and do that after the last.

The driver prints the lines of `answers.py`, and among them:

    retry METHOD CODE REASON DELAY_MS RESUME_AFTER   The hook's call. No reason is `-`.
    waiting BYTES                                    It holds so much, and reads a line to go on.
    asking token, or asking headers                  A function reads its value, and fails on null.
    end, or error CODE REASON MESSAGE                The last. `(game N)` follows one with a game.
    raised, or refused MESSAGE                       The last: the driver's own failure, as it is,
                                                     or a bad setting.

Two methods are no RPCs. `Close` closes the client, and prints `left COUNT` for the threads, tasks
or handles that outlast it. `Time` sums a Trace's values, through the bare stubs if `bare` is set,
and prints `SECONDS SUM`.
"""

import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
LANGUAGES = ["python", "typescript", "go", "java", "rust"]


def command(language: str, profile: str = "debug") -> list[str | Path]:
    java = ROOT / "clients/java/target"
    match language:
        case "python":
            return [sys.executable, Path(__file__).with_name("driver.py")]
        case "typescript":
            return ["node", "--expose-gc", ROOT / "clients/typescript/test/driver.js"]
        case "go":
            return [ROOT / "target/ci/bin/driver"]
        case "java":
            path = f"{java}/classes:{java}/test-classes:{(java / 'classpath.txt').read_text()}"
            return ["java", "-cp", path, "suite.Driver"]
        case "rust":
            return [ROOT / "target" / profile / "examples/driver"]
    raise ValueError(language)
