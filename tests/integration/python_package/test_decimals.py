"""Decimals, wide sums, nulls and bad games on each back end, against a table of exact fractions."""

import dataclasses
import decimal
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gameanalyzer as ga
import table
from support import Server

PRICES = ["1.50", "2.25", "9.99", "0.10"]
cents = st.integers(-99_999, 99_999)
prices = cents.map(lambda it: it / 100) | cents.map(lambda it: Decimal(it).scaleb(-2))
ties = st.sampled_from(["0.1", "0.10", 0.1, Decimal("0.100"), 0.2, "0.3", 0, 1.0, "1"])
timestamps = st.integers(0, 9).map(lambda it: 1_700_000_000 * 10**9 + it)
long = st.integers(-(10**30), 10**30)
narrow = st.lists(prices, max_size=12) | st.lists(ties, max_size=12)
wide = st.lists(timestamps, max_size=12) | st.lists(long | long.map(str) | prices, max_size=12)


@st.composite
def positions(draw, games):
    nums = draw(games)
    return nums, draw(st.lists(st.sampled_from(["left", "right"]), max_size=len(nums)))


def exact(nums):
    return [Fraction(str(it)) for it in nums]


def figure_type(nums):
    return int if all(it.denominator == 1 for it in exact(nums)) else Decimal


def facts(move):
    return move.index, (move.player_one_score, move.player_two_score)


@given(positions(narrow | wide), st.data())
def test_a_trace_of_any_numbers_is_optimal_from_any_ply(backend, position, data):
    nums, played = position
    # The caller's precision must round nothing.
    with decimal.localcontext(prec=2):
        stream = backend.trace(nums, played)
        moves, prediction = list(stream), stream.prediction
    replay = list(table.replay(exact(nums), played + [move.side for move in moves]))
    assert len(replay) == len(nums)
    for ply, move in enumerate(moves, len(played) + 1):
        index, scores, margins = replay[ply - 1]
        assert (move.ply, move.player, facts(move)) == (ply, 2 - ply % 2, (index, scores))
        assert (move.value, type(move.value)) == (exact(nums)[index], figure_type(nums))
        best = (max if move.player == 1 else min)(margins)
        assert prediction.margin == best == margins[move.side == "right"]
    one, two = replay[-1][1] if nums else (0, 0)
    turn = (moves[0].player, moves[0].side) if moves else (None, None)
    expected = 1 if one >= two else 2, one == two, one - two, one, two, *turn
    assert dataclasses.astuple(prediction)[:-1] == expected
    assert type(prediction.margin) is figure_type(nums)

    ply = data.draw(st.integers(0, len(nums)))
    resumed = backend.trace(nums, played, resume_after_ply=ply)
    assert (resumed.prediction, list(resumed)) == (prediction, [m for m in moves if m.ply > ply])


@given(narrow | wide)
def test_solve_gives_the_moves_of_trace(backend, nums):
    moves = [ga.SolvedMove(it.ply, it.player, it.side, it.index) for it in ga.trace(nums)]
    assert list(backend.solve(nums).moves()) == moves


@given(positions(narrow))
def test_each_function_has_the_table_s_figures(backend, position):
    nums, played = position
    replay, leads = list(table.replay(exact(nums), played)), table.leads(exact(nums))
    review = backend.review(nums, played)
    moves = list(review)
    assert [(*facts(it), dataclasses.astuple(it.evaluation)) for it in moves] == replay
    for move, (_, _, margins) in zip(moves, replay, strict=True):
        best = (max if move.player == 1 else min)(margins)
        assert move.points_lost == abs(best - margins[move.side == "right"]) / 2
    assert review.summary.player_one.points_lost == sum(it.points_lost for it in moves[::2])
    prediction = backend.predict(nums, played)
    assert prediction == review.summary.after == backend.trace(nums, played).prediction
    assert backend.trace(nums, played, evaluate=True).prediction == prediction

    explanation, ends = backend.explain(nums), range(len(nums) + 1)
    assert explanation.rows == [[leads[i, j] for j in ends[i + 1 :]] for i in ends[:-1]]
    for it in explanation.blocks:
        assert it.worth == leads[it.start, it.start + it.length]
    assert backend.trace_variant(nums).outcome.margin == leads[0, len(nums)]
    if len(played) < len(nums):
        chosen = backend.choose_move(nums, played)
        assert chosen.prediction.margin == prediction.margin
        assert chosen.move.value == exact(nums)[chosen.move.index]


@given(st.lists(positions(narrow), max_size=5), st.sampled_from([None, 2, 3, 18, 25, 30]))
def test_many_games_get_what_each_gets_alone(backend, many, scale):
    lists, played = [it[0] for it in many], [it[1] for it in many]
    games = lists
    if scale is not None:
        decimals = [[Decimal(str(it)) for it in nums] for nums in lists]
        games = pa.array(decimals, pa.list_(pa.decimal128(38, scale)))
    alone = [ga.predict(*it) for it in many]
    assert repr(backend.batch_predict(games, played)) == repr(alone)
    margins = backend.export(games, content="result")["margin"]
    assert margins.to_pylist() == [table.margin(exact(it)) for it in lists]
    is_whole = all(figure_type(it) is int for it in lists)
    assert pa.types.is_decimal(margins.type) != is_whole
    for content, stream in [("evaluated_line", ga.trace), ("review", ga.review)]:
        rows = backend.export(games, played, content=content, places=4).to_pylist()
        options = {"evaluate": True} if stream is ga.trace else {}
        assert [(it["game"], it["value"], it["margin_if_right"]) for it in rows] == [
            (game, move.value, move.evaluation.margin_if_right)
            for game, it in enumerate(many)
            for move in stream(*it, **options)
        ]


@pytest.mark.parametrize(
    "column",
    [
        pa.array(PRICES),
        pa.array(PRICES).cast(pa.decimal128(38, 30)),
        pa.array(PRICES).cast(pa.decimal256(50, 40)),
        pa.array(PRICES).cast(pa.decimal64(9, 2)),
        pa.array(PRICES).cast(pa.decimal32(9, 2)),
        pa.array(PRICES).cast(pa.float32()),
        pa.array(PRICES).cast(pa.float64()),
    ],
    ids=lambda it: str(it.type),
)
def test_a_column_of_prices_is_exact(column):
    lists = pa.ListArray.from_arrays([0, 0, 4], column)
    assert ga.predict(column).margin == ga.batch_predict(lists)[1].margin == Decimal("9.14")
    margins = ga.export(lists, content="result")["margin"]
    assert (margins.type, margins.to_pylist()) == (pa.decimal128(38, 2), [0, Decimal("9.14")])


def test_past_64_bits_only_trace_answers_and_it_has_no_evaluation(backend):
    noisy = [100, 0.1 + 0.2, 0.5]
    stream = backend.trace(noisy)
    assert (stream.prediction.evaluation, [it.evaluation for it in stream]) == (None, [None] * 3)
    cause = r"SCORE_OVERFLOW: .*17 decimal places that nums\[1\] needs.* 0.30000000000000004;"
    for call in [
        backend.predict,
        backend.explain,
        backend.choose_move,
        backend.trace_variant,
        lambda nums: backend.trace(nums, evaluate=True),
        lambda nums: backend.review(nums, "L"),
        lambda nums: backend.export([nums]),
        lambda nums: backend.export(np.array([nums]), content="result"),
    ]:
        with pytest.raises(ga.GameAnalyzerError, match=cause):
            call(noisy)
    # One game's places do not count against another's.
    assert [it.margin for it in backend.batch_predict([noisy[1:], [10**18]])] == [
        Decimal("0.19999999999999996"),
        10**18,
    ]


def test_places_fixes_the_schema_and_never_rounds(backend):
    for content in ["result", "line", "review"]:
        batches = [[], [[1]], [[0.5]], [PRICES, None]]
        [schema] = {backend.export(it, content=content, places=2).schema for it in batches}
        assert schema.field("player_one_score").type == pa.decimal128(38, 2)
    with pytest.raises(ga.GameAnalyzerError, match=r"games\[1\]: nums\[2\] is 0.125, .*places=2"):
        backend.export([[1], [1, 0.25, 0.125]], places=2)
    assert backend.export([[99]], places=36)["value"].to_pylist() == [99]
    for games, places in [([[100]], 36), ([[10**18], ["1e-20"]], None)]:
        with pytest.raises(ga.GameAnalyzerError, match=r"games\[0\]: .*more than 38 digits"):
            backend.export(games, places=places)
    with pytest.raises(ga.GameAnalyzerError, match="places is out of range"):
        backend.export([], places=39)


@pytest.mark.parametrize(
    "games",
    [
        [[1, 5], None, [7, 2]],
        pd.Series([[1, 5], np.nan, [7, 2]]),
        pd.Series([[1, 5], pd.NA, [7, 2]]),
        pl.Series([[1, 5], None, [7, 2]]),
        pa.chunked_array([[[1, 5]], [None, [7, 2]]]),
        pa.array([[1, 5], None, [7, 2]], pa.list_(pa.int8(), 2)),
        pa.array([[1, 5], None, [7, 2]], pa.list_(pa.decimal128(9, 2), 2)),
        pa.array([[1, 5], None, [7, 2]], pa.list_view(pa.int8())),
        pa.ListArray.from_arrays(
            [0, 2, 3, 5], [1, 5, 2**63 - 1, 7, 2], mask=pa.array([0, 1, 0], "int8").cast("bool")
        ),
    ],
    ids=lambda _: "",
)
def test_a_null_game_has_a_row_of_nulls_and_no_moves(backend, games):
    results = backend.export(games, ["", None, ""], content="result")
    results.validate(full=True)
    assert results["margin"].to_pylist() == [4, None, 5]
    assert results.to_pylist()[1] == dict.fromkeys(results.column_names) | {"game": 1}
    assert results.schema.field("margin") == pa.field("margin", pa.int64(), nullable=True)
    assert backend.export(games)["game"].to_pylist() == [0, 0, 2, 2]
    assert backend.export(games, ["L"] * 3, content="review")["game"].to_pylist() == [0, 2]
    assert str(backend.batch_predict(games)[1]) == "INVALID_NUMBER: nums is null"


def test_a_bad_game_fails_alone_on_request(backend):
    bad = {
        3: ([1, None], "", "INVALID_NUMBER"),
        9_999: ([2**63 - 1, 1], "", "SCORE_OVERFLOW"),
        10_000: ([1], "LL", "TOO_MANY_MOVES"),
        10_001: ([1, 2], "LX", "INVALID_SIDE"),
        10_002: ([1, 2], None, "INVALID_SIDE"),
        10_004: ([1e-30, 1], "", "SCORE_OVERFLOW"),
    }
    games, played, reasons = zip(
        *(bad.get(it, ([it, 0.5], "", None)) for it in range(10_006)), strict=True
    )
    assert (
        tuple(getattr(it, "reason", None) for it in backend.batch_predict(games, played)) == reasons
    )
    results = backend.export(games, played, content="result", errors="null").to_pydict()
    assert tuple(it and it.split(":")[0] for it in results["error"]) == reasons
    assert results["margin"] == [
        None if it in bad else abs(it - Decimal("0.5")) for it in results["game"]
    ]
    lines = backend.export(games, played, errors="null")
    assert set(lines["game"].to_pylist()) == set(range(10_006)) - set(bad)
    assert "error" not in lines.column_names
    with pytest.raises(ValueError, match="errors is 'ignore'"):
        backend.export(games, errors="ignore")


def test_a_game_that_is_too_large_for_the_server_is_bad_too(spawn, connect):
    client = connect(Server(spawn, flags=["--max-numbers", "10"]).address)
    results = client.export([[1], range(11), [0.5]], content="result", errors="null")
    assert results["margin"].to_pylist() == [1, None, 0.5]
    assert results["error"][1].as_py().startswith("REQUEST_TOO_LARGE")
