"""Under a limit on memory, a call gives its answer or an error, and the interpreter lives on."""

import subprocess
import sys

import pytest

from support import TIMEOUT

PROGRAM = """
import resource, sys
from itertools import count, repeat
import gameanalyzer as ga
{setup}
held = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (held + (int(sys.argv[1]) << 20), -1))
try:
    {call}
    outcome = "answered"
except MemoryError:
    outcome = "refused"
except ga.GameAnalyzerError as error:
    outcome = "refused" if error.reason == "REQUEST_TOO_LARGE" else error
resource.setrlimit(resource.RLIMIT_AS, (-1, -1))
print(outcome, ga.predict([1, 5, 2]).margin)
"""
ARRAY = "import numpy as np; nums = np.arange(1_500_000)"
GAMES = "import numpy as np, pyarrow; games = np.arange(3_000_000).reshape(-1, 3)"
CALLS = {
    "solve": ("", "ga.solve(range(10**8))"),
    "solve decimals": ("", "ga.solve(it + 0.5 for it in count())"),
    "solve an array": (ARRAY, "ga.solve(nums * 2**42)"),
    "predict": (ARRAY, "ga.predict(nums)"),
    "choose_move": (ARRAY, "ga.choose_move(nums)"),
    "trace": (ARRAY, "list(ga.trace(nums, evaluate=True))"),
    "trace wide": (ARRAY, "list(ga.trace(nums * 2**42))"),
    "predict decimals": ("", "ga.predict(it + 0.5 for it in count())"),
    "export nulls": ("import pyarrow", "ga.export(repeat(None, 10**7))"),
    "review": (ARRAY, "list(ga.review(nums, 'L' * len(nums)))"),
    "trace_variant": (ARRAY, "list(ga.trace_variant(nums, shape='circle'))"),
    "explain": ("", "[ga.explain(range(1000, 1500)) for _ in count()]"),
    "deal": ("", "[ga.deal(length=64, max_value=10**6, difficulty='easy') for _ in count()]"),
    "many calls": ("", "[ga.predict([1000, 5000, 2000]) for _ in count()]"),
    "batch_predict": (GAMES, "ga.batch_predict(games)"),
    "batch_predict lists": ("", "ga.batch_predict(repeat([1000, 5000, 2000], 10**6))"),
    "batch_predict errors": ("", "ga.batch_predict(repeat([2**62] * 2, 10**6))"),
    "export": (GAMES, "ga.export(games)"),
    "export results": (GAMES, "ga.export(games, content='result')"),
    "export a game": (f"{ARRAY}; import pyarrow", "ga.export([nums], content='evaluated_line')"),
}


def check(name, caps):
    program = PROGRAM.format(setup=CALLS[name][0], call=CALLS[name][1])
    outcomes = set()
    for cap in caps:
        command = [sys.executable, "-c", program, str(cap)]
        result = subprocess.run(command, capture_output=True, text=True, timeout=TIMEOUT)
        assert (result.returncode, result.stderr) == (0, ""), f"with {cap} MiB more"
        outcomes.add(result.stdout)
    assert outcomes - {"answered -2\n"} == {"refused -2\n"}


@pytest.mark.parametrize("name", CALLS)
def test_too_little_memory_is_an_error(name):
    check(name, [1, 36])


@pytest.mark.slow
@pytest.mark.parametrize("name", CALLS)
def test_too_little_memory_is_an_error_whatever_the_cap(name):
    check(name, [0, 15, 33, 45, 71] + ([] if "count()]" in CALLS[name][1] else [84, 110, 170]))
