"""Exports that this process solves on several threads."""

import multiprocessing
import os
import threading

import numpy as np
import pyarrow as pa
import pytest

import gameanalyzer as ga

GAMES = 40_000


@pytest.fixture(autouse=True)
def cpu_count():
    before = pa.cpu_count()
    yield
    pa.set_cpu_count(before)


def games():
    """Mostly small, with numbers for every width of lane. Enough for several parts."""
    generator = np.random.default_rng(1)
    lengths = generator.choice([0, 1, 8, 9, 16, 17, 32, 33], GAMES)
    bounds = np.repeat(np.repeat([2, 10**6, 10**12, 2**57], GAMES // 4), lengths)
    offsets = pa.array([0, *np.cumsum(lengths)], pa.int32())
    return pa.ListArray.from_arrays(offsets, pa.array(generator.integers(-bounds, bounds)))


def exported(column, threads, **options):
    pa.set_cpu_count(threads)
    return ga.export(column, **options)


@pytest.mark.parametrize("content", ["result", "line"])
def test_any_count_of_threads_gives_the_servers_table(shared_server, content):
    column = games()
    chunks = [column[3:20_000], pa.array([None, [], [7]], column.type), column[20_000:]]
    with ga.Client(shared_server.address) as client:
        expected = client.export(pa.chunked_array(chunks), content=content)
    for threads in [1, 3]:
        table = exported(pa.chunked_array(chunks), threads, content=content)
        table.validate(full=True)
        assert table == expected


@pytest.mark.parametrize("content", ["result", "line"])
def test_the_first_bad_game_is_the_one_that_is_told(content):
    bad = pa.array([[2**62] * 2], pa.list_(pa.int64()))
    column = pa.chunked_array([games()[:4_999], bad, *[games()[:1_000], bad] * 40])
    with pytest.raises(ga.GameAnalyzerError) as caught:
        exported(column, 4, content=content)
    assert (caught.value.reason, caught.value.game) == ("SCORE_OVERFLOW", 4_999)


@pytest.mark.parametrize("threads", [1, 3])
def test_pyarrows_setting_bounds_the_threads(threads):
    column, counts, done = pa.chunked_array([games()] * 4), set(), threading.Event()
    exported(column[:1], threads)

    def watch():
        while not done.is_set():
            counts.add(len({*os.listdir("/proc/self/task")} - known) - 1)

    known = {*os.listdir("/proc/self/task")}
    (watcher := threading.Thread(target=watch)).start()
    exported(column, threads)
    done.set()
    watcher.join()
    assert max(counts) == threads - 1


def margins():
    return exported(games(), 3, content="result")["margin"].to_pylist()


def test_a_forked_process_exports_as_its_parent_has():
    expected = margins()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply(margins) == expected
