"""The Python package, beside the fastest that its users could write. See docs/performance.md.

It starts a server of its own on loopback, and fails if a ratio misses its target.
"""

import argparse
import multiprocessing
import re
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

import gameanalyzer as ga
from python import server, textbook_margin

GAMES, MANY_GAMES = 200_000, 2_000_000
ROUNDS = 15

Column: TypeAlias = "pa.ListArray[Any]"
Work: TypeAlias = Callable[[], object]


def small_games(count: int) -> Column:
    generator = np.random.default_rng(4)
    offsets = np.zeros(count + 1, np.int32)
    np.cumsum(generator.integers(8, 17, count), out=offsets[1:])
    values = generator.integers(-(10**6), 10**6, offsets[-1])
    return pa.ListArray.from_arrays(pa.array(offsets, pa.int32()), pa.array(values, pa.int64()))


def numpy_margins(column: Column) -> NDArray[np.int64]:
    """The quadratic table, for all games of one length at a time, with a column for each game."""
    values, offsets = column.values.to_numpy(), column.offsets.to_numpy()
    lengths, margins = np.diff(offsets), np.zeros(len(column), np.int64)
    for length in np.unique(lengths):
        games = np.flatnonzero(lengths == length)
        leads = nums = values[offsets[games] + np.arange(length)[:, None]]
        for k in range(1, length):
            leads = np.maximum(nums[:-k] - leads[1:], nums[k:] - leads[:-1])
        margins[games] = leads[0]
    return margins


def results(column: Column, threads: int = 1) -> pa.Table:
    pa.set_cpu_count(threads)
    return ga.export(column, content="result")


def copy(table: pa.Table) -> object:
    """Into pyarrow's own pool, which reuses its memory."""
    return [pa.concat_arrays(column.chunks) for column in table.columns]


def compare(name: str, games: int, ours: Work, theirs: Work) -> float:
    """Runs the two in turn, and gives our median time over theirs."""
    times: tuple[list[float], list[float]] = [], []
    for _ in range(ROUNDS):
        for work, seconds in zip([ours, theirs], times, strict=True):
            began = time.perf_counter()
            work()
            seconds.append(time.perf_counter() - began)
    mine, other = (statistics.median(seconds) / games * 1e9 for seconds in times)
    print(
        f"{name}: {mine:,.1f} ns a game beside {other:,.1f}, "
        f"{other / mine:.2f}x the speed, {mine / other:.2f}x the time"
    )
    return mine / other


def peak_memory() -> float:
    """What a new process holds at its peak for the games and their export, over their bytes."""

    def resident(field: str) -> int:
        status = Path("/proc/self/status").read_text()
        return 1024 * int(re.findall(rf"{field}:\s*(\d+)", status)[0])

    ga.export(small_games(10), content="result")
    before, column = resident("VmRSS"), small_games(MANY_GAMES)
    table = ga.export(column, content="result")
    return (resident("VmHWM") - before) / (column.nbytes + table.nbytes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", help="a release build of game-analyzer")
    parser.add_argument("--portable", action="store_true", help="the package has no AVX2")
    args, cores = parser.parse_args(), pa.cpu_count()
    column, many = small_games(GAMES), small_games(MANY_GAMES)
    # The same numbers with two of their digits after the point.
    units = column.values.cast(pa.decimal128(19, 0)).view(pa.decimal128(19, 2))
    prices = pa.ListArray.from_arrays(column.offsets, units)
    lists = np.random.default_rng(4).integers(-(10**6), 10**6, (5_000, 12)).tolist()

    here, table = partial(results, column), partial(numpy_margins, column)
    assert np.array_equal(here()["margin"], table())
    met = [1 / compare("export", GAMES, here, table) >= (3 if args.portable else 7)]
    if not args.portable:
        with server(args.binary) as (channel, _):
            there = partial(ga.Client(channel).export, column, content="result")
            assert there() == here()
            met.append(1 / compare("Client.export", GAMES, there, table) >= 1)

        shared, alone = partial(results, many, cores), partial(results, many)
        assert shared() == alone()
        met.append(1 / compare(f"export on {cores} cores", MANY_GAMES, shared, alone) >= 1.6)
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            print(f"its peak memory: {(peak := pool.apply(peak_memory)):.2f}x its input and result")
        met.append(peak <= 1.25)

        lines = partial(ga.export, column, content="line")
        met.append(compare("lines, beside a copy", GAMES, lines, partial(copy, lines())) <= 6)

        def margins() -> list[object]:
            return [ga.predict(it).margin for it in lists]

        def textbook() -> list[object]:
            return [textbook_margin(it) for it in lists]

        assert margins() == textbook()
        met.append(1 / compare("predict", len(lists), margins, textbook) >= 7)

        assert 100 * results(prices)["margin"][-1].as_py() == here()["margin"][-1].as_py()
        met.append(compare("results of prices", GAMES, partial(results, prices), here) <= 2)
        met.append(compare("lines of prices", GAMES, partial(ga.export, prices), lines) <= 2)
    if not all(met):
        sys.exit("error: a ratio misses its target")


if __name__ == "__main__":
    main()
