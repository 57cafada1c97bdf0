"""How the extension behaves towards its interpreter."""

import signal
import subprocess
import sys
import threading
from collections import deque

import numpy as np
import pytest

import gameanalyzer as ga
from documented import ROOT
from support import TIMEOUT

# Each would go on for much longer than a test may wait.
ENDLESS = [
    "ga.solve(itertools.cycle([1, 5, 2, 9]))",
    "ga.solve(np.broadcast_to(np.arange(1), 10**15))",
]


def python(program):
    return [sys.executable, "-c", f"import gameanalyzer as ga\n{program}"]


def run(program):
    return subprocess.run(python(program), capture_output=True, text=True, timeout=TIMEOUT)


@pytest.mark.parametrize("call", ENDLESS)
def test_ctrl_c_stops_reading(spawn, call):
    process = spawn(python(f"import itertools, numpy as np\nprint('ready', flush=True)\n{call}"))
    process.out.expect("ready")
    process.send_signal(signal.SIGINT)
    assert process.finish() == -signal.SIGINT


def test_ctrl_c_is_not_lost_while_an_argument_is_inspected():
    class Interrupted(deque):
        @property
        def __class__(self):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        ga.predict(Interrupted([1]))


def test_long_work_lets_threads_run_and_signals_stop_it():
    """A thread signals whenever it can, and the handler raises from within the solver."""
    nums, inside, done = (
        np.random.default_rng(1).integers(99, size=3_000_000),
        [],
        threading.Event(),
    )

    def handle(_, frame):
        # Without the GIL's release and the checks, this would be heard once, after the work.
        if frame.f_code.co_name == "advance":
            inside.append(frame.f_lasti)
            if inside.count(frame.f_lasti) == 3:
                raise KeyboardInterrupt

    def signal_often():
        while not done.wait(0.001):
            signal.raise_signal(signal.SIGUSR1)

    previous, thread = signal.signal(signal.SIGUSR1, handle), threading.Thread(target=signal_often)
    thread.start()
    try:
        with pytest.raises(KeyboardInterrupt):
            ga.trace_variant(nums, shape="circle", outcome_only=True)
    finally:
        done.set()
        thread.join()
        signal.signal(signal.SIGUSR1, previous)


def test_a_timeout_stops_long_work():
    nums = np.random.default_rng(1).integers(99, size=3_000_000)
    with pytest.raises(ga.GameAnalyzerError, match="DEADLINE_EXCEEDED"):
        ga.trace_variant(nums, shape="circle", outcome_only=True, timeout=0.06)


def test_too_little_memory_is_an_error():
    result = run("""
import resource, numpy as np
held = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (held + (160 << 20), -1))
for call in [
    lambda: ga.predict(np.broadcast_to(1, 10**12)),
    lambda: ga.batch_predict(np.broadcast_to(1, (10**12, 2))),
    lambda: ga.trace(np.broadcast_to(1, 8_000_000), evaluate=True),
]:
    try:
        call()
    except MemoryError:
        print("MemoryError")
    except ga.GameAnalyzerError as error:
        print(error.reason)
""")
    assert result.stdout.split() == ["MemoryError"] * 2 + ["REQUEST_TOO_LARGE"], result.stderr


def test_no_array_library_is_needed():
    result = run("""
import sys
assert not {"numpy", "pandas", "polars", "pyarrow"} & set(sys.modules)
sys.modules["pyarrow"] = None
import pandas, polars
print(ga.predict(pandas.Series([1, 5, 2])).margin, ga.batch_predict(polars.Series([[7]]))[0].margin)
ga.export([[1]])
""")
    assert result.stdout == "-2 7\n", result.stderr
    assert "ImportError: export needs pyarrow" in result.stderr


def test_the_stub_matches_the_extension(tmp_path):
    config = ROOT / "tests/integration/mypy.ini"
    command = [
        sys.executable,
        "-m",
        "mypy.stubtest",
        "--mypy-config-file",
        config,
        "gameanalyzer._native",
    ]
    result = subprocess.run(
        command, cwd=tmp_path, capture_output=True, text=True, timeout=5 * TIMEOUT
    )
    assert result.returncode == 0, result.stdout + result.stderr
