"""Solve, Export and Predict, as a stock Python client meets them. See docs/performance.md.

It starts a server of its own on loopback, and fails if a figure misses its bound.
"""

import argparse
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import grpc
import numpy as np
import pyarrow as pa

from gameanalyzer.v1 import game_analyzer_pb2 as pb
from gameanalyzer.v1.game_analyzer_pb2_grpc import GameAnalyzerStub

SERVICE = "/gameanalyzer.v1.GameAnalyzer"
COLUMNS = ["ply", "player", "side", "index", "value", "player_one_score", "player_two_score"]
PART_LENGTH = 125_000
MAX_PEAK_MIB = 64
MIN_SPEEDUP = 15


@contextmanager
def serve(binary: str) -> Iterator[tuple[str, int]]:
    """The address of a server with default settings, and its process ID."""
    command = [binary, "serve", "--listen", "127.0.0.1:0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert process.stderr
            yield process.stderr.readline().split()[-1], process.pid
        finally:
            process.kill()


@contextmanager
def server(binary: str) -> Iterator[tuple[grpc.Channel, int]]:
    with serve(binary) as (address, pid), grpc.insecure_channel(address) as channel:
        yield channel, pid


def solve(binary: str, count: int) -> bool:
    generator, total = np.random.default_rng(1), 0

    def parts() -> Iterator[pb.SolveRequest]:
        nonlocal total
        for start in range(0, count, PART_LENGTH):
            nums = generator.integers(-(10**6), 10**6, min(PART_LENGTH, count - start))
            total += int(nums.sum())
            yield pb.SolveRequest(raw_nums=nums.astype("<i8").tobytes())

    with server(binary) as (channel, pid):
        began = time.perf_counter()
        responses = list(GameAnalyzerStub(channel).Solve(parts()))
        seconds = time.perf_counter() - began
        [peak_kib] = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    result, runs = responses[0].solution, [n for r in responses for n in r.run_lengths]
    assert result.number_count == sum(runs) == count
    assert int(result.player_one_score) + int(result.player_two_score) == total
    peak = int(peak_kib) / 1024
    print(f"Solve of {count:,} numbers: {seconds:.1f} s, {len(runs)} runs, peak {peak:.0f} MiB")
    return peak < MAX_PEAK_MIB


def by_trace(channel: grpc.Channel, request: bytes) -> pa.Table:
    call: grpc.UnaryStreamMultiCallable[bytes, bytes] = channel.unary_stream(f"{SERVICE}/Trace")
    tables = []
    for response in call(request):
        moves = list(pb.TraceResponse.FromString(response).moves)
        tables.append(pa.table({name: [getattr(m, name) for m in moves] for name in COLUMNS}))
    return pa.concat_tables(tables)


def by_export(channel: grpc.Channel, request: bytes) -> pa.Table:
    call: grpc.UnaryStreamMultiCallable[bytes, bytes] = channel.unary_stream(f"{SERVICE}/Export")
    streams = (pb.ExportResponse.FromString(response).arrow_stream for response in call(request))
    return pa.concat_tables(pa.ipc.open_stream(stream).read_all() for stream in streams)


def export(binary: str, moves: int) -> bool:
    nums = np.random.default_rng(2).integers(-(10**6), 10**6, moves).tolist()
    sides: list[tuple[Callable[[grpc.Channel, bytes], pa.Table], bytes, list[float]]] = [
        (by_trace, pb.TraceRequest(nums=nums, batch_size=1000).SerializeToString(), []),
        (by_export, pb.ExportRequest(games=[pb.Game(nums=nums)]).SerializeToString(), []),
    ]
    with server(binary) as (channel, _):
        for _ in range(3):
            scores = []
            for read, request, times in sides:
                began = time.perf_counter()
                scores.append(read(channel, request)["player_one_score"])
                times.append(time.perf_counter() - began)
            assert len(scores[0]) == moves and scores[0].equals(scores[1])
    slow, fast = (statistics.median(times) for _, _, times in sides)
    print(f"{moves:,} moves: Trace {slow:.2f} s, Export {fast:.3f} s, ratio {slow / fast:.1f}")
    return slow / fast >= MIN_SPEEDUP


def textbook_margin(nums: list[int]) -> int:
    """The quadratic table, kept one row at a time."""
    leads = nums[:]
    for i in reversed(range(len(nums))):
        for j in range(i + 1, len(nums)):
            leads[j] = max(nums[i] - leads[j], nums[j] - leads[j - 1])
    return leads[-1]


def crossover(binary: str, most: int) -> bool:
    """Times both at every fourth size. The call must win at the last."""
    generator, is_faster = np.random.default_rng(3), False
    with server(binary) as (channel, _):
        stub = GameAnalyzerStub(channel)

        def called_margin(nums: list[int]) -> int:
            return int(stub.Predict(pb.PredictRequest(nums=nums)).prediction.margin)

        for size in range(4, most + 1, 4):
            games = generator.integers(-(10**6), 10**6, (501, size)).tolist()
            medians, answers = [], []
            for margin in [called_margin, textbook_margin]:
                times = []
                for nums in games:
                    began = time.perf_counter()
                    answers.append(margin(nums))
                    times.append(time.perf_counter() - began)
                medians.append(statistics.median(times) * 1e6)
            assert answers[: len(games)] == answers[len(games) :]
            call, table = medians
            print(f"{size} numbers: a call {call:.0f} us, the table {table:.0f} us")
            is_faster = call < table
    return is_faster


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", help="a release build of game-analyzer")
    parts = {"solve": solve, "export": export, "crossover": crossover}
    parser.add_argument("part", choices=parts)
    parser.add_argument("size", type=int, help="how many numbers")
    args = parser.parse_args()
    if not parts[args.part](args.binary, args.size):
        sys.exit("error: the figure misses its bound")


if __name__ == "__main__":
    main()
