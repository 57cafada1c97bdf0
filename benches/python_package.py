"""The Python package, beside what its users would otherwise write. See docs/performance.md.

It starts a server of its own on loopback, and fails if a ratio misses its target.
"""

import argparse
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any, Literal, TypeAlias

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

import gameanalyzer as ga
from python import server, textbook_margin

GAMES = 200_000
ROUNDS = 15

Column: TypeAlias = "pa.ListArray[Any]"
Work: TypeAlias = Callable[[], NDArray[np.int64] | list[int]]


def numpy_margins(column: Column) -> NDArray[np.int64]:
    """The quadratic table, for all games of one length at a time, with a row for each game."""
    values, offsets = column.values.to_numpy(), column.offsets.to_numpy()
    lengths, margins = np.diff(offsets), np.zeros(len(column), np.int64)
    for length in np.unique(lengths):
        games = np.flatnonzero(lengths == length)
        leads = nums = values[offsets[games, None] + np.arange(length)]
        for k in range(1, length):
            leads = np.maximum(nums[:, :-k] - leads[:, 1:], nums[:, k:] - leads[:, :-1])
        margins[games] = leads[:, 0]
    return margins


def transposed_margins(column: Column) -> NDArray[np.int64]:
    """The same with a column for each game, which gives NumPy longer loops."""
    values, offsets = column.values.to_numpy(), column.offsets.to_numpy()
    lengths, margins = np.diff(offsets), np.zeros(len(column), np.int64)
    for length in np.unique(lengths):
        games = np.flatnonzero(lengths == length)
        leads = nums = values[offsets[games] + np.arange(length)[:, None]]
        for k in range(1, length):
            leads = np.maximum(nums[:-k] - leads[1:], nums[k:] - leads[:-1])
        margins[games] = leads[0]
    return margins


def compare(name: str, ours: Work, theirs: Work) -> float:
    """Runs the two in turn, and gives the ratio of their median speeds."""
    times: tuple[list[float], list[float]] = [], []
    for _ in range(ROUNDS):
        answers = []
        for work, seconds in zip([ours, theirs], times, strict=True):
            began = time.perf_counter()
            answers.append(work())
            seconds.append((time.perf_counter() - began) / len(answers[-1]))
        assert np.array_equal(answers[0], answers[1])
    fast, slow = (statistics.median(seconds) * 1e9 for seconds in times)
    print(f"{name}: {fast:,.0f} ns a game beside {slow:,.0f}, {slow / fast:.2f}x the speed")
    return slow / fast


def compare_prices(prices: Column, cents: Column, content: Literal["result", "line"]) -> float:
    """Gives the ratio of the median times of their exports."""
    times: tuple[list[float], list[float]] = [], []
    for _ in range(ROUNDS):
        scores = []
        for games, seconds in zip([prices, cents], times, strict=True):
            began = time.perf_counter()
            scores.append(ga.export(games, content=content)["player_one_score"][-1].as_py())
            seconds.append((time.perf_counter() - began) / GAMES)
        assert 100 * scores[0] == scores[1]
    slow, fast = (statistics.median(seconds) * 1e9 for seconds in times)
    print(f"{content}, prices: {slow:,.0f} ns beside {fast:,.0f}, {slow / fast:.2f}x the time")
    return slow / fast


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", help="a release build of game-analyzer")
    binary, generator = parser.parse_args().binary, np.random.default_rng(4)
    offsets = np.cumsum([0, *generator.integers(8, 17, GAMES)]).tolist()
    values = generator.integers(-(10**6), 10**6, offsets[-1])
    column = pa.ListArray.from_arrays(offsets, values.tolist())
    # The same numbers with two of their digits after the point.
    units = column.values.cast(pa.decimal128(19, 0)).view(pa.decimal128(19, 2))
    prices = pa.ListArray.from_arrays(offsets, units)
    lists = generator.integers(-(10**6), 10**6, (5_000, 12)).tolist()

    def exported(export: Callable[..., pa.Table]) -> Work:
        return lambda: export(column, content="result")["margin"].to_numpy()

    def each(margin: Callable[[list[int]], Any]) -> Work:
        return lambda: list(map(margin, lists))

    table, transposed = partial(numpy_margins, column), partial(transposed_margins, column)
    with server(binary) as (channel, _):
        here, there = exported(ga.export), exported(ga.Client(channel).export)
        met = [
            compare("export", here, table) >= 6,
            compare("Client.export", there, table) >= 1,
            compare("predict", each(lambda it: ga.predict(it).margin), each(textbook_margin)) >= 3,
            compare_prices(prices, column, "result") <= 2,
            compare_prices(prices, column, "line") <= 2,
        ]
        compare("export, beside the transposed table", here, transposed)
        compare("Client.export, beside the transposed table", there, transposed)
    if not all(met):
        sys.exit("error: a ratio misses its target")


if __name__ == "__main__":
    main()
