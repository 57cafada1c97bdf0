"""Threads or tasks that read one stream get each move once."""

import asyncio
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import chain

import pytest

import gameanalyzer as ga
from support import TIMEOUT, numbers

NUMS = numbers(100_000)
PLIES = list(range(1, len(NUMS) + 1))


@pytest.mark.parametrize("loop", [iter, lambda stream: iter(stream.__next__, None)])
def test_threads_in_process(loop):
    stream, interval = ga.trace(NUMS), sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as pool:
            shares = list(pool.map(lambda _: [it.ply for it in loop(stream)], range(4)))
    finally:
        sys.setswitchinterval(interval)
    assert sorted(chain(*shares)) == PLIES


def test_tasks(shared_server):
    async def read(stream):
        return [move.ply async for move in stream]

    async def main():
        async with ga.AsyncClient(shared_server.address) as client:
            stream = client.trace(NUMS, timeout=TIMEOUT)
            return await asyncio.gather(read(stream), read(stream))

    assert sorted(chain(*asyncio.run(main()))) == PLIES
