"""Resuming, waiting and splitting, through both clients."""

import asyncio
import sys
import threading
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from itertools import repeat

import grpc
import pytest

import gameanalyzer as ga
from backends import Fault, faulty
from support import TIMEOUT, Server, Valve, address_of, listener, numbers, until

GAME = [1, 5, 233, 7]
LONG = numbers(3_500)
OVERLOADED = Fault(reason="OVERLOADED")


@pytest.fixture
def through(connect, shared_server):
    """Runs work on a client whose calls meet these faults. Gives the result, retries and calls."""

    def run(faults, work, **options):
        retries = []
        with faulty(shared_server.address, faults) as (address, calls):
            try:
                result = work(connect(address, on_retry=retries.append, **options))
            except ga.GameAnalyzerError as error:
                result = error
        return result, retries, calls

    return run


@pytest.mark.parametrize(
    "stream",
    [
        lambda it: it.trace(LONG, evaluate=True),
        lambda it: it.review(LONG, "LR" * 1_750),
        lambda it: it.trace_variant(LONG, shape="circle"),
    ],
    ids=["trace", "review", "trace_variant"],
)
def test_a_stream_goes_on_after_a_break_a_reset_and_an_early_end(through, stream):
    faults = [Fault(code, after=1) for code in ["UNAVAILABLE", "INTERNAL", "OK"]]
    # Each pause is as long as retry_for, so only progress keeps the stream alive.
    moves, retries, _ = through(faults, lambda it: list(stream(it)), retry_for=0.05)
    assert moves == list(stream(ga))
    assert [retry.resume_after for retry in retries] == [1000, 2000, 3000]


def test_an_export_goes_on_within_any_part(through):
    games = [[game, 5, 2] for game in range(14_000)]
    faults = [Fault("CANCELLED", after=2), None, Fault("OK", after=1)]
    rows, retries, calls = through(faults, lambda it: it.export(games), retry_for=0.05)
    assert rows.equals(ga.export(games))
    assert 0 < retries[0].resume_after < 30_000 < retries[1].resume_after < 42_000
    assert calls == ["Export"] * 4


@pytest.mark.parametrize(
    "work",
    [lambda it: it.export([LONG]), lambda it: list(it.trace(LONG))],
    ids=["export", "trace"],
)
def test_a_break_within_a_new_clients_first_message_is_retried(connect, shared_server, work):
    def cut():
        assert valve.spent.wait(TIMEOUT)
        valve.limit = float("inf")
        valve.cut()

    retries = []
    with Valve(shared_server.address, 2_000) as valve, ThreadPoolExecutor(1) as pool:
        cutting = pool.submit(cut)
        assert work(connect(valve.address, on_retry=retries.append)) == work(ga)
        cutting.result()
    assert {retry.resume_after for retry in retries} == {0}


def test_pauses_double_and_are_at_least_what_the_server_asks(through):
    faults = [OVERLOADED, Fault("UNKNOWN"), OVERLOADED._replace(delay_ms=1_600)]
    began = time.monotonic()
    result, retries, _ = through(faults, lambda it: it.predict(GAME))
    assert time.monotonic() - began >= sum(retry.delay for retry in retries)
    assert result.margin == 222
    for retry, least in zip(retries, [0.25, 0.5, 1.6], strict=True):
        assert least < retry.delay <= 1.5 * least
    assert (retries[0].method, retries[0].error.reason) == ("Predict", "OVERLOADED")


def test_retries_end_without_progress(through):
    began = time.monotonic()
    error, retries, _ = through(repeat(OVERLOADED), lambda it: it.deal(), retry_for=0.5)
    assert (error.reason, error.code.name, error.message) == ("OVERLOADED", "UNAVAILABLE", "broken")
    assert time.monotonic() - began >= 0.5
    assert 1 <= len(retries) <= 2


@pytest.mark.parametrize(
    ("fault", "options"),
    [
        (Fault(after=1), {"retry_for": 0}),
        (Fault("INTERNAL", "SERVER_FAULT", after=1), {}),
        (Fault("CANCELLED", "CANCELLED", after=1), {}),
        (Fault("PERMISSION_DENIED", after=1), {}),
        (OVERLOADED._replace(delay_ms=61_000), {}),
        # The server has never answered this client.
        (Fault(), {}),
    ],
)
def test_what_is_not_retried(through, fault, options):
    error, retries, calls = through([fault], lambda it: list(it.trace(LONG)), **options)
    assert (error.code.name, error.reason, retries, calls) == (*fault[:2], [], ["Trace"])


def test_a_server_that_is_not_there_is_an_error_at_once(connect):
    with listener() as sock:
        address = address_of(sock)
    with pytest.raises(ga.GameAnalyzerError, match=r"^UNAVAILABLE: "):
        connect(address, on_retry=pytest.fail).predict(GAME)


def test_a_timeout_covers_all_attempts(through):
    error, retries, _ = through(repeat(OVERLOADED), lambda it: it.predict(GAME, timeout=0.7))
    assert (error.reason, len(retries) <= 1) == ("DEADLINE_EXCEEDED", True)


def test_a_timeout_ends_a_call_that_hangs(connect, shared_server):
    with Valve(shared_server.address, limit=50_000) as valve:
        client = connect(valve.address, on_retry=pytest.fail)
        with pytest.raises(ga.GameAnalyzerError, match=r"^DEADLINE_EXCEEDED: the timeout of 0\.5"):
            list(client.trace(LONG, timeout=0.5))


def test_solve_is_repeated_only_if_its_numbers_can_be_read_again(through):
    class ProgressBar:
        def __init__(self):
            self.rest = iter(nums)

        def __len__(self):
            return len(nums)

        def __iter__(self):
            yield from self.rest

    nums = numbers(50_000)
    assert through([OVERLOADED], lambda it: it.solve(nums))[0] == ga.solve(nums)
    for once in [iter(nums), ProgressBar()]:
        error, _, calls = through([OVERLOADED], lambda it, once=once: it.solve(once))
        assert (error.reason, calls) == ("OVERLOADED", ["Solve"])


def test_an_upload_that_fails_is_cancelled(connect, server):
    def nums():
        yield from range(9_000)
        # The upload is under way, and its numbers are read on the caller's thread.
        assert threading.current_thread() is threading.main_thread()
        until(lambda: server.started("Solve"))
        raise OSError("the disk failed")

    with pytest.raises(OSError, match="the disk failed"):
        connect(server.address).solve(nums())
    server.process.err.expect(r'method="Solve" code="Canceled"')


def test_leaving_a_loop_cancels_the_call_and_reading_to_the_end_does_not(connect, server):
    client = connect(server.address)
    assert len(list(client.trace(LONG))) == len(LONG)
    until(lambda: server.count("grpc_server_handled_total", 'grpc_code="OK"') == 1)
    stream = client.trace(range(1_000_000))
    for move in stream:
        if move.ply == 1_000:
            break
    until(lambda: server.count("grpc_server_handled_total", "Canceled") == 1)
    assert next(iter(stream)).ply == 1_001


def test_games_are_split_to_fit_a_lower_limit(connect, spawn):
    server = Server(spawn, flags=["--max-numbers", "100"])
    client, games = connect(server.address), [numbers(game % 30) for game in range(90)]
    assert client.export(games).equals(ga.export(games))
    games[70] = numbers(101)
    results, expected = client.batch_predict(games), ga.batch_predict(games)
    assert results.pop(70).reason == "REQUEST_TOO_LARGE"
    assert results == expected[:70] + expected[71:]
    with pytest.raises(ga.GameAnalyzerError, match=r"^REQUEST_TOO_LARGE: games\[70\]: "):
        client.export(games)


def test_closing_ends_a_pause_and_later_calls(shared_server):
    with faulty(
        shared_server.address, [OVERLOADED._replace(delay_ms=10 * TIMEOUT * 1000)]
    ) as proxy:
        closer = threading.Thread(target=lambda: client.close())
        client = ga.Client(proxy[0], retry_for=float("inf"), on_retry=lambda _: closer.start())
        for _ in range(2):
            with pytest.raises(ga.GameAnalyzerError, match="the client is closed"):
                client.predict(GAME)
        closer.join()


def test_a_task_is_cancelled_and_a_closed_client_is_an_error(shared_server):
    async def main(valve):
        async def read():
            return [move async for move in client.trace(LONG)]

        client = ga.AsyncClient(valve.address, on_retry=pytest.fail)
        cancelled, closed = asyncio.create_task(read()), asyncio.create_task(read())
        await asyncio.to_thread(valve.spent.wait, TIMEOUT)
        cancelled.cancel()
        await client.close()
        return await asyncio.gather(cancelled, closed, return_exceptions=True)

    with Valve(shared_server.address, limit=50_000) as valve:
        cancelled, closed = asyncio.run(main(valve))
    assert isinstance(cancelled, asyncio.CancelledError)
    assert closed.message == "the client is closed"


@pytest.mark.parametrize("kind", [ga.Client, ga.AsyncClient])
def test_a_stream_that_is_closed_between_attempts_is_not_resumed(shared_server, kind):
    async def read(valve):
        client = kind(valve.address, on_retry=lambda _: stream.close())
        stream = client.trace(LONG)
        if kind is ga.Client:
            with client:
                return list(stream)
        async with client:
            return [move async for move in stream]

    with Valve(shared_server.address, limit=50_000) as valve, ThreadPoolExecutor(1) as pool:
        pool.submit(lambda: valve.spent.wait(TIMEOUT) and (valve.cut(), valve.opened.set()))
        with pytest.raises(ga.GameAnalyzerError, match=r"^CANCELLED: the stream is closed"):
            asyncio.run(read(valve))


def test_a_stream_that_another_thread_closes_is_not_retried(shared_server):
    def reader_is_blocked():
        frame = sys._current_frames()[threading.main_thread().ident]
        return {"_refill", "wait"} <= {it.f_code.co_name for it, _ in traceback.walk_stack(frame)}

    def close():
        until(reader_is_blocked)
        stream.close()

    with (
        Valve(shared_server.address, limit=50_000) as valve,
        ga.Client(valve.address, on_retry=pytest.fail) as client,
        ThreadPoolExecutor(1) as pool,
    ):
        stream = client.trace(LONG)
        closing = pool.submit(close)
        with pytest.raises(ga.GameAnalyzerError, match=r"^CANCELLED: the stream is closed"):
            list(stream)
        closing.result()


@pytest.mark.parametrize("closed", ["stream", "channel"])
def test_what_another_task_closes_is_an_error_for_the_reader(shared_server, closed):
    async def read(stream):
        return [move async for move in stream]

    async def main(valve):
        async with grpc.aio.insecure_channel(valve.address) as channel:
            stream = await ga.AsyncClient(channel, on_retry=pytest.fail).trace(LONG)
            reader = asyncio.create_task(asyncio.wait_for(read(stream), TIMEOUT))
            await asyncio.to_thread(valve.spent.wait, TIMEOUT)
            if closed == "stream":
                stream.close()
            else:
                await channel.close()
            with pytest.raises(ga.GameAnalyzerError, match=f"^CANCELLED: the {closed} is closed"):
                await reader

    with Valve(shared_server.address, limit=50_000) as valve:
        asyncio.run(main(valve))


def test_solve_takes_an_asynchronous_iterable(shared_server):
    async def produce(nums):
        for number in nums:
            yield number

    async def main():
        async with ga.AsyncClient(shared_server.address) as client:
            for nums in [[], numbers(20_000)]:
                assert await client.solve(produce(nums)) == ga.solve(nums)
            with pytest.raises(ga.GameAnalyzerError, match=r"nums\[20000\] is null"):
                await client.solve(produce([*nums, None]))

    asyncio.run(main())


@pytest.mark.slow
def test_two_million_moves_survive_a_killed_server_and_twelve_seconds_without_one(connect, spawn):
    server, nums, retries = Server(spawn), numbers(2_000_000), []
    restart = threading.Timer(12, lambda: Server(spawn, server.address))
    moves = connect(server.address, on_retry=retries.append).trace(nums)
    for move, expected in zip(moves, ga.trace(nums), strict=True):
        assert move == expected
        if move.ply == 500_000:
            server.process.stop()
            restart.start()
    restart.join()
    assert 500_000 <= retries[0].resume_after == retries[-1].resume_after < len(nums)
